package httpout

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/number/plan"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

const (
	// maxID bounds a supplier's id, and maxAddress a number or a name.
	maxID      = 256
	maxAddress = 64
	// maxInbound bounds the octets of a handset's message. It is more than 255 parts hold.
	maxInbound = 64 << 10
	// storeWithin outlasts the takeover of a journal.
	storeWithin = 25 * time.Second
)

// notices are what one callback, or the answer to one poll, has to tell.
type notices struct {
	statuses []status
	messages []inbound
}

// A status is what a supplier says of a message that it was sent.
type status struct {
	id      string
	handset string         // if it says
	word    string         // its own for the status
	state   timeline.State // zero if word is to be read as in a receipt
	code    string         // its error code
	remark  string
}

// An inbound is a handset's message, or one part of it.
type inbound struct {
	id       string // if the supplier gives one
	from, to timeline.Address
	content  text.Content
	header   []byte // the user data header with its length octet, if there is one
}

func (s status) valid() bool { return s.id != "" && len(s.id) <= maxID && len(s.handset) <= maxAddress }

func (m inbound) valid() bool {
	return m.from.Addr != "" && len(m.id) <= maxID && max(len(m.from.Addr), len(m.to.Addr)) <= maxAddress && len(m.header)+len(m.content.Data) <= maxInbound
}

// international is an address from a supplier that gives every number with its calling code, and mostly without a +.
func international(typed string) timeline.Address {
	if digits, ok := timeline.Number(typed); ok && len(digits) > plan.MaxShortCode && digits[0] != '0' {
		return timeline.Address{TON: smpp.TONInternational, NPI: smpp.NPIISDN, Addr: digits}
	}
	return timeline.Address{Addr: typed}
}

// binary is content that is no text.
func binary(data []byte) text.Content {
	return text.Content{Alphabet: text.Binary, Coding: 0x04, Data: data}
}

// word makes a supplier's value one short word, so that it cannot pose as another field of a receipt.
func word(value string) string {
	return strings.Map(func(r rune) rune {
		if (r >= '0' && r <= '9') || (r|0x20 >= 'a' && r|0x20 <= 'z') || r == '-' || r == '.' {
			return r
		}
		return '_'
	}, value[:min(len(value), 64)])
}

func idTLV(id string) smpp.TLV {
	return smpp.TLV{Tag: smpp.TagReceiptedMessageID, Value: append([]byte(id), 0)}
}

// pdu returns the receipt that says the same. Its text has the supplier's own words, for the timeline and for states in [carrier.receipts].
func (s status) pdu() *smpp.DeliverSM {
	said := "id:" + word(s.id) + " stat:" + word(s.word)
	if s.code != "" && s.code != "0" {
		said += " err:" + word(s.code)
	}
	if s.remark != "" {
		said += " text:" + shorten(s.remark, 200)
	}
	sm := &smpp.DeliverSM{Source: smpp.Address{Addr: s.handset}, ESMClass: smpp.ESMReceipt, ShortMessage: []byte(said), TLVs: smpp.TLVs{idTLV(s.id)}}
	if s.state != 0 {
		sm.TLVs = append(sm.TLVs, smpp.TLV{Tag: smpp.TagMessageState, Value: []byte{byte(pdu.MessageState(s.state))}})
	}
	return sm
}

// pdu returns the deliver_sm that says the same. The supplier's id goes where a receipt has its own.
func (m inbound) pdu() *smpp.DeliverSM {
	sm := &smpp.DeliverSM{
		Source: smpp.Address(m.from), Dest: smpp.Address(m.to), DataCoding: m.content.Coding, ShortMessage: slices.Concat(m.header, m.content.Data),
	}
	if len(m.header) > 0 {
		sm.ESMClass = smpp.ESMUDH
	}
	if m.id != "" {
		sm.TLVs = smpp.TLVs{idTLV(m.id)}
	}
	return sm
}

// dropInvalid leaves out what names no message or no handset, or is past a limit, and returns how many that was.
func (n *notices) dropInvalid() (dropped int) {
	before := n.count()
	n.statuses = slices.DeleteFunc(n.statuses, func(s status) bool { return !s.valid() })
	n.messages = slices.DeleteFunc(n.messages, func(m inbound) bool { return !m.valid() })
	return before - n.count()
}

func (n *notices) count() int { return len(n.statuses) + len(n.messages) }

// deliver hands notices to the core, and reports whether all of them are on the disk.
func (s *supplier) deliver(ctx context.Context, n notices) bool {
	n.dropInvalid()
	claims := make(chan link.Claim, n.count())
	done := func(c link.Claim) { claims <- c }
	for _, reported := range n.statuses {
		reported.remark = s.evidence.withoutSecrets(reported.remark)
		s.edge.core.Deliver(ctx, s.name, reported.pdu(), done)
	}
	for _, m := range n.messages {
		s.edge.core.Deliver(ctx, s.name, m.pdu(), done)
	}
	timeout := time.After(storeWithin)
	stored := true
	for range n.count() {
		select {
		case c := <-claims:
			stored = stored && c.Taken
		case <-timeout:
			return false
		}
	}
	return stored
}
