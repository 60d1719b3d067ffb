package correlate

import (
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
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
	{timeline.Enroute, "ENROUTE BUFF PEND QUEUE RETRY SCHED TRANSIT WAIT TEMP PROGRESS DEFER"},
	{timeline.Expired, "EXPIR EXPD"},
	{timeline.Rejected, "REJ DND BLOCK BLACKLIST BARRED DENIED REFUS SPAM NACK NOTACCEP"},
	{timeline.Deleted, "DELET CANCEL"},
	{timeline.Undeliverable, "UNDEL UNDLV NOTDEL NONDEL FAIL UNSUCCESS NOTSENT IMPOSSIBLE INVALID ERROR UNKNOWNSUB"},
	{timeline.Unknown, "UNKNOWN UNKN"},
	{timeline.Accepted, "ACCEP ACKED ACKD SUBMIT SENT TOSMSC TONETWORK TOCARRIER TOOPERATOR TOGATEWAY"},
	{timeline.Delivered, "DELIVRD DELIVERED DELIVERD DELIVD DLVRD DLVD SUCCESS"},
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
	default:
		return 0
	}
}

func stateOfWord(stat string) timeline.State {
	switch stat {
	case "":
		return 0
	case "DELIVRD", "DELIV", "DELIVER", "OK":
		return timeline.Delivered
	}
	if n, err := strconv.ParseUint(stat, 10, 8); err == nil && n <= 8 {
		if n == 0 {
			return timeline.Delivered
		}
		return messageStates[n]
	}
	letters := strings.Map(func(r rune) rune {
		if r < 'A' || r > 'Z' {
			return -1
		}
		return r
	}, stat)
	for _, stem := range stems {
		for word := range strings.FieldsSeq(stem.words) {
			if strings.Contains(letters, word) {
				return stem.state
			}
		}
	}
	return 0
}
