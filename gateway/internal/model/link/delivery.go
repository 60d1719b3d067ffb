package link

import (
	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/correlate/timeline"
)

// Delivery is a receipt or a handset's message, as a carrier's edge has read it.
type Delivery struct {
	Carrier   string
	IsReceipt bool
	Receipt   correlate.Receipt
	Raw       Raw // of a receipt
	// Message is what it says as a handset's message. A receipt has it only if it is an acknowledgement, or unflagged.
	Message *timeline.Envelope
	ID      string // of a handset's message, if its carrier gives one
}

// Raw is a receipt as it came. It is kept on a timeline, and is enough to read the receipt again.
type Raw struct {
	Handset, Sender  timeline.Address
	ESMClass, Coding byte
	Text, TLVs       []byte
}

// Envelope returns that of a parked receipt. It is addressed as its message was, so
// that a search for the handset finds it beside the messages to that handset.
func (r *Raw) Envelope() *timeline.Envelope {
	return &timeline.Envelope{From: r.Sender, To: r.Handset, ESMClass: r.ESMClass, Content: timeline.Content{Coding: r.Coding}}
}

// RawOf returns the receipt that a record has parked.
func RawOf(parked *timeline.Message) Raw {
	return Raw{
		Handset: parked.To, Sender: parked.From, ESMClass: parked.ESMClass, Coding: parked.Content.Coding,
		Text: parked.Origin.Raw, TLVs: parked.Origin.RawTLVs,
	}
}
