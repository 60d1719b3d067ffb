package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/smpp"
)

const (
	// maxHeld bounds what is left unanswered until the response tells whose it is.
	maxHeld = 1000
	// maxReceiptGap is how long after one part's receipt the others' are awaited.
	maxReceiptGap = 30 * time.Second
)

// handle must not wait for the exchange to begin, because a delivery may come ahead of a bind's response.
func (p *probe) handle(r *smpp.Request) {
	if r.Body.Command() == smpp.CmdAlertNotification {
		return
	}
	if p.listening.Load() {
		select {
		case p.deliveries <- r:
			return
		case <-p.done:
		}
	}
	p.refuse(r)
}

func (p *probe) refuse(r *smpp.Request) {
	p.refused.Add(1)
	r.Refuse(smpp.StatusTemporaryAppError)
}

// exchange sends the message, and waits for its first final receipt.
func (p *probe) exchange(ctx context.Context, parts []*smpp.SubmitSM, wait time.Duration) error {
	err := p.submitAll(ctx, parts)
	for _, r := range p.held {
		if err != nil {
			p.refuse(r)
		} else {
			p.take(r)
		}
	}
	if err == nil {
		err = p.awaitReceipts(ctx, 1, wait)
	}
	if p.reported > 0 {
		return err
	}
	if p.suspect != nil {
		p.note("Refused", "a receipt from this handset with another id: %s", raw(p.suspect))
	}
	return cmp.Or(err, fmt.Errorf("no final receipt came within %v; wait longer with --wait, or ask the carrier whether it sends them on this bind", wait))
}

// awaitReceipts takes deliveries until so many parts have had a final receipt, or the time is up.
func (p *probe) awaitReceipts(ctx context.Context, parts int, wait time.Duration) error {
	timeout := time.After(wait)
	for p.reported < parts {
		select {
		case r := <-p.deliveries:
			p.take(r)
		case <-timeout:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// countReceipts follows the first final receipt of a long message, and finds out whether the other parts get their own.
func (p *probe) countReceipts(ctx context.Context, wait time.Duration) error {
	parts := len(p.message.Attempts[0].Parts)
	if err := p.awaitReceipts(ctx, parts, wait); err != nil {
		return err
	}
	switch {
	case parts == 1:
		p.note("Parts", "the carrier takes a long message whole, so one receipt is all that is needed")
	case p.reported == parts:
		p.note("Parts", "each of the %d had a receipt of its own", parts)
	case p.reported == 1 && p.State == timeline.Delivered.String():
		p.note("Parts", "one receipt for %d, and no other within %v; check that the handset shows the whole text", parts, wait)
		p.Receipts = append(p.Receipts, "one_per_message = true")
	default:
		p.note("Parts", "%d of %d had a receipt, which decides nothing; probe again with a handset that can be reached", p.reported, parts)
	}
	return nil
}

func (p *probe) submitAll(ctx context.Context, parts []*smpp.SubmitSM) error {
	p.sent = time.Now()
	p.listening.Store(true)
	for i, part := range parts {
		result, err := p.submit(ctx, part)
		if err != nil {
			return err
		}
		response, ok := result.Body.(*smpp.SubmitSMResp)
		if !ok {
			return fmt.Errorf("sending the message: %w", result.Err)
		}
		id := strings.TrimSpace(response.MessageID)
		p.message.Attempts[0].Parts[i] = timeline.Part{Step: timeline.Taken, CarrierID: id}
		if id != "" {
			p.note("Response", "id %q (%s) after %v", id, formatOf(id), time.Since(p.sent).Round(time.Millisecond))
		}
	}
	if slices.Collect(p.message.CarrierIDs) == nil {
		return errors.New("the carrier took the message but gave it no id, so no receipt can be matched")
	}
	return nil
}

// submit returns a part's response. The receipts that come before it are held, unanswered.
func (p *probe) submit(ctx context.Context, part *smpp.SubmitSM) (smpp.Result, error) {
	answer := make(chan smpp.Result, 1)
	if err := p.sessions[0].Send(part, func(r smpp.Result) { answer <- r }); err != nil {
		return smpp.Result{}, err
	}
	for {
		select {
		case result := <-answer:
			return result, nil
		case r := <-p.deliveries:
			if _, isReceipt := p.dialect().Read(deliverOf(r)); isReceipt && len(p.held) < maxHeld {
				p.held = append(p.held, r)
			} else {
				p.refuse(r)
			}
		case <-ctx.Done():
			return smpp.Result{}, context.Cause(ctx)
		}
	}
}
