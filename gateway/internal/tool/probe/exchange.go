package probe

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/smpp"
)

// maxHeld bounds what is left unanswered until the response tells whose it is.
const maxHeld = 1000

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

func (p *probe) exchange(ctx context.Context, pdu *smpp.SubmitSM, wait time.Duration) error {
	held, err := p.submit(ctx, pdu)
	final := false
	for _, r := range held {
		if final || err != nil {
			p.refuse(r)
		} else {
			final = p.take(r)
		}
	}
	timeout := time.After(wait)
	for !final && err == nil {
		select {
		case r := <-p.deliveries:
			final = p.take(r)
		case <-timeout:
			err = fmt.Errorf("no final receipt came within %v; wait longer with --wait, or ask the carrier whether it sends them on this bind", wait)
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	}
	if !final && p.suspect != nil {
		p.note("Refused", "a receipt from this handset with another id: %s", raw(p.suspect))
	}
	return err
}

// submit returns the deliveries that came before the response, unanswered.
func (p *probe) submit(ctx context.Context, pdu *smpp.SubmitSM) (held []*smpp.Request, err error) {
	answer := make(chan smpp.Result, 1)
	p.sent = time.Now()
	p.listening.Store(true)
	if err := p.sessions[0].Send(pdu, func(r smpp.Result) { answer <- r }); err != nil {
		return nil, err
	}
	for {
		select {
		case result := <-answer:
			return held, p.answered(result)
		case r := <-p.deliveries:
			if _, isReceipt := p.dialect().Read(deliverOf(r)); isReceipt && len(held) < maxHeld {
				held = append(held, r)
			} else {
				p.refuse(r)
			}
		case <-ctx.Done():
			return held, context.Cause(ctx)
		}
	}
}

func (p *probe) answered(result smpp.Result) error {
	response, ok := result.Body.(*smpp.SubmitSMResp)
	if !ok {
		return fmt.Errorf("sending the message: %w", result.Err)
	}
	id := strings.TrimSpace(response.MessageID)
	if id == "" {
		return errors.New("the carrier took the message but gave it no id, so no receipt can be matched")
	}
	p.message.Attempts[0].Parts[0] = timeline.Part{Step: timeline.Taken, CarrierID: id}
	p.note("Response", "id %q (%s) after %v", id, formatOf(id), time.Since(p.sent).Round(time.Millisecond))
	return nil
}
