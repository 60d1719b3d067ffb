package engine

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/smpp"
)

// Ticket is what became of an order.
type Ticket struct {
	IDs  []timeline.ID // one for each recipient
	Logs [][]byte      // of each, as it was accepted
	// Earlier is the group of the request that had this idempotency key first. Then nothing was sent.
	Earlier timeline.ID
}

// Send takes all of an order or none, and returns once it is on the disk. A recipient
// who has opted out gets a refused message, and holds nobody else up.
//
// fault is one that the caller found. It is returned unless the order repeats one
// that was accepted, whose times may well have passed by now.
func (e *Engine) Send(ctx context.Context, o *request.Order, fault *pdu.Refusal) (ticket Ticket, err error) {
	err = Wait(ctx, func(done func(error)) {
		if ticket, fault = e.order(o, fault, done); fault != nil {
			done(fault)
		}
	})
	return ticket, err
}

// HasRequest reports whether an account has used an idempotency key in this journal.
func (e *Engine) HasRequest(account, key string) bool {
	e.book.Lock()
	defer e.book.Unlock()
	return e.book.First(timeline.RequestHandle(account, key)) != nil
}

func (e *Engine) order(o *request.Order, fault *pdu.Refusal, done func(error)) (Ticket, *pdu.Refusal) {
	e.book.Lock()
	defer e.book.Unlock()
	a, closed := e.entrance(o.Message.Account)
	if key := o.Message.RequestKey; key != "" && e.book.Writable() {
		if first := e.book.First(timeline.RequestHandle(o.Message.Account, key)); first != nil {
			if first.RequestDigest != o.Message.RequestDigest {
				return Ticket{}, pdu.Refuse(smpp.StatusInvalidMessageID, "this key was used for another request")
			}
			e.book.Answer(done) // the first may not be on the disk yet
			return Ticket{Earlier: first.ID}, nil
		}
	}
	if fault != nil || closed != nil {
		return Ticket{}, cmp.Or(fault, closed)
	}
	clock := time.Now()
	request, refusal := e.vet(a, o)
	if refusal == nil {
		refusal = e.admitOrder(a, o, request, clock)
	}
	if refusal != nil {
		whole := Submission{Envelope: new(o.Message), Refusal: refusal}
		whole.To, whole.RequestKey = o.To[0], ""
		e.refuse(a, &whole, clock)
		return Ticket{}, refusal
	}
	ticket := e.enter(a, o, request, timeline.At(clock))
	e.answer(a, done, clock)
	return ticket, nil
}

// spell returns an order's messages, each with its route or its refusal.
func (e *Engine) spell(a *account, o *request.Order) []Submission {
	request := make([]Submission, len(o.To))
	for i, to := range o.To {
		s := &request[i]
		s.Envelope, s.Carrier = new(o.Message), o.Carrier
		if s.To = to; i > 0 {
			s.RequestKey, s.RequestDigest = "", 0
		}
		s.Refusal = e.check(a, s)
	}
	return request
}

// vet refuses an order if any of its messages or follow-ups could not be sent, other than for an opt-out.
func (e *Engine) vet(a *account, o *request.Order) ([]Submission, *pdu.Refusal) {
	request := e.spell(a, o)
	for i, s := range request {
		switch {
		case s.Refusal == nil || s.Refusal == errOptedOut:
		case s.Refusal.Field != "":
			return nil, s.Refusal.In(o.Path + s.Refusal.Field)
		case s.Refusal.Status == smpp.StatusInvalidDest:
			return nil, s.Refusal.In(fmt.Sprintf("%sto[%d]", o.Path, i))
		case s.Refusal.Status == smpp.StatusInvalidSource:
			return nil, s.Refusal.In(o.Path + "from")
		default:
			return nil, s.Refusal.In(o.Path + "carrier")
		}
	}
	for _, f := range o.FollowUps {
		if _, refusal := e.vet(a, f); refusal != nil {
			return nil, refusal
		}
	}
	return request, nil
}

// admitOrder wants room under the caps for the follow-ups too, because no limit holds them back when they are due.
func (e *Engine) admitOrder(a *account, o *request.Order, request []Submission, clock time.Time) *pdu.Refusal {
	messages, later := 0, 0
	for _, s := range request {
		if s.Refusal == nil {
			messages++
		}
	}
	for _, f := range o.FollowUps {
		later += len(f.To) * f.Message.Units
	}
	if refusal := e.capped(a, 0, messages*o.Message.Units+later, clock); refusal != nil {
		return refusal
	}
	return e.admit(a, messages, messages*o.Message.Units, clock)
}

// enter records an order's messages, each as accepted or refused, and its watch.
func (e *Engine) enter(a *account, o *request.Order, request []Submission, now timeline.Time) Ticket {
	ids, logs, asked := make([]timeline.ID, len(request)), make([][]byte, len(request)), roll{ask: o.Ask}
	for i, s := range request {
		r := e.book.New(now)
		if ids[i] = r.ID; len(request) > 1 {
			s.Group = ids[0]
		}
		if o.Coded() {
			o.SetCode(s.Envelope, e.freeCode(s.To.Key()))
		}
		a.stamp(s.Envelope, now)
		event := timeline.Event{Kind: timeline.KindAccepted, Envelope: s.Envelope}
		if s.Refusal != nil {
			event.Kind, event.Status, event.Reason = timeline.KindRefused, uint32(s.Refusal.Status), s.Refusal.Reason
			e.stats.Refusals++
		}
		asked.add(r, s.Envelope)
		e.record(r, now, &event)
		logs[i] = r.Log()
	}
	e.watch(&asked, now)
	return Ticket{IDs: ids, Logs: logs}
}

// follow enters an order that the gateway makes itself, and returns its group.
// With a refusal, or where the rules now forbid it, its messages are recorded as refused.
func (e *Engine) follow(a *account, o *request.Order, refusal *pdu.Refusal, now timeline.Time) timeline.ID {
	request := e.spell(a, o)
	for i := range request {
		if refusal != nil {
			request[i].Refusal = refusal
			request[i].Content.Data = o.Message.Content.Data[:min(len(o.Message.Content.Data), keptOfRefused)]
		}
	}
	if len(request) == 0 {
		return 0
	}
	return e.enter(a, o, request, now).IDs[0]
}
