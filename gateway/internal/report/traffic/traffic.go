// Package traffic counts outbound messages by minute, carrier, account and country.
//
// The counts are for charts and alerts. They are in memory, so they begin again
// at each start, and they reach back a day, or less if traffic is so varied that
// they would pass their bound.
package traffic

import (
	"slices"
	"sync"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
)

const (
	// Span is how far back the counts reach at most.
	Span = 24 * time.Hour
	// maxCells bounds the memory, at about 300 bytes each. The oldest minutes make way.
	maxCells = 50_000

	minuteLength = timeline.Time(time.Minute / time.Millisecond)
)

// Series holds the counts. Its zero value is ready, and it is safe for concurrent use.
type Series struct {
	mu           sync.Mutex
	minutes      []minute // oldest first; only those with traffic
	cells        int
	began        timeline.Time // of the first event
	droppedUntil timeline.Time // what came before this was let go to keep within maxCells
	totals       map[string]*Totals

	// Events come in runs, so the next is likely to be for the same cell.
	last    *cell
	lastKey key
	lastAt  timeline.Time
}

type minute struct {
	start timeline.Time
	cells map[key]*cell
}

// A key has no carrier for what happens to a message before it has one.
type key struct{ carrier, account, country string }

type cell struct {
	accepted, offered uint32 // messages that the gateway took, and that a carrier answered
	delivered, failed uint32
	rerouted          uint32 // messages that left this carrier for another
	sent, receipted   uint32 // parts sent in this minute, and those of them that have had a receipt since
	delays            [buckets]uint32
	totals            *Totals
}

// Totals are a carrier's counts since the start.
type Totals struct {
	Sent, Unmatched             uint64
	Delivered, Failed, Rerouted uint64
	Delays                      Histogram
	DelaySeconds                float64
}

// find returns the place of the minute that holds a moment.
func (s *Series) find(at timeline.Time) (int, bool) {
	start := at - at%minuteLength
	if last := len(s.minutes) - 1; last >= 0 && s.minutes[last].start == start {
		return last, true
	}
	return slices.BinarySearchFunc(s.minutes, start, func(m minute, start timeline.Time) int { return int(m.start - start) })
}

func (s *Series) cell(at timeline.Time, k key) *cell {
	if at == s.lastAt && k == s.lastKey {
		return s.last
	}
	i, found := s.find(at)
	if !found {
		s.minutes = slices.Insert(s.minutes, i, minute{at - at%minuteLength, make(map[key]*cell)})
	}
	cells := s.minutes[i].cells
	c := cells[k]
	if c == nil {
		c = &cell{totals: s.totalsOf(k.carrier)}
		if len(cells) < maxCells { // past it, only the totals count
			cells[k], s.cells = c, s.cells+1
		}
		s.trim(at)
	}
	s.last, s.lastKey, s.lastAt = c, k, at
	return c
}

func (s *Series) trim(now timeline.Time) {
	for len(s.minutes) > 1 && (s.cells > maxCells || s.minutes[0].start < now.Add(-Span-time.Minute)) {
		s.cells, s.droppedUntil = s.cells-len(s.minutes[0].cells), s.minutes[0].start+minuteLength
		s.minutes[0] = minute{}
		s.minutes = s.minutes[1:]
	}
}

func (s *Series) totalsOf(carrier string) *Totals {
	if s.totals[carrier] == nil {
		s.totals[carrier] = new(Totals)
	}
	return s.totals[carrier]
}

// Totals returns a carrier's counts since the start.
func (s *Series) Totals(carrier string) Totals {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t := s.totals[carrier]; t != nil {
		return *t
	}
	return Totals{}
}
