package relay

import (
	"cmp"
	"hash/fnv"
	"slices"
	"sync"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/smpp"
)

const (
	// patience outlasts a takeover, and ends before a carrier gives up on its deliver_sm.
	patience   = 20 * time.Second
	retryEvery = 250 * time.Millisecond
)

// A delivery is one PDU from a carrier, on its way to the journal that it belongs to.
type delivery struct {
	board   *Board
	carrier string
	pdu     *smpp.DeliverSM
	done    func(engine.Claim)
	began   time.Time
}

// A bid is one journal's claim.
type bid struct {
	engine.Claim
	journal uint16
}

// Deliver implements the carriers' edge. A receipt goes to this node's journal if
// that is sure of it, then to the one that the correlation table names, and
// otherwise to the best claim. The carrier is answered once that journal has stored it.
func (b *Board) Deliver(carrier string, pdu *smpp.DeliverSM, done func(engine.Claim)) {
	d := &delivery{b, carrier, pdu, done, time.Now()}
	_, home := b.membership.Journals()
	d.offer(home, engine.Terms{AtLeast: engine.Certain, Table: true}, func(c engine.Claim) {
		switch {
		case c.Taken:
			done(c)
		case c.Elsewhere != 0:
			d.offer(c.Elsewhere, engine.Terms{AtLeast: engine.Certain}, d.unless(d.placeReceipt))
		case d.isReceipt():
			d.placeReceipt()
		default:
			d.placeInbound()
		}
	})
}

// Seek gives a receipt that a journal has parked to another with a better claim.
func (b *Board) Seek(asker uint16, carrier string, pdu *smpp.DeliverSM, done func(engine.Claim)) {
	d := &delivery{b, carrier, pdu, done, time.Now()}
	go d.seek(asker)
}

func (d *delivery) seek(asker uint16) {
	again := func() { d.later(func() { d.seek(asker) }) }
	if !d.board.complete() {
		again()
		return
	}
	d.auction(func(best bid, complete bool) {
		switch {
		case !complete:
			again()
		case best.journal == asker || best.Grade == engine.NoClaim || best.Grade == engine.Overtaking:
			d.done(engine.Claim{})
		default:
			d.offer(best.journal, engine.Terms{AtLeast: best.Grade}, d.unless(again))
		}
	})
}

// placeReceipt does not wait for a journal that is away. The receipt is parked, and sought from there.
func (d *delivery) placeReceipt() {
	d.auction(func(best bid, complete bool) {
		d.offer(best.journal, engine.Terms{Park: !complete}, d.unless(func() { d.later(d.placeReceipt) }))
	})
}

// placeInbound waits for every journal, since any may have the question that this answers.
func (d *delivery) placeInbound() {
	again := func() { d.later(d.placeInbound) }
	if !d.board.complete() {
		again()
		return
	}
	d.auction(func(best bid, complete bool) {
		if !complete {
			again()
			return
		}
		if all, _ := d.board.membership.Journals(); best.Grade == engine.NoClaim && len(all) > 0 {
			// Parts that reach different nodes at once must agree on a journal.
			handset := fnv.New32a()
			_, _ = handset.Write([]byte(timeline.AddressKey(d.pdu.Source.Addr))) // a hash cannot fail
			best.journal = all[handset.Sum32()%uint32(len(all))]
		}
		d.offer(best.journal, engine.Terms{}, d.unless(again))
	})
}

// unless returns what ends the delivery if a journal took it, and otherwise goes on with next.
func (d *delivery) unless(next func()) func(engine.Claim) {
	return func(c engine.Claim) {
		if c.Taken {
			d.done(c)
		} else {
			next()
		}
	}
}

// Drain has the carrier try again with whatever no journal takes at once. A stopping node's
// journals take nothing, and are handed over only after the unbind, which waits for these answers.
func (b *Board) Drain() { b.draining.Store(true) }

func (d *delivery) later(retry func()) {
	if time.Since(d.began) > patience || d.board.draining.Load() || !d.board.membership.Leased() {
		d.done(engine.Claim{Unable: true})
	} else {
		time.AfterFunc(retryEvery, retry)
	}
}

// auction asks every journal for its claim. Of equal ones, this node's wins. Without any, the best is for journal zero.
func (d *delivery) auction(decide func(best bid, complete bool)) {
	all, home := d.board.membership.Journals()
	if len(all) == 0 {
		decide(bid{}, false)
		return
	}
	var mu sync.Mutex
	var best bid
	left, complete := len(all), true
	for _, journal := range all {
		d.offer(journal, engine.Terms{AtLeast: engine.Bid}, func(c engine.Claim) {
			mu.Lock()
			if order := c.Compare(best.Claim); c.Unable {
				complete = false
			} else if best.journal == 0 || order > 0 || (order == 0 && journal == home) {
				best = bid{c, journal}
			}
			left--
			last := left == 0
			if mu.Unlock(); last {
				decide(best, complete)
			}
		})
	}
}

func (d *delivery) offer(journal uint16, terms engine.Terms, answer func(engine.Claim)) {
	d.board.mu.Lock()
	p := d.board.ports[journal]
	d.board.mu.Unlock()
	reply := func(n note) { answer(*cmp.Or(n.Claim, &engine.Claim{Unable: true})) }
	if p == nil || !p.line.put(note{Offer: &offer{d.carrier, *d.pdu, terms}}, reply) {
		reply(note{})
	}
}

func (d *delivery) isReceipt() (ok bool) {
	d.board.mu.Lock()
	c := d.board.carriers[d.carrier]
	d.board.mu.Unlock()
	if c != nil {
		_, ok = c.Receipts.Dialect.Read(d.pdu)
	}
	return ok
}

// complete reports whether every journal has a line to the board.
func (b *Board) complete() bool {
	all, _ := b.membership.Journals()
	b.mu.Lock()
	defer b.mu.Unlock()
	return !slices.ContainsFunc(all, func(journal uint16) bool { return b.ports[journal] == nil })
}
