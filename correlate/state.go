package correlate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/smpp"
)

// messageStates are the values of message_state in SMPP 3.4.
var messageStates = [...]timeline.State{
	1: timeline.Enroute, 2: timeline.Delivered, 3: timeline.Expired, 4: timeline.Deleted,
	5: timeline.Undeliverable, 6: timeline.Accepted, 7: timeline.Unknown, 8: timeline.Rejected,
}

// stems are searched for in a vendor's word, in this order. Failure and delay
// come first because "NOT_DELIVERED" and "DELIVERY_PENDING" also speak of delivery.
var stems = [...]struct {
	state timeline.State
	words string
}{
	{timeline.Expired, "EXPIR EXPD TIMEOUT TIMEDOUT"},
	{timeline.Undeliverable, "NORETR MAXRETR PERMANENT SUSPEND"}, // these hold a stem of the next line, or overrule it
	{timeline.Rejected, "QUEUEFULL"},
	{timeline.Enroute, "ENROUTE BUFF PEND QUEUE RETRY SCHED TRANSIT WAIT TEMPORAR TEMPFAIL TEMPERR PROGRESS DEFER NOTYET"},
	{timeline.Rejected, "REJ DND BLOCK BLACKLIST BLKLIST BARRED DENIED REFUS SPAM NACK FILTERED NOCRED NOTACCEP UNACCEP"},
	{timeline.Deleted, "DELET CANCEL"},
	{timeline.Undeliverable, "UNDEL UNDLV NOTDEL NONDEL FAIL IMPOSSIBLE INVALID ERROR UNKNOWNSUB ABSENT UNREACH NOTREACH NOROUTE UNROUT SKIPPED DISCARD DROPPED"},
	{timeline.Unknown, "UNKN"},
	{timeline.Accepted, "ACCEP ACKED ACKD ACKNOWL SUBMIT SENT TOSMSC TONETWORK TOCARRIER TOOPERATOR TOGATEWAY"},
	{timeline.Delivered, "DELIVRD DELIVERED DELIVERD DELIVRED DELIVD DELVRD DLVRD DLVD SUCCESS"},
}

// state decides the outcome. The operator's map comes first, then a valid TLV,
// then the text. The dlvrd field says nothing reliable, and nor does err by itself.
func (d *Dialect) state(stat, code string, tlv uint32, hasTLV bool) timeline.State {
	stat = strings.ToUpper(stat)
	if len(d.States) > 0 {
		if s, ok := d.States["ERR:"+strings.ToUpper(code)]; ok {
			return s
		}
		if s, ok := d.States[stat]; ok {
			return s
		}
	}
	if tlv >= 1 && tlv <= 8 {
		return messageStates[tlv]
	}
	switch s := stateOfWord(stat); {
	case s != 0 || !hasTLV:
		return s
	case tlv == 0: // SMPP 5.0: scheduled
		return timeline.Enroute
	case tlv == 9: // SMPP 5.0: skipped
		return timeline.Undeliverable
	case tlv >= '1' && tlv <= '8': // the number as a character
		return messageStates[tlv-'0']
	default:
		return 0
	}
}

func stateOfWord(stat string) timeline.State {
	// A word of Appendix B means what it says, whatever remark follows it.
	word, _, _ := strings.Cut(stat, " ")
	for s := smpp.StateEnroute; s <= smpp.StateRejected; s++ {
		if word == s.String() && (s != smpp.StateUnknown || word == stat) {
			return messageStates[s]
		}
	}
	switch stat {
	case "":
		return 0
	case "DELIV", "DELIVER", "OK", "READ", "SEEN":
		return timeline.Delivered
	case "ACK":
		return timeline.Accepted
	}
	if n, err := strconv.ParseUint(stat, 10, 8); err == nil && n <= 8 {
		if n == 0 {
			return timeline.Delivered
		}
		return messageStates[n]
	}
	return stateOfStem(strings.Map(func(r rune) rune {
		if r < 'A' || r > 'Z' {
			return -1
		}
		return r
	}, stat))
}

func stateOfStem(letters string) timeline.State {
	letters = strings.ReplaceAll(letters, "NOERROR", "")
	for _, stem := range stems {
		for word := range strings.FieldsSeq(stem.words) {
			before, _, found := strings.Cut(letters, word)
			switch good := stem.state == timeline.Accepted || stem.state == timeline.Delivered; {
			case found && good && negates(before):
				return timeline.Undeliverable
			case found:
				return stem.state
			}
		}
	}
	return 0
}

func negates(before string) bool {
	return slices.ContainsFunc([]string{"NOT", "NON", "NO", "UN"}, func(prefix string) bool { return strings.HasSuffix(before, prefix) })
}
