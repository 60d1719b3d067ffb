package dispatch

import (
	"time"
)

// So many receipts in one tick mean that more are queued at the carriers. Three parts then
// leave for every four receipts, so that these catch up while their messages are in memory.
const (
	manyReceipts = 500
	// backpressureLasts bridges the short ticks between two full ones.
	backpressureLasts = 100 * time.Millisecond
)

type receiptBackpressure struct {
	until  time.Time
	credit int // in quarters of a part
}

func (b *receiptBackpressure) beginTick(applied, waiting int, clock time.Time) {
	b.credit = min(b.credit, 4*manyReceipts)
	if !clock.Before(b.until) {
		b.credit = 0
	}
	if applied+waiting >= manyReceipts {
		b.until = clock.Add(backpressureLasts)
	}
	b.credit = max(b.credit+3*applied, 1) // one part may always leave
}

func (b *receiptBackpressure) holdsBack(clock time.Time) bool {
	return b.credit <= 0 && clock.Before(b.until)
}

func (b *receiptBackpressure) sent(parts int) { b.credit -= 4 * parts }
