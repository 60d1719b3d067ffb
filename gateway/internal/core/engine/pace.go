package engine

import (
	"slices"
	"time"
)

// Accepting a message is cheaper than sending it. So an account that submits flat
// out builds a backlog even at a fast carrier, each message of which is written
// to the store and read back, and that slows the sending further. Therefore,
// while an account's parts leave very fast and more are waiting, it gets one
// answer for each part that leaves, and its own window does the rest. With a
// slower carrier, or none, it is answered at once and its backlog grows.
const (
	paceTick = 100 * time.Millisecond
	// paceFrom is how many parts must leave in a tick, for 5,000 a second.
	paceFrom = 500
)

type pace struct {
	tick         time.Time // when the current one began
	parts, prior int       // sent in this tick, and in the one before
	blockedAt    time.Time // the last turn in which parts were left waiting
	credit       int       // parts sent in this turn
	held         []func(error)
}

// sent and blocked take a nil account, whose messages outlive it.
func (a *account) sent(parts int, clock time.Time) {
	if a != nil {
		a.pace.advance(clock)
		a.pace.parts, a.pace.credit = a.pace.parts+parts, a.pace.credit+parts
	}
}

func (a *account) blocked(clock time.Time) {
	if a != nil {
		a.pace.blockedAt = clock
	}
}

func (p *pace) advance(clock time.Time) {
	if age := clock.Sub(p.tick); age >= 2*paceTick {
		p.tick, p.parts, p.prior, p.credit = clock, 0, 0, 0
	} else if age >= paceTick {
		p.tick, p.parts, p.prior = clock, 0, p.parts
	}
}

func (p *pace) fast(clock time.Time) bool {
	p.advance(clock)
	return max(p.parts, p.prior) >= paceFrom
}

// answer calls done once what has been recorded is on the disk, and the account's pace allows.
func (e *Engine) answer(a *account, done func(error), clock time.Time) {
	p := &a.pace
	if len(p.held) == 0 && !p.fast(clock) {
		e.book.Answer(done)
		return
	}
	if len(p.held) == 0 {
		e.pacing, p.credit = append(e.pacing, a), 0
	}
	p.held = append(p.held, done)
}

// releaseAnswers ends a turn. Those that it releases leave with this frame.
func (e *Engine) releaseAnswers(t *turn) {
	e.pacing = slices.DeleteFunc(e.pacing, func(a *account) bool {
		p, n := &a.pace, len(a.pace.held)
		if p.blockedAt.Equal(t.clock) && p.fast(t.clock) {
			n = min(n, p.credit)
			t.wakeAt(t.clock.Add(paceTick))
		}
		for _, done := range p.held[:n] {
			e.book.Answer(done)
		}
		p.held, p.credit = slices.Delete(p.held, 0, n), 0
		return len(p.held) == 0
	})
}

// abandonAnswers ends those that are still held when the book has stopped.
func (e *Engine) abandonAnswers() {
	e.book.Lock()
	defer e.book.Unlock()
	e.releaseAnswers(&turn{clock: time.Now()})
}
