// Package pdu converts between PDUs and the gateway's messages, in both
// directions and for both sides. It has no state and does no I/O.
package pdu

import (
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// Alphabets say what a peer means by the two values of data_coding that peers disagree about.
type Alphabets struct {
	Zero text.Alphabet
	One  string // "gsm" or "ascii"; if empty, each text is judged by its octets
}

// read is [text.Read] for this peer.
func (a Alphabets) read(m *smpp.SubmitSM) (text.Content, text.Segment, error) {
	c, segment, err := text.Read(m, a.Zero)
	switch {
	case c.Coding != 1:
	case a.One == "gsm":
		c.Alphabet = text.GSM
	case a.One == "ascii":
		c.Alphabet = text.ASCII
	}
	return c, segment, err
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
func read(m *smpp.SubmitSM, alphabets Alphabets) (*timeline.Envelope, text.Content, error) {
	c, segment, err := alphabets.read(m)
	var numbers number.Reader
	return &timeline.Envelope{
		From: numbers.Sender(timeline.Address(m.Source)), To: numbers.Recipient(timeline.Address(m.Dest)),
		Content: content.Stored(c), TLVs: passing(m.TLVs),
		ServiceType: m.ServiceType, ESMClass: m.ESMClass &^ smpp.ESMUDH, ProtocolID: m.ProtocolID,
		Reference: segment.Reference, Total: segment.Total, Seq: segment.Seq,
	}, c, err
}
