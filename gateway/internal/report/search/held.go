package search

import (
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// The pause before held changes are tried again doubles from the first of these to the second.
const (
	firstRetryAfter = time.Second
	maxRetryAfter   = time.Minute
)

// Held is what waits in the store's list of changes for an index that takes no writes.
type Held struct {
	Index   string
	Changes int

	low, high timeline.ID // the lowest and the highest of their ids
}

func (h Held) join(other Held) Held {
	if h.Changes == 0 {
		return other
	}
	return Held{Index: h.Index, Changes: max(h.Changes, other.Changes), low: min(h.low, other.low), high: max(h.high, other.high)}
}

// A pass is what the exporter has found since it last began at the oldest change.
type pass struct {
	held  map[string]Held // by index; one that is here is not written to again in this pass
	since time.Time       // when the oldest held change was stored
}

// blocks keeps track of the indices that take no writes. The exporter leaves their changes in the
// store and goes on. It retries them by beginning a new pass, so nothing but the list has to be stored.
type blocks struct {
	log *slog.Logger

	mu       sync.Mutex
	current  pass
	previous pass // holds good until the current one has reached the end of the list

	retryAt    time.Time
	retryAfter time.Duration
}

// block notes that an index has refused a write.
func (b *blocks) block(index string, cause error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, known := b.current.held[index]; known {
		return
	}
	if _, known := b.previous.held[index]; !known {
		b.log.Warn("an Elasticsearch index takes no writes; its changes wait in the store, and the other indices go on", "index", index, "error", cause)
	}
	if b.current.held == nil {
		b.current.held = make(map[string]Held)
	}
	b.current.held[index] = Held{Index: index}
}

func (b *blocks) isBlocked(index string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	_, blocked := b.current.held[index]
	return blocked
}

func (b *blocks) isEmpty() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.current.held) == 0
}

// hold counts a change that is left in the store for a blocked index. They come oldest first.
func (b *blocks) hold(index string, id timeline.ID, stored time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	h := b.current.held[index]
	b.current.held[index] = h.join(Held{Index: index, Changes: h.Changes + 1, low: id, high: id})
	if b.current.since.IsZero() {
		b.current.since = stored
	}
}

// caughtUp is called at the end of the list. It reports whether a new pass is to begin.
func (b *blocks) caughtUp(now time.Time) (again bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for index := range b.previous.held {
		if _, still := b.current.held[index]; !still {
			b.log.Info("no changes wait for the Elasticsearch index any more", "index", index)
		}
	}
	b.previous = pass{}
	switch {
	case len(b.current.held) == 0:
		b.retryAfter = 0
	case b.retryAt.IsZero():
		b.retryAfter = min(max(2*b.retryAfter, firstRetryAfter), maxRetryAfter)
		b.retryAt = now.Add(b.retryAfter)
	case !now.Before(b.retryAt):
		b.previous = b.current
		b.current = pass{}
		b.retryAt = time.Time{}
		return true
	}
	return false
}

// held returns what waits, by the name of its index, and when the oldest of it was stored.
func (b *blocks) held() (all []Held, since time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	joined := make(map[string]Held)
	for _, p := range [...]pass{b.current, b.previous} { // the previous pass has the oldest
		for index, h := range p.held {
			if h.Changes > 0 {
				joined[index] = joined[index].join(h)
			}
		}
		if !p.since.IsZero() {
			since = p.since
		}
	}
	return slices.SortedFunc(maps.Values(joined), func(x, y Held) int { return strings.Compare(x.Index, y.Index) }), since
}
