// Package dispatch takes queued messages to carriers, and records how each part fared.
//
// Its failure policy: a duplicate is better than a loss. A part is written to a link only after the event
// that says so is on the disk, and a part with no recorded answer is in doubt and is sent again.
//
// Unless a method says otherwise, it is called in a transaction.
package dispatch

import (
	"container/heap"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

const (
	// preferredCarrierWait is how long a message without priority waits for the carrier whose turn it is, before any of the tier may take it.
	preferredCarrierWait = 5 * time.Second
	// halfSentFailoverAfter is how long the rest of a half-sent message waits for its carrier, before all of it goes to another.
	halfSentFailoverAfter = 30 * time.Second
)

// OptOuts are the handsets that want no more from an account.
type OptOuts interface {
	Blocks(db.Reader, *settings.Account, timeline.Address) bool
}

// Pacer is told how fast each account's parts leave.
type Pacer interface {
	Sent(account string, parts int, clock time.Time)
	Blocked(account string, clock time.Time)
}

// Options configure [New].
type Options struct {
	DB       *db.DB
	Settings *settings.Current
	Routes   *route.Current
	Carriers *Carriers
	OptOuts  OptOuts
	Pacer    Pacer
}

// Dispatcher decides in each tick which messages leave, and on which links.
type Dispatcher struct {
	Options
	Outcomes Outcomes

	ready        contenders // of this tick
	backpressure receiptBackpressure
	references   references
	pick         pick
}

// New returns a dispatcher.
func New(o Options) *Dispatcher {
	o.Carriers.Deliveries.Log = o.DB.Logger
	return &Dispatcher{Options: o, Outcomes: Outcomes{carriers: o.Carriers, routes: o.Routes, settings: o.Settings}, references: newReferences()}
}

// Offer enters a queue for this tick's [Dispatcher.Dispatch], if it has a message that may leave.
func (d *Dispatcher) Offer(t *db.Tick, q *db.Queue) {
	if q.Due() > t.Now() || d.Carriers.Holds.On(shared.Account(q.Account)) != shared.NoHold {
		return
	}
	routes := d.Routes.Load()
	rule, current := routes.ByKey(q.Route)
	if rule == nil { // its route is gone, so each of its messages moves
		for range db.Chunk {
			if r := q.Peek(t.Now()); r == nil || !routes.Rematch(t.Tx, r) {
				break
			}
		}
		return
	}
	if q.Node != "" && q.Peek(t.Now()) != nil {
		d.Carriers.want(t.Clock(), rule, q.Node)
	}
	d.ready = append(d.ready, &contender{queue: q, rule: rule, outdated: !current})
}

// Dispatch sends parts until every queue that was offered is empty or blocked. The receipts are
// those that were applied since the last tick, and those that are still being looked up.
func (d *Dispatcher) Dispatch(t *db.Tick, appliedReceipts, waitingReceipts int) {
	d.backpressure.beginTick(appliedReceipts, waitingReceipts, t.Clock())
	heap.Init(&d.ready)
	for len(d.ready) > 0 && !t.Full() && !d.backpressure.holdsBack(t.Clock()) && d.sendNext(t) {
	}
	for _, left := range d.ready {
		d.Pacer.Blocked(left.queue.Account, t.Clock())
		t.WakeAt(t.Clock().Add(time.Millisecond))
	}
	d.ready = d.ready[:0]
	d.Carriers.wakeForDelays(t)
}

// sendNext gives the first contender its turn. It reports false if that
// one's next message is yet to be read, since no other may pass it meanwhile.
func (d *Dispatcher) sendNext(t *db.Tick) bool {
	next := d.ready[0]
	q := next.queue
	var first *db.Record // if the choice depends on it
	if next.rule.PerMessage() {
		first = q.Peek(t.Now())
		if first == nil {
			return d.passEmpty(q)
		}
		if next.outdated && d.Routes.Load().Rematch(t.Tx, first) {
			return true
		}
	}
	l := d.choose(t.Tx, next, first)
	if l == nil && first != nil && d.stepAside(t.Tx, first, next) {
		return true
	}
	if l == nil {
		d.Pacer.Blocked(q.Account, t.Clock())
		heap.Pop(&d.ready)
		return true
	}
	shares := &l.carrier.shares
	if share := shares.of(q.Account); share > next.share {
		next.share = share
		heap.Fix(&d.ready, 0)
		if d.ready[0] != next {
			return true
		}
	}
	r := q.Peek(t.Now())
	if r == nil {
		return d.passEmpty(q)
	}
	if next.outdated && d.Routes.Load().Rematch(t.Tx, r) {
		return true
	}
	sent := d.send(t.Tx, r, next.rule, l)
	shares.add(q.Account, sent)
	d.Pacer.Sent(q.Account, sent, t.Clock())
	d.backpressure.sent(sent)
	if r.Entry(timeline.Send).Lane != q.Lane {
		q.Skip()
	}
	return true
}

// passEmpty ends the turn of the first contender, which has no message at hand. It reports false if one is yet to be read.
func (d *Dispatcher) passEmpty(q *db.Queue) bool {
	if q.Loading() {
		return false
	}
	heap.Pop(&d.ready)
	return true
}

// choose returns the link for a queue's first message, or nil if it must wait. first is nil unless the rule chooses for each message.
func (d *Dispatcher) choose(tx *db.Tx, next *contender, first *db.Record) *attached {
	q := next.queue
	clock := tx.Clock()
	d.pick.message = 0
	c, bind := d.Carriers.byName[q.Carrier], q.Bind
	if c == nil || (c.health(clock, q.Node) >= route.Failing && clock.Sub(c.lastGood) > halfSentFailoverAfter) {
		if name := d.chooseCarrier(tx, next, first); name != q.Carrier {
			c, bind = d.Carriers.byName[name], anyBind
		}
	}
	if c == nil || d.Carriers.Holds.On(shared.Carrier(c.Name)) == shared.Paused {
		return nil
	}
	if l, health := c.link(clock, bind, q.Node); health == route.Ready {
		return l
	}
	return nil
}

// chooseCarrier lets a message that has waited long take any carrier of its tier, unless that would cost more.
func (d *Dispatcher) chooseCarrier(tx *db.Tx, next *contender, first *db.Record) string {
	q := next.queue
	hurry := q.Priority > 0 || (!next.rule.Cheapest && tx.Now() > q.Due().Add(preferredCarrierWait))
	if first != nil {
		return d.pickFor(tx, first, next, hurry)
	}
	return d.chooseForAny(tx, next, hurry)
}

// chooseForAny returns the carrier whose turn it is, whatever the message, or "".
func (d *Dispatcher) chooseForAny(tx *db.Tx, next *contender, hurry bool) string {
	health := func(name string) route.Health { return d.Carriers.health(name, tx.Clock(), next.queue.Node) }
	return next.rule.Choose(health, next.queue.Avoid, hurry)
}
