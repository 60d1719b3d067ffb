package pdu

import (
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// ReadDeliver reads a handset's message. It cannot be refused, so a broken header is kept as part of the data.
func ReadDeliver(m *smpp.DeliverSM, alphabets Alphabets) *timeline.Envelope {
	e, _, _ := read((*smpp.SubmitSM)(m), alphabets)
	return e
}

// ReadDelivery tells a receipt from a handset's message, and reads it.
func ReadDelivery(c *settings.Carrier, m *smpp.DeliverSM) link.Delivery {
	d := link.Delivery{Carrier: c.Name}
	d.Receipt, d.IsReceipt = c.Dialect.Read(m)
	if d.IsReceipt {
		d.Raw = link.Raw{
			Handset: timeline.Address(m.Source), Sender: timeline.Address(m.Dest),
			ESMClass: m.ESMClass, Coding: m.DataCoding, Text: m.UserData(), TLVs: passing(m.TLVs),
		}
	}
	if !d.IsReceipt || d.Receipt.Ack != 0 || d.Receipt.Unflagged {
		d.Message = ReadDeliver(m, Alphabets{Zero: c.Config.Alphabet, One: c.Config.DataCoding1})
		d.Message.From, d.Message.To = number.ReadInbound(c.Config, timeline.Address(m.Source), timeline.Address(m.Dest))
	}
	if !d.IsReceipt && c.OverHTTP { // its one TLV is the supplier's id; see package httpout
		d.ID, _ = m.TLVs.Text(smpp.TagReceiptedMessageID)
		d.Message.TLVs = nil
	}
	return d
}

// FromRaw returns the PDU of a receipt that was kept.
func FromRaw(r link.Raw) *smpp.DeliverSM {
	return &smpp.DeliverSM{
		Source: smpp.Address(r.Handset), Dest: smpp.Address(r.Sender), ESMClass: r.ESMClass, DataCoding: r.Coding,
		ShortMessage: r.Text, TLVs: smpp.DecodeTLVs(r.TLVs),
	}
}

// ReadRaw reads a receipt that was kept. It stays a receipt, even if the carrier's settings would no longer take it for one.
func ReadRaw(c *settings.Carrier, r link.Raw) link.Delivery {
	d := ReadDelivery(c, FromRaw(r))
	d.IsReceipt, d.Raw = true, r
	return d
}

// Peer is how an application's bind wants its PDUs.
type Peer struct {
	Style text.Style
	TLVs  bool // false for SMPP 3.3
}

// Notice returns the PDUs that tell an application a notice: one, or the parts of a long inbound message.
func Notice(m *timeline.Message, n *timeline.Notice, peer Peer) []*smpp.DeliverSM {
	switch n.Kind {
	case timeline.InboundNotice:
		return inbound(m, peer)
	case timeline.AckNotice:
		return []*smpp.DeliverSM{acknowledgement(m, n, peer)}
	default:
		return []*smpp.DeliverSM{receipt(m, n, peer)}
	}
}

func inbound(m *timeline.Message, peer Peer) (pdus []*smpp.DeliverSM) {
	parts, style := inboundParts(m, peer.Style)
	for _, part := range parts {
		sm := &smpp.SubmitSM{
			ServiceType: m.ServiceType, Source: smpp.Address(m.From), Dest: smpp.Address(m.To),
			ESMClass: m.ESMClass &^ smpp.ESMModeMask, ProtocolID: m.ProtocolID,
		}
		if peer.TLVs && len(m.TLVs) <= MaxTLVs {
			// Some applications take any message with this tag for a receipt.
			sm.TLVs = slices.DeleteFunc(smpp.DecodeTLVs(m.TLVs), func(t smpp.TLV) bool { return t.Tag == smpp.TagReceiptedMessageID })
		}
		part.Write(sm, style, text.Segment{Reference: reference(m), Total: part.total, Seq: part.seq})
		pdus = append(pdus, (*smpp.DeliverSM)(sm))
	}
	return pdus
}

// inboundParts cuts a handset's message for an application. One that lacks a part keeps its
// own cuts and numbers where it can, so that the application sees which are missing.
func inboundParts(m *timeline.Message, style text.Style) ([]numbered, text.Style) {
	own := content.Parts(m.Contents())
	if m.MissingSegments() != nil {
		sent := converted(own, style)
		if slices.ContainsFunc(own, isBinary) || (allFit(sent, text.UDH8) && readAlike(own, sent)) {
			return asTheyCame(m, style)
		}
	}
	parts, err := recut(m, style)
	switch {
	case err == nil:
		return parts, style
	case m.Segments == nil: // too long to split, so it came in message_payload and leaves in it
		return []numbered{{Content: own[0]}}, style
	default:
		return asTheyCame(m, style)
	}
}

// asTheyCame converts each of a message's segments by itself, whether or not it then fits an SMS.
func asTheyCame(m *timeline.Message, style text.Style) ([]numbered, text.Style) {
	segments := segmentsOf(m)
	style.Method = methodFor(converted(segments, style), style.Method)
	var parts []numbered
	for i, own := range segments {
		if !m.Segments[i].Present {
			continue
		}
		c, _, fits := asSegment(own, style)
		if !fits && len(c.Data) > MaxTLVs {
			c = own
		}
		parts = append(parts, numbered{Content: c, total: m.Total, seq: byte(i + 1)})
	}
	return parts, style
}

// reference is the same each time that an inbound message is offered, so that repeated parts still join.
func reference(m *timeline.Message) uint16 {
	if m.Segments != nil {
		return m.Reference
	}
	return uint16(uint64(m.ID) * 0x9E3779B97F4A7C15 >> 48)
}
