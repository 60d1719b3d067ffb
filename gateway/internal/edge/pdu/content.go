// Package pdu converts between PDUs and the gateway's messages, in both
// directions and for both sides. It has no state and does no I/O.
package pdu

import (
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// asSegment converts a part that someone else cut, which cannot be cut again.
// If it no longer fits, it falls back on the shortest header and then on its own
// alphabet. It reports false if that still does not do.
func asSegment(c text.Content, style text.Style) (text.Content, text.Style, bool) {
	converted := c.Convert(style)
	if style.Method == text.UDH16 && !converted.FitsPart(text.UDH16) {
		style.Method = text.UDH8
	}
	if converted.FitsPart(text.UDH8) {
		return converted, style, true
	}
	if c.Alphabet == text.Latin1 || c.Alphabet == text.ASCII {
		c.Coding = 0x03
		return c, style, c.FitsPart(text.UDH8)
	}
	return converted, style, false
}

// passing returns the TLVs that travel with a message, as they are stored.
func passing(tlvs smpp.TLVs) []byte {
	if len(tlvs) == 0 {
		return nil
	}
	tlvs = slices.DeleteFunc(slices.Clone(tlvs), func(t smpp.TLV) bool {
		return text.IsContentTag(t.Tag) || t.Tag == TagCarrier || t.Tag == TagEscalation || t.Tag == TagNode
	})
	stored, _ := tlvs.AppendBinary(nil) // what was decoded can be encoded
	return stored
}

// read returns what m has in common whichever side sent it.
func read(m *smpp.SubmitSM, zero text.Alphabet) (*timeline.Envelope, text.Content, error) {
	c, segment, err := text.Read(m, zero)
	return &timeline.Envelope{
		From: ReadAddress(m.Source), To: ReadAddress(m.Dest), Content: content.Stored(c), TLVs: passing(m.TLVs),
		ServiceType: m.ServiceType, ESMClass: m.ESMClass &^ smpp.ESMUDH, ProtocolID: m.ProtocolID,
		Reference: segment.Reference, Total: segment.Total, Seq: segment.Seq,
	}, c, err
}
