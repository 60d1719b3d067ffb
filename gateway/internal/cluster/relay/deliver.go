package relay

import (
	"cmp"
	"context"
	"hash/fnv"
	"slices"
	"sync"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/smpp"
)

const (
	// takeoverWait outlasts a takeover, and ends before a carrier gives up on its deliver_sm.
	takeoverWait = 20 * time.Second
	retryEvery   = 250 * time.Millisecond
)

// A delivery is one PDU from a carrier, on its way to the journal that it belongs to.
type delivery struct {
	server  *Server
	carrier string
	pdu     *smpp.DeliverSM
	done    func(link.Claim)
	began   time.Time
	leaving <-chan struct{} // closed when the bind that it came on is let go
}

// A journalClaim is one journal's claim.
type journalClaim struct {
	link.Claim
	journal uint16
}

// Deliver implements the carriers' edge. A receipt goes to this node's journal if
// that is sure of it, then to the one that the correlation table names, and
// otherwise to the best claim. The carrier is answered once that journal has stored it.
func (s *Server) Deliver(ctx context.Context, carrier string, pdu *smpp.DeliverSM, done func(link.Claim)) {
	d := &delivery{server: s, carrier: carrier, pdu: pdu, done: done, began: time.Now(), leaving: ctx.Done()}
	if pdu.ESMClass&smpp.ESMTypeMask == 0 && !d.isReceipt() { // no journal takes a handset's message before all have been asked
		d.routeInbound()
		return
	}
	_, home := s.membership.Journals()
	d.offer(home, link.Terms{AtLeast: link.Certain, Table: true}, func(c link.Claim) {
		switch {
		case c.Taken:
			done(c)
		case c.Elsewhere != 0:
			d.offer(c.Elsewhere, link.Terms{AtLeast: link.Certain}, d.doneOr(d.routeReceipt))
		case d.isReceipt():
			d.routeReceipt()
		default:
			d.routeInbound()
		}
	})
}

// Seek gives a receipt that a journal has parked to another with a better claim.
func (s *Server) Seek(asker uint16, carrier string, pdu *smpp.DeliverSM, done func(link.Claim)) {
	d := &delivery{server: s, carrier: carrier, pdu: pdu, done: done, began: time.Now()}
	go d.seek(asker)
}

func (d *delivery) seek(asker uint16) {
	again := func() { d.retryLater(func() { d.seek(asker) }) }
	if !d.server.allConnected() {
		again()
		return
	}
	d.collectClaims(func(best journalClaim, complete bool) {
		switch {
		case !complete:
			again()
		case best.journal == asker || best.Grade == link.NoClaim || best.Grade == link.Overtaking:
			d.done(link.Claim{})
		default:
			d.offer(best.journal, link.Terms{AtLeast: best.Grade}, d.doneOr(again))
		}
	})
}

// routeReceipt does not wait for a journal that is away. The receipt is parked, and sought from there.
func (d *delivery) routeReceipt() {
	d.collectClaims(func(best journalClaim, complete bool) {
		d.offer(best.journal, link.Terms{Park: !complete}, d.doneOr(func() { d.retryLater(d.routeReceipt) }))
	})
}

// routeInbound waits for every journal, since any may have the question that this answers.
func (d *delivery) routeInbound() {
	again := func() { d.retryLater(d.routeInbound) }
	if !d.server.allConnected() {
		again()
		return
	}
	d.collectClaims(func(best journalClaim, complete bool) {
		if !complete {
			again()
			return
		}
		if all, _ := d.server.membership.Journals(); best.Grade == link.NoClaim && len(all) > 0 {
			// Parts that reach different nodes at once must agree on a journal.
			handset := fnv.New32a()
			_, _ = handset.Write([]byte(timeline.AddressKey(d.pdu.Source.Addr))) // a hash cannot fail
			best.journal = all[handset.Sum32()%uint32(len(all))]
		}
		d.offer(best.journal, link.Terms{}, d.doneOr(again))
	})
}

// doneOr returns what ends the delivery if a journal took it, and otherwise goes on with next.
func (d *delivery) doneOr(next func()) func(link.Claim) {
	return func(c link.Claim) {
		if c.Taken {
			d.done(c)
		} else {
			next()
		}
	}
}

// Drain has the carrier try again with whatever no journal takes at once. A stopping node's
// journals take nothing, and are handed over only after the unbind, which waits for these answers.
func (s *Server) Drain() { s.draining.Store(true) }

// retryLater gives up for a bind that is leaving, which could be gone before a journal has stored the PDU.
func (d *delivery) retryLater(retry func()) {
	select {
	case <-d.leaving:
		d.done(link.Claim{Unable: true})
		return
	default:
	}
	if time.Since(d.began) > takeoverWait || d.server.draining.Load() || !d.server.membership.Leased() {
		d.done(link.Claim{Unable: true})
	} else {
		time.AfterFunc(retryEvery, retry)
	}
}

// collectClaims asks every journal for its claim. Of equal ones, this node's wins. Without any, the best is for journal zero.
func (d *delivery) collectClaims(decide func(best journalClaim, complete bool)) {
	all, home := d.server.membership.Journals()
	if len(all) == 0 {
		decide(journalClaim{}, false)
		return
	}
	var mu sync.Mutex
	var best journalClaim
	left, complete := len(all), true
	for _, journal := range all {
		d.offer(journal, link.Terms{AtLeast: link.ClaimOnly}, func(c link.Claim) {
			mu.Lock()
			if order := c.Compare(best.Claim); c.Unable {
				complete = false
			} else if best.journal == 0 || order > 0 || (order == 0 && journal == home) {
				best = journalClaim{c, journal}
			}
			left--
			last := left == 0
			mu.Unlock()
			if last {
				decide(best, complete)
			}
		})
	}
}

func (d *delivery) offer(journal uint16, terms link.Terms, answer func(link.Claim)) {
	d.server.mu.Lock()
	client := d.server.clients[journal]
	d.server.mu.Unlock()
	reply := func(m message) { answer(*cmp.Or(m.Claim, &link.Claim{Unable: true})) }
	if client == nil || !client.channel.send(message{Offer: &offer{d.carrier, *d.pdu, terms}}, reply) {
		reply(message{})
	}
}

func (d *delivery) isReceipt() (ok bool) {
	d.server.mu.Lock()
	c := d.server.carriers[d.carrier]
	d.server.mu.Unlock()
	if c != nil {
		_, ok = c.Receipts.Dialect.Read(d.pdu)
	}
	return ok
}

// allConnected reports whether every journal has a channel to the server.
func (s *Server) allConnected() bool {
	all, _ := s.membership.Journals()
	s.mu.Lock()
	defer s.mu.Unlock()
	return !slices.ContainsFunc(all, func(journal uint16) bool { return s.clients[journal] == nil })
}
