// Package correlate pairs carriers' receipts with the parts that caused them.
//
// [Dialect.Read] tells a receipt from a handset's message and reads it, in
// whatever form it comes. A [Matcher] picks the part that it is about. A [Table]
// is the JetStream key-value bucket that leads from a carrier's id to the
// messages that have such a part.
//
// A receipt can overtake its submit_sm_resp, so an unmatched one must be parked.
// Carrier ids are unique only within a carrier, and are reused over time.
package correlate

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/smpp"
)

// Receipt is what a carrier reported about one part.
type Receipt struct {
	TLVID, TextID string         // either may be empty, and they may differ
	State         timeline.State // zero if it could not be read
	Error         string         // as the carrier wrote it, unless the dialect maps it
	From, To      string         // the PDU's addresses; usually the handset, then the sender

	// Ack is set for an acknowledgement from the handset or its user, which has no state.
	Ack timeline.Wishes
	// Unflagged is set if only its text makes it a receipt. A subscriber can type
	// such a text, so it is a handset's message unless it matches a part.
	Unflagged bool
}

// Dialect holds what an operator has said about one carrier. The zero value reads every known form.
type Dialect struct {
	// IDs pins how the id in a receipt's text relates to the one in the response.
	IDs Form
	// Pattern is tried before the built-in reader. Its groups are named id, stat and err.
	Pattern *regexp.Regexp
	// States maps a stat value in upper case, or "ERR:" and an error code, to a state.
	States map[string]timeline.State
	// Errors maps the carrier's error codes to the ones that applications get.
	Errors map[string]string
	// FlaggedOnly refuses to take text alone for a receipt.
	FlaggedOnly bool
	// AnyDestination matches a receipt even if it names another handset.
	AnyDestination bool
}

// Read reports whether m is a receipt, and what it says. A PDU that is flagged
// as one is a receipt even if nothing in it can be read.
func (d *Dialect) Read(m *smpp.DeliverSM) (Receipt, bool) {
	f := d.fields(m)
	r := Receipt{TextID: f.id, From: m.Source.Addr, To: m.Dest.Addr, Error: cmp.Or(f.err, networkError(m.TLVs))}
	r.TLVID, _ = m.TLVs.Text(smpp.TagReceiptedMessageID)
	r.TLVID = strings.TrimSpace(r.TLVID)
	tlvState, hasTLVState := m.TLVs.Uint(smpp.TagMessageState)
	r.State = d.state(f.stat, r.Error, tlvState, hasTLVState)
	if mapped, ok := d.Errors[r.Error]; ok {
		r.Error = mapped
	}

	named := r.TLVID != "" || r.TextID != ""
	switch kind := m.ESMClass & smpp.ESMTypeMask; {
	case kind&(smpp.ESMReceipt|smpp.ESMIntermediate) != 0:
	case kind == smpp.ESMUserAck && named:
		r.Ack, r.State = timeline.WantUserAck, 0
	case kind == smpp.ESMDeliveryAck:
		if named && r.State == 0 { // with a state it is a receipt under the wrong flag
			r.Ack = timeline.WantDeliveryAck
		}
	case kind != 0:
		return Receipt{}, false
	case r.TLVID != "" && hasTLVState:
	case f.wholeLayout && !d.FlaggedOnly:
		r.Unflagged = true
	default:
		return Receipt{}, false
	}
	return r, true
}

// networkError reads network_error_code: a network type and two octets, or
// ASCII digits from carriers that misread the specification.
func networkError(tlvs smpp.TLVs) string {
	v, _ := tlvs.Get(smpp.TagNetworkErrorCode)
	switch digits := strings.TrimSuffix(string(v), "\x00"); {
	case len(digits) >= 3 && len(digits) <= 5 && strings.Trim(digits, "0123456789") == "":
		return digits
	case len(v) != 3:
		return ""
	default:
		return strconv.Itoa(int(v[1])<<8 | int(v[2]))
	}
}
