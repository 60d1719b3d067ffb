package engine

import (
	"errors"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/inbound"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
)

// Attach offers one of a carrier's links for sending. It returns the function that withdraws it.
func (e *Engine) Attach(carrier string, bind int, l link.Link) (detach func()) {
	var withdraw func(*db.Tx)
	e.db.Do(func(tx *db.Tx) { withdraw = e.carriers.Attach(tx, carrier, bind, l) })
	return func() { e.db.Do(withdraw) }
}

// Listen offers an application's bind for receipts and inbound messages. It returns the function that withdraws it.
func (e *Engine) Listen(account string, r link.Receiver) (detach func()) {
	var withdraw func(*db.Tx)
	e.db.Do(func(tx *db.Tx) { withdraw = e.notifier.Binds.Attach(tx, account, r) })
	return func() { e.db.Do(withdraw) }
}

var errNotTaken = errors.New("the delivery cannot be taken at present")

// Offer takes a receipt or a handset's message from a carrier, unless its terms leave it to another journal.
// done is called once it is on the disk, or is not taken. It may be called in a transaction.
func (e *Engine) Offer(d *link.Delivery, terms link.Terms, done func(link.Claim)) {
	p := e.db.Prefetch()
	if !d.IsReceipt {
		e.inbox.Prefetch(p, d.Carrier, d.Message, timeline.At(e.db.Clock()))
		inbound.PrefetchEarlier(p, d)
	}
	err := p.Update(func(tx *db.Tx) error {
		switch c := e.settings.Load().Carrier(d.Carrier); {
		case c == nil || e.draining.Load() || e.options.Room() == disk.None:
			return errNotTaken
		case d.IsReceipt:
			e.receipts.Take(tx, d, terms, done)
		default:
			e.offerMessage(tx, c, d, terms, done)
		}
		return nil
	})
	if err != nil {
		done(link.Claim{Unable: true})
	}
}

// offerMessage acknowledges a handset's message that has come before without taking it again.
func (e *Engine) offerMessage(tx *db.Tx, c *settings.Carrier, d *link.Delivery, terms link.Terms, done func(link.Claim)) {
	earlier := inbound.Earlier(tx, d)
	switch {
	case terms.AtLeast > link.NoClaim && earlier != 0:
		done(link.Claim{Grade: link.Continues, Message: earlier})
		return
	case terms.AtLeast > link.NoClaim:
		done(e.inbox.Claim(tx, c.Name, d.Message, tx.Now()))
		return
	case earlier == 0:
		e.inbox.TakeWithID(tx, c, d.Message, d.ID)
	}
	e.Shared.answerMessage(tx, func(err error) { done(link.Claim{Taken: err == nil, Unable: err != nil}) })
}
