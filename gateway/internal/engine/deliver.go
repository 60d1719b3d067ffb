package engine

import (
	"bytes"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/book"
	"github.com/smsgw/smsgw/gateway/internal/disk"
	"github.com/smsgw/smsgw/gateway/internal/wire"
	"github.com/smsgw/smsgw/smpp"
)

// Deliver takes a receipt or a handset's message from a carrier, and calls stored
// once it is on the disk. It reports false if the carrier must try again later.
func (e *Engine) Deliver(carrierName string, pdu *smpp.DeliverSM, stored func()) bool {
	e.book.Lock()
	defer e.book.Unlock()
	writable := e.book.AwaitRoom()
	c := e.carriers[carrierName]
	if !writable || c == nil || e.draining || e.room() == disk.None {
		return false
	}
	if receipt, ok := c.Receipts.Dialect.Read(pdu); ok {
		e.takeReceipt(&arrival{carrier: c, receipt: receipt, pdu: pdu, came: time.Now(), stored: stored})
	} else {
		e.takeInbound(c, wire.ReadDeliver(pdu, c.Alphabet), timeline.At(time.Now()))
		e.book.Then(stored)
	}
	return true
}

func (e *Engine) takeInbound(c *carrier, m *timeline.Envelope, now timeline.Time) {
	event := timeline.Event{Kind: timeline.KindSegment, Envelope: m, Carrier: c.Name}
	var r *book.Record
	if m.Total > 0 {
		event.Due = now.Add(c.JoinTimeout.Duration)
		if r = e.joinable(m, timeline.Inbound, c.Name); r == nil && e.repeats(m, c) {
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

// repeats reports whether a message that is still being joined has this very
// segment, which a carrier sends again if our answer was lost.
func (e *Engine) repeats(segment *timeline.Envelope, c *carrier) bool {
	for r := range e.book.WithHandle(segment.JoinKey(timeline.Inbound, c.Name)) {
		if s := r.Segments[segment.Seq-1]; s.Present && bytes.Equal(s.Content.Data, segment.Content.Data) {
			return true
		}
	}
	return false
}
