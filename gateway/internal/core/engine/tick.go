package engine

import (
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/dispatch"
	"github.com/smsgw/smsgw/gateway/internal/core/retain"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// tick starts all the work that is due and has room. Timers come first, since they make messages and notices due.
func (e *Engine) tick(t *db.Tick) {
	defer e.pacer.Release(t)
	if e.draining.Load() {
		return
	}
	for q := range t.Queues() {
		if q.Task == timeline.Timer {
			e.fireTimers(t, q)
		} else if q.Priority == timeline.ProbePriority {
			passProbes(t.Tx, q)
		}
	}
	maySend := !e.Shared.follower.Behind() // it may lack an opt-out or a pause
	for q := range t.Queues() {
		if q.Task == timeline.Notify {
			e.notifier.Serve(t, q)
		} else if q.Task == timeline.Send && q.Priority != timeline.ProbePriority && maySend {
			e.rematcher.Check(q)
			e.dispatcher.Offer(t, q)
		}
	}
	applied, waiting := e.receipts.Load()
	e.dispatcher.Dispatch(t, applied, waiting)
	for q := range t.Queues() {
		if due := q.Due(); due > t.Now() {
			t.WakeAt(due.UTC())
		}
	}
}

// fireTimers gives each record whose time has come to the part that owns it.
func (e *Engine) fireTimers(t *db.Tick, q *db.Queue) {
	tx := t.Tx
	for range db.Chunk {
		switch r := q.Peek(tx.Now()); {
		case r == nil || tx.Full():
			return
		case r.Direction == timeline.Watch:
			e.deadlines.OnTimer(tx, r)
		case r.Direction == timeline.Inbound:
			e.inbox.OnTimer(tx, r)
		case r.Direction == timeline.Stray:
			e.receipts.OnTimer(tx, q, r)
		case r.PollsNext() && r.Deadline() > tx.Now():
			if !e.poller.Poll(t, r) {
				t.WakeAt(r.Deadline().UTC())
				return
			}
		case retain.TextExpired(r, tx.Now()):
			retain.OnTimer(tx, r)
		default:
			dispatch.OnTimer(tx, r)
		}
	}
	tx.Wake() // more may be due
}

// recorded tells the parts of an event. Those that record more come last.
func (e *Engine) recorded(tx *db.Tx, r *db.Record, event *timeline.Event, change db.Change) {
	e.counts.add(r.Message, change)
	e.options.Observe(r.Message, event, change)
	e.Messages.waiters.changed(r.ID)
	if change.BecameFinal {
		e.answers.BecameFinal(tx, r)
	}
	e.Retention.DropText(tx, r)
	e.dispatcher.Recorded(tx, r, event)
	e.rematcher.Recorded(tx, r, event)
	switch event.Kind {
	case timeline.KindSent:
		e.receipts.Sent(tx, r, event)
	case timeline.KindInDoubt:
		e.receipts.InDoubt(tx, r, event)
	default:
	}
}
