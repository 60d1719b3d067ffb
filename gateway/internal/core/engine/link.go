package engine

import (
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/smpp"
)

// Sender is the part of a session that a link needs.
type Sender interface {
	Send(smpp.Body, func(smpp.Result)) error
}

// Link is one bind to a carrier that can transmit.
type Link struct {
	carrier *carrier
	bind    int
	sender  Sender
	remote  Remote // the same, in a cluster
	flights []*flight
	down    bool

	// A throttled link pauses, halves its window, and earns it back one slot for each window of answers.
	window      float64
	pauses      int
	pausedAt    time.Time
	pausedUntil time.Time
	heard       time.Time
}

// A flight is a part that awaits its answer.
type flight struct {
	link          *Link
	slot          int
	message       timeline.ID
	attempt, part int
	from, to      string
	left          time.Time
}

// Attach offers a carrier's bind for sending. It returns the function that withdraws it.
func (e *Engine) Attach(name string, bind int, sender Sender) (detach func()) {
	e.book.Lock()
	defer e.book.Unlock()
	c := e.carriers[name]
	if c == nil {
		return func() {}
	}
	l := &Link{carrier: c, bind: bind, sender: sender, window: float64(c.Window), heard: time.Now()}
	l.remote, _ = sender.(Remote)
	c.links = append(c.links, l)
	e.book.Wake()
	return func() {
		e.book.Lock()
		defer e.book.Unlock()
		l.down, c.lastGood = true, time.Now()
		l.retire()
		e.book.Wake()
	}
}

// retire forgets a link that is down, once its last flight has ended.
func (l *Link) retire() {
	if l.down && len(l.flights) == 0 {
		l.carrier.links = slices.DeleteFunc(l.carrier.links, func(other *Link) bool { return other == l })
	}
}

func (l *Link) board(f *flight) {
	if len(l.flights) == 0 {
		l.heard = f.left
	}
	f.link, f.slot = l, len(l.flights)
	l.flights = append(l.flights, f)
}

func (l *Link) land(f *flight) {
	last := len(l.flights) - 1
	l.flights[f.slot], l.flights[last].slot = l.flights[last], f.slot
	l.flights[last] = nil
	l.flights = l.flights[:last]
	l.retire()
}

// slow reacts to throttling. It reports false for a part that left before the
// last pause began, whose refusal is old news.
func (l *Link) slow(f *flight, clock time.Time) bool {
	if !f.left.After(l.pausedAt) {
		return false
	}
	l.pausedAt, l.pausedUntil = clock, clock.Add(backoff(200*time.Millisecond, l.pauses, 2*time.Second))
	l.pauses, l.window = l.pauses+1, max(1, min(l.window, float64(len(l.flights)+1))/2)
	return true
}

func (l *Link) succeeded(clock time.Time) {
	l.pauses, l.window = 0, min(l.window+1/l.window, float64(l.carrier.Window))
	l.carrier.strikes, l.carrier.lastGood = 0, clock
}

func (l *Link) health(t *turn) route.Health {
	switch {
	case l.down:
		return route.Down
	case t.clock.Before(l.pausedUntil):
		t.wakeAt(l.pausedUntil)
		return route.Slowed
	case len(l.flights) < min(int(l.window), l.carrier.Window):
		return route.Ready
	case t.clock.Sub(l.heard) > slowAfter:
		return route.Slowed
	default:
		return route.Busy
	}
}
