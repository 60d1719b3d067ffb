package engine

import (
	"bytes"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
	"github.com/smsgw/smsgw/smpp"
)

// Deliver takes a receipt or a handset's message from a carrier. done is called
// once it is on the disk; if the claim is not Taken, the carrier must try again later.
func (e *Engine) Deliver(carrierName string, sm *smpp.DeliverSM, done func(Claim)) {
	e.Offer(carrierName, sm, Terms{Table: true}, done)
}

// Offer is Deliver for a PDU that may be another journal's. done may be called with the lock held.
func (e *Engine) Offer(carrierName string, sm *smpp.DeliverSM, terms Terms, done func(Claim)) {
	e.book.Lock()
	defer e.book.Unlock()
	writable := e.book.AwaitRoom()
	c := e.carriers[carrierName]
	if !writable || c == nil || e.draining || e.room() == disk.None {
		done(Claim{Unable: true})
		return
	}
	if receipt, ok := c.Receipts.Dialect.Read(sm); ok {
		e.takeReceipt(&arrival{carrier: c, receipt: receipt, sm: sm, came: time.Now(), terms: terms, done: done})
		return
	}
	m, now := pdu.ReadDeliver(sm, c.Alphabet), timeline.At(time.Now())
	if terms.AtLeast > NoClaim {
		done(e.claimInbound(c, m, now))
		return
	}
	e.takeInbound(c, m, now)
	e.acknowledge(0, done)
}

// acknowledge reports a PDU as taken, once that is on the disk.
func (e *Engine) acknowledge(message timeline.ID, done func(Claim)) {
	e.store(func(err error) { done(Claim{Taken: err == nil, Unable: err != nil, Message: message}) })
}

func (e *Engine) takeInbound(c *carrier, m *timeline.Envelope, now timeline.Time) {
	event := timeline.Event{Kind: timeline.KindSegment, Envelope: m, Carrier: c.Name}
	var r *db.Record
	if m.Total > 0 {
		event.Due = now.Add(c.JoinTimeout.Duration)
		if r = e.joinable(m, timeline.Inbound, c.Name); r == nil && e.repeated(m, c) != nil {
			return
		}
	}
	if r == nil {
		r, event.Kind = e.book.New(now), timeline.KindReceived
	}
	if e.record(r, now, &event); r.JoinBy == 0 {
		e.routeInbound(r, now)
	}
}

// repeated returns a message that is still being joined and has this very
// segment, which a carrier sends again if our answer was lost; or nil.
func (e *Engine) repeated(segment *timeline.Envelope, c *carrier) *db.Record {
	for r := range e.book.WithHandle(segment.JoinKey(timeline.Inbound, c.Name)) {
		if s := r.Segments[segment.Seq-1]; s.Present && bytes.Equal(s.Content.Data, segment.Content.Data) {
			return r
		}
	}
	return nil
}
