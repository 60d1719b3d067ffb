package engine

import (
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// batchOfChores bounds the timers, or the moves between rules, in one frame, so that a backlog of them delays nothing else.
const batchOfChores = 1000

// A turn is one call of plan.
type turn struct {
	clock time.Time
	now   timeline.Time
	again time.Time
}

func (t *turn) wakeAt(at time.Time) {
	if at.Before(t.again) {
		t.again = at
	}
}

// plan starts all the work that is due and has room.
func (e *Engine) plan(clock time.Time) time.Time {
	t := &turn{clock, timeline.At(clock), clock.Add(time.Hour)}
	defer e.releaseAnswers(t)
	if e.draining {
		return t.again
	}
	e.ready = e.ready[:0]
	for lane := range e.book.Lanes(t.now) {
		if lane.Task == timeline.Timer {
			e.fireTimers(t, lane)
		} else if lane.Priority == timeline.ProbePriority {
			e.passProbes(t, lane)
		}
	}
	if len(e.decrees) > 0 {
		e.store(func(error) {})
	}
	for lane := range e.book.Lanes(t.now) {
		if lane.Task == timeline.Notify {
			e.notify(t, lane)
		} else if lane.Task == timeline.Send && lane.Due() <= t.now && e.holds[Subject{Name: lane.Account}] == NoHold {
			e.contend(t, lane)
		}
	}
	e.dispatchAll(t)
	for lane := range e.book.Lanes(t.now) {
		if due := lane.Due(); due > t.now {
			t.wakeAt(due.UTC())
		}
	}
	return t.again
}
