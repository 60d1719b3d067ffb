package engine

import "time"

// So many receipts in one turn mean that more are queued at the carriers. Three parts then
// leave for every four receipts, so that these catch up while their messages are in memory.
const (
	floodOfReceipts = 500
	// floodLasts bridges the short turns between two full ones.
	floodLasts = 100 * time.Millisecond
)

type flood struct {
	receipts int // applied since the last turn
	until    time.Time
	credit   int // in quarters of a part
}

// turn begins one. waiting are the receipts that are being looked up.
func (f *flood) turn(waiting int, clock time.Time) {
	if f.credit = min(f.credit, 4*floodOfReceipts); !clock.Before(f.until) {
		f.credit = 0
	}
	if f.receipts+waiting >= floodOfReceipts {
		f.until = clock.Add(floodLasts)
	}
	f.credit, f.receipts = max(f.credit+3*f.receipts, 1), 0 // one part may always leave
}

func (f *flood) holdsBack(clock time.Time) bool { return f.credit <= 0 && clock.Before(f.until) }

func (f *flood) sent(parts int) { f.credit -= 4 * parts }
