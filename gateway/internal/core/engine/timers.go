package engine

import (
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// fireTimers acts on messages whose time has come. Each case changes the message, and so its timer.
func (e *Engine) fireTimers(t *turn, lane *db.Lane) {
	for range batchOfChores {
		switch r := lane.Peek(t.now); {
		case r == nil || e.book.Full():
			return
		case r.State == timeline.Awaiting:
			e.conclude(r, t.clock)
		case r.JoinBy != 0 && r.JoinBy <= t.now:
			e.record(r, t.now, &timeline.Event{Kind: timeline.KindIncomplete, Reason: "not all parts came"})
			if r.Direction == timeline.Inbound {
				e.routeInbound(r, t.now)
			}
		case e.sought(r):
			lane.Skip()
		case r.State == timeline.Parked:
			e.unpark(r, t.clock, timerDue)
		case r.State == timeline.Scheduled:
			e.record(r, t.now, &timeline.Event{Kind: timeline.KindReleased})
		case r.State == timeline.Queued:
			e.expire(r, t.now)
		case r.Current().Reroute:
			e.record(r, t.now, &timeline.Event{Kind: timeline.KindRerouted, Reason: "no final receipt came within the route's failover_after"})
		default:
			e.record(r, t.now, &timeline.Event{Kind: timeline.KindClosed, State: timeline.Unknown, Reason: "no final receipt came in time"})
		}
	}
}

func (e *Engine) expire(r *db.Record, now timeline.Time) {
	e.record(r, now, &timeline.Event{Kind: timeline.KindClosed, State: timeline.Expired, Reason: "its validity ended before a carrier took it"})
}
