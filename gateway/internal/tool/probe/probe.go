// Package probe sends one message through a carrier, and works out from the
// response and the receipt which settings the carrier needs.
//
// The account may be in use. So whatever is not surely about the probe's own
// message is refused with a temporary status, and the carrier offers it again.
package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/edge/smppout"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/number/plan"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// Text is the test message. Its signs are those that a wrong alphabet changes.
const Text = "smsgw probe: @ _ $ £"

// filler makes [Text] a message of two parts in GSM.
const filler = " This is a long message, which shows whether the carrier reports on each of its parts or on all of them at once." +
	" It should arrive as one text, and end here."

// Request says what to send.
type Request struct {
	From, To string        // as typed
	Wait     time.Duration // for the final receipt
	Long     bool          // send a message of several parts, and count their receipts
	Listen   string        // for a carrier over HTTP: the address to which public_url leads
}

// Report is what a probe found.
type Report struct {
	Findings []Finding `json:"findings"`
	// Mode is set if the carrier needs another mode than it was given.
	Mode string `json:"mode,omitempty"`
	// Receipts are the lines of its [carrier.receipts] table.
	Receipts []string `json:"receipts"`
	// State is what the final receipt said, if one came and could be read.
	State string `json:"state,omitempty"`
	// Refused counts the deliveries that were not the probe's.
	Refused int64 `json:"refused"`
}

// Finding is one thing that was seen.
type Finding struct {
	Topic  string `json:"topic"`
	Detail string `json:"detail"`
}

func (r *Report) note(topic, format string, args ...any) {
	r.Findings = append(r.Findings, Finding{topic, fmt.Sprintf(format, args...)})
}

type probe struct {
	Report
	carrier    *config.Carrier
	sessions   []*smpp.Session // the one that transmits is first
	deliveries chan *smpp.Request
	done       chan struct{} // closed when deliveries is no longer read
	listening  atomic.Bool   // the message has been sent
	refused    atomic.Int64

	message  *timeline.Message
	sent     time.Time
	reported int             // how many of its parts have had a final receipt
	held     []*smpp.Request // receipts that came ahead of a response
	suspect  *smpp.DeliverSM // a receipt from the handset, with an id that is not ours
}

// Run probes a carrier. With an error, the report has what was found until then.
func Run(ctx context.Context, c *config.Carrier, r Request) (Report, error) {
	p := &probe{carrier: c, deliveries: make(chan *smpp.Request), done: make(chan struct{})}
	p.Findings, p.Receipts = []Finding{}, []string{}
	parts, err := p.compose(r)
	if err != nil {
		return p.Report, err
	}
	if c.OverHTTP() {
		err = p.runSupplier(ctx, r)
		p.Refused = p.refused.Load()
		return p.Report, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if err = p.bind(ctx, c.Mode); err == nil {
		for _, s := range p.sessions {
			context.AfterFunc(s.Context(), func() { cancel(fmt.Errorf("the bind ended: %w", context.Cause(s.Context()))) })
		}
		err = p.exchange(ctx, parts, r.Wait)
	}
	if err == nil && r.Long {
		err = p.countReceipts(ctx, min(r.Wait, maxReceiptGap))
	}
	close(p.done)
	leave, stop := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer stop()
	for _, s := range p.sessions {
		_ = s.Unbind(leave) // it is closed either way
	}
	p.Refused = p.refused.Load()
	return p.Report, err
}

// compose makes each submit_sm as the gateway would.
func (p *probe) compose(r Request) ([]*smpp.SubmitSM, error) {
	words := Text
	if r.Long {
		words += filler
	}
	numbers := number.Reader{Home: plan.For(p.carrier.Country)}
	m := &timeline.Message{ID: timeline.FirstID(timeline.At(time.Now())), Envelope: timeline.Envelope{
		From: numbers.Sender(timeline.Address{Addr: strings.TrimSpace(r.From)}), To: numbers.Recipient(timeline.Address{Addr: strings.TrimSpace(r.To)}),
		Content: content.Stored(text.New(words)),
	}}
	if _, ok := timeline.Dialable(m.To.Addr); !ok {
		return nil, errors.New("the recipient is not a number of up to 15 digits")
	}
	plan, err := pdu.Plan(m, p.carrier)
	if err != nil {
		return nil, err
	}
	// A handset may still hold parts of an earlier probe, and must not join them to these.
	m.Attempts = []timeline.Attempt{{Style: plan.Style, Reference: uint16(rand.N(256)), Parts: make([]timeline.Part, plan.Parts)}}
	p.message = m
	parts := make([]*smpp.SubmitSM, plan.Parts)
	for i := range parts {
		parts[i], err = pdu.Part(m, i, p.carrier, nil, time.Now())
		if err != nil {
			return nil, err
		}
	}
	return parts, nil
}

func (p *probe) bind(ctx context.Context, mode string) error {
	modes := map[string][]smpp.BindMode{"transceiver": {smpp.Transceiver}, "pair": {smpp.Transmitter, smpp.Receiver}}[mode]
	if modes == nil {
		return fmt.Errorf("a %s alone cannot both send a message and get its receipt; use mode = \"transceiver\" or \"pair\"", mode)
	}
	for _, m := range modes {
		client := smppout.Client(&p.carrier.Connection, m)
		address := p.carrier.Hosts()[0]
		client.Handler = p.handle
		if m == smpp.Receiver {
			address = cmp.Or(p.carrier.ReceiverAddress, address)
		}
		session, err := client.Dial(ctx, address)
		// No other refusal is tried again, since carriers lock accounts.
		if refused, ok := errors.AsType[*smpp.RefusedError](err); ok && m == smpp.Transceiver && refused.Status == smpp.StatusInvalidCommand {
			p.Mode = "pair"
			p.note("Bind", "it does not know bind_transceiver")
			return p.bind(ctx, p.Mode)
		} else if err != nil {
			return fmt.Errorf("binding to %s as a %v: %w", address, m, err)
		}
		p.sessions = append(p.sessions, session)
		p.note("Bind", "%v at %s", m, address)
	}
	return nil
}
