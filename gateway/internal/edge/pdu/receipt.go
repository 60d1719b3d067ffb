package pdu

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// MessageState returns the SMPP state for one of ours.
func MessageState(s timeline.State) smpp.MessageState {
	switch s {
	case timeline.Delivered:
		return smpp.StateDelivered
	case timeline.Undeliverable:
		return smpp.StateUndeliverable
	case timeline.Expired:
		return smpp.StateExpired
	case timeline.Rejected, timeline.Refused:
		return smpp.StateRejected
	case timeline.Deleted, timeline.Cancelled:
		return smpp.StateDeleted
	case timeline.Unknown:
		return smpp.StateUnknown
	case timeline.Accepted:
		return smpp.StateAccepted
	default:
		return smpp.StateEnroute
	}
}

// about returns the header of a PDU that reports on m, and the id that the
// application knows it by: for a submit_multi that is the id of the whole request.
func about(m *timeline.Message, n *timeline.Notice, peer Peer) (*smpp.DeliverSM, string) {
	id := cmp.Or(m.Group, m.ID).Segment(n.Seq)
	sent := m.TLVs
	sm := &smpp.DeliverSM{ServiceType: m.ServiceType, Source: smpp.Address(m.To), Dest: smpp.Address(m.From)}
	if n.Seq > 0 {
		sent = m.Segments[n.Seq-1].TLVs
	}
	if peer.TLVs {
		sm.TLVs = append(make(smpp.TLVs, 0, 2), smpp.TLV{Tag: smpp.TagReceiptedMessageID, Value: append([]byte(id), 0)})
		if own, ok := smpp.DecodeTLVs(sent).Get(smpp.TagUserMessageReference); ok {
			sm.TLVs = append(sm.TLVs, smpp.TLV{Tag: smpp.TagUserMessageReference, Value: own})
		}
	}
	return sm, id
}

// receipt has the layout of SMPP 3.4 Appendix B. The excerpt is left empty: it
// would only spread the message's text into applications' logs.
func receipt(m *timeline.Message, n *timeline.Notice, peer Peer) *smpp.DeliverSM {
	sm, id := about(m, n, peer)
	state := MessageState(n.State)
	delivered := "000"
	if n.State == timeline.Delivered {
		delivered = "001"
	}
	sm.ESMClass = smpp.ESMReceipt
	if !n.State.Final() {
		sm.ESMClass = smpp.ESMIntermediate
	}
	b := append(append(make([]byte, 0, 128), "id:"...), id...)
	b = append(append(b, " sub:001 dlvrd:"...), delivered...)
	b = appendMinute(append(b, " submit date:"...), m.AcceptedAt)
	b = appendMinute(append(b, " done date:"...), n.At)
	b = append(append(b, " stat:"...), state.String()...)
	sm.ShortMessage = append(append(append(b, " err:"...), errorField(n.Error)...), " text:"...)
	if peer.TLVs {
		sm.TLVs = append(sm.TLVs, smpp.TLV{Tag: smpp.TagMessageState, Value: []byte{byte(state)}})
		if code, err := strconv.ParseUint(cmp.Or(n.Error, "0"), 10, 16); err == nil && code != 0 {
			const gsm = 3
			sm.TLVs = append(sm.TLVs, smpp.TLV{Tag: smpp.TagNetworkErrorCode, Value: []byte{gsm, byte(code >> 8), byte(code)}})
		}
	}
	return sm
}

// appendMinute writes YYMMDDhhmm in UTC.
func appendMinute(b []byte, t timeline.Time) []byte {
	year, month, day := t.UTC().Date()
	hour, minute, _ := t.UTC().Clock()
	for _, n := range [...]int{year % 100, int(month), day, hour, minute} {
		b = append(b, byte('0'+n/10), byte('0'+n%10))
	}
	return b
}

// errorField makes a carrier's code one word of at least three characters, so it cannot pose as another field.
func errorField(code string) string {
	code = strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' || r|0x20 >= 'a' && r|0x20 <= 'z' || r == '_' || r == '-' || r == '.' {
			return r
		}
		return '-'
	}, code[:min(len(code), 32)])
	return "000"[min(len(code), 3):] + code
}

// acknowledgement passes on a read receipt, or a handset's own acknowledgement,
// under our id. Text that holds the carrier's id was left out when it was stored.
func acknowledgement(m *timeline.Message, n *timeline.Notice, peer Peer) *smpp.DeliverSM {
	sm, id := about(m, n, peer)
	sm.ESMClass = smpp.ESMUserAck
	if n.Wish == timeline.WantDeliveryAck {
		sm.ESMClass = smpp.ESMDeliveryAck
	}
	if code, ok := smpp.DecodeTLVs(n.Ack.TLVs).Get(smpp.TagUserResponseCode); ok && peer.TLVs {
		sm.TLVs = append(sm.TLVs, smpp.TLV{Tag: smpp.TagUserResponseCode, Value: code})
	}
	if c := content.Text(n.Ack.Content); len(c.Data) > 0 && len(c.Data) <= MaxTLVs {
		c.Convert(peer.Style).Write((*smpp.SubmitSM)(sm), peer.Style, text.Segment{})
	} else {
		sm.ShortMessage = appendMinute([]byte("id:"+id+" done date:"), n.At)
	}
	return sm
}
