package engine

import (
	"time"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/smpp"
)

// An arrival is a receipt that waits to be looked up.
type arrival struct {
	carrier *carrier
	receipt correlate.Receipt
	sm      *smpp.DeliverSM
	came    time.Time
	rows    []correlate.Row // its likely keys, and then what the table has under them
	stored  []lead          // what the store has under those that the table lacks
	terms   Terms
	done    func(Claim)
}

// takeReceipt applies a receipt whose part is in memory. Any other queues for
// [Engine.resolve], and so does one that would otherwise overtake those.
func (e *Engine) takeReceipt(a *arrival) {
	l := lookup{Engine: e, carrier: a.carrier, receipt: &a.receipt, now: timeline.At(a.came)}
	if l.match(); l.found.Certain && len(e.arrivals) == 0 && a.terms.AtLeast <= Certain {
		l.apply(a.sm)
		e.acknowledge(l.found.Message.ID, a.done)
		return
	}
	if !l.found.Certain && a.terms.Table {
		for _, key := range a.carrier.matcher.LikelyKeys(&a.receipt) {
			a.rows = append(a.rows, correlate.Row{Carrier: a.carrier.Name, Key: key})
		}
	}
	e.arrivals = append(e.arrivals, a)
	select {
	case e.arrived <- struct{}{}:
	default:
	}
}

// settle applies or parks a receipt, unless it is a handset's message after all, or its terms leave it to another journal.
func (e *Engine) settle(a *arrival) {
	c := a.carrier
	l := lookup{Engine: e, carrier: c, receipt: &a.receipt, now: timeline.At(time.Now())}
	l.follow(a)
	if !l.found.Certain && (l.elsewhere == 0 || a.terms.AtLeast == NoClaim) {
		l.askStore(a.came)
	}
	if a.terms.AtLeast > NoClaim {
		if claim := l.claim(a); claim.Grade < a.terms.AtLeast {
			a.done(claim)
			return
		}
	}
	var matched timeline.ID
	switch {
	case a.terms.Park && !l.found.Certain && l.miss != correlate.NoID:
		e.park(c, &a.receipt, a.sm, unasked, l.now)
	case l.miss == "":
		l.apply(a.sm)
		matched = l.found.Message.ID
	case a.receipt.Unflagged && !c.awaitsAnswer(&a.receipt, a.came):
		e.takeInbound(c, pdu.ReadDeliver(a.sm, c.Alphabet), l.now)
	default:
		e.park(c, &a.receipt, a.sm, l.miss, l.now)
	}
	e.acknowledge(matched, a.done)
}

// awaitsAnswer reports whether a receipt that came at that time may have overtaken a response.
func (c *carrier) awaitsAnswer(receipt *correlate.Receipt, came time.Time) bool {
	for _, l := range c.links {
		for _, f := range l.flights {
			if !f.left.After(came) && (c.Receipts.Dialect.AnyDestination || receipt.MayConcern(f.from, f.to)) {
				return true
			}
		}
	}
	return false
}

// apply puts the receipt on the timeline of its message.
func (l *lookup) apply(sm *smpp.DeliverSM) {
	r, receipt := l.record(), l.receipt
	event := timeline.Event{Kind: timeline.KindReceipt, Attempt: l.found.Attempt, Part: l.found.Part, State: receipt.State, Error: receipt.Error}
	event.Raw, event.RawTLVs = pdu.Raw(sm)
	if receipt.Ack != 0 {
		said := pdu.ReadDeliver(sm, l.carrier.Alphabet)
		event.Kind, event.Envelope = timeline.KindAck, &timeline.Envelope{Wishes: receipt.Ack, TLVs: said.TLVs}
		if receipt.TextID == "" {
			event.Envelope.Content = said.Content
		}
	} else if receipt.State > timeline.Delivered {
		rule := l.alternative(r, l.carrier.Name, l.now)
		event.Reroute = rule != nil && rule.FailsOver(smpp.StatusOK, receipt.State, receipt.Error)
	}
	l.flood.receipts++
	l.carrier.matcher.Learn(l.found)
	l.stats.Matches[l.source()]++
	l.Engine.record(r, l.now, &event)
}
