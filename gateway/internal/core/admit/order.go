package admit

import (
	"cmp"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Ticket is what became of an order.
type Ticket struct {
	IDs     []timeline.ID    // one for each recipient
	Logs    [][]byte         // of each, as it was recorded
	Refused int              // how many of them
	Refusal *refusal.Refusal // of the first of those
	// Earlier is the group of the request that had this idempotency key first. Then nothing was sent.
	Earlier timeline.ID
}

// An order is a [request.Order] on its way through the gate.
type order struct {
	*request.Order
	request  Request
	question *question
}

// expand gives each recipient of an order a message.
func (g *Gate) expand(o *request.Order, a *settings.Account, origin Origin, clock time.Time) *order {
	x := &order{Order: o, request: expandRecipients(o, a)}
	x.request.Origin = origin
	x.request.allOrNothing = origin == Application
	x.request.firstToAccept = origin == Application && o.AsksFirstToAccept()
	if len(o.To) > 0 {
		x.question = newQuestion(request.NewReader(g.Settings.Load(), a, clock), a, o.Ask, x.request.Messages[0].Envelope, x.request.Messages)
		x.request.FollowUpParts = x.question.followUpParts()
		x.request.FollowUpPrice = x.question.followUpPrice()
	}
	for _, f := range o.FollowUps {
		later := expandRecipients(f, a)
		later.Origin = Gateway
		later.Reserved, later.allOrNothing = true, true
		later.ReservedCredit = price.Max
		x.request.followUps = append(x.request.followUps, &later)
	}
	return x
}

func expandRecipients(o *request.Order, a *settings.Account) Request {
	r := Request{Account: a, Messages: make([]Message, len(o.To)), path: o.Path}
	for i, to := range o.To {
		m := new(o.Message)
		m.To = to
		if i > 0 {
			m.RequestKey, m.RequestDigest = "", 0
		}
		r.Messages[i] = Message{Envelope: m, Carrier: o.Carrier}
	}
	return r
}

// prepare does outside a transaction what can be done there. It returns nil if there is no such account.
func (g *Gate) prepare(p *db.Prefetch, o *request.Order) *order {
	a := g.Settings.Load().Account(o.Message.Account)
	if a == nil {
		return nil
	}
	x := g.expand(o, a, Application, g.DB.Clock())
	g.prefetch(p, &x.request)
	if o.Coded() {
		for _, to := range o.To {
			freeCode(p, to.Key())
		}
	}
	return x
}

// Send takes all of an order or none. done is called once it is on the disk, or with its refusal; by then
// ticket is filled in. A recipient who has opted out gets a refused message, and holds nobody else up.
//
// fault is one that the caller found. It stands unless the order repeats one
// that was accepted, whose times may well have passed by now.
func (g *Gate) Send(o *request.Order, fault *refusal.Refusal, ticket *Ticket, done func(error)) {
	var w CreditWait
	for again := true; again; again = g.AwaitCredit(&w) {
		g.trySend(o, fault, ticket, &w, done)
	}
}

func (g *Gate) trySend(o *request.Order, fault *refusal.Refusal, ticket *Ticket, w *CreditWait, done func(error)) {
	p := g.DB.Prefetch()
	var prepared *order
	if fault == nil {
		prepared = g.prepare(p, o)
	}
	Earlier(p, o.Message.Account, o.Message.RequestKey)
	var refused *refusal.Refusal
	err := p.Update(func(tx *db.Tx) error {
		first := Earlier(tx, o.Message.Account, o.Message.RequestKey)
		switch {
		case first != nil && first.RequestDigest != o.Message.RequestDigest:
			refused = refusal.New(refusal.KeyReused, "this key was used for another request")
		case first != nil:
			ticket.Earlier = first.ID
			tx.Answer(done) // the first may not be on the disk yet
		case fault != nil:
			refused = fault
		default:
			tx.BringsWork()
			refused = g.send(tx, o, prepared, ticket, w, done)
		}
		return nil
	})
	if err != nil {
		refused = cmp.Or(fault, g.Closed(false))
	}
	if refused != nil && refused != ErrShort {
		done(refused)
	}
}

// Earlier returns the first message of the request that had an idempotency key, or nil.
func Earlier(from db.Reader, account, key string) *db.Record {
	if key == "" {
		return nil
	}
	return db.First(from, timeline.RequestHandle(account, key))
}

func (g *Gate) send(tx *db.Tx, o *request.Order, x *order, ticket *Ticket, w *CreditWait, done func(error)) *refusal.Refusal {
	a, closed := g.checkAccepting(o.Message.Account)
	if closed != nil {
		return closed
	}
	if x == nil || x.request.Account != a { // the settings have just changed
		x = g.expand(o, a, Application, tx.Clock())
	}
	if refused := g.admitOrWait(tx, &x.request, w); refused == ErrShort {
		return refused
	} else if refused != nil {
		whole := o.Message
		whole.To = o.To[0]
		g.refusals.sample(tx, a, whole, refused)
		return refused
	}
	*ticket = g.record(tx, x)
	g.Pacer.Answer(tx, a.Name, done)
	return nil
}

// record adds an order's watch and its messages, each as accepted or refused. The watch comes first, so that it counts the refusals.
func (g *Gate) record(tx *db.Tx, x *order) Ticket {
	messages := x.request.Messages
	records := make([]*db.Record, len(messages))
	for i := range messages {
		m := &messages[i]
		records[i] = tx.New()
		m.ID = records[i].ID
		if len(messages) > 1 {
			m.Group = messages[0].ID
		}
		if x.Coded() {
			x.SetCode(m.Envelope, freeCode(tx, m.To.Key()))
		}
		applyAccount(tx, m.Envelope, x.request.Account)
		x.question.add(m)
	}
	x.question.record(tx)

	ticket := Ticket{IDs: make([]timeline.ID, len(messages)), Logs: make([][]byte, len(messages))}
	for i, m := range messages {
		if m.Refusal != nil {
			g.refusals.record(tx, records[i], m.Envelope, m.Refusal)
			ticket.Refused++
			ticket.Refusal = cmp.Or(ticket.Refusal, m.Refusal)
		} else {
			tx.Record(records[i], timeline.Event{Kind: timeline.KindAccepted, Envelope: m.Envelope})
		}
		ticket.IDs[i] = m.ID
		ticket.Logs[i] = records[i].Log()
	}
	return ticket
}
