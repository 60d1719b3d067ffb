package dispatch

import (
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// OnTimer acts on an outbound message whose time has come. Each case changes the message, and so its timer.
func OnTimer(tx *db.Tx, r *db.Record) {
	switch {
	case r.JoinBy != 0 && r.JoinBy <= tx.Now():
		tx.Record(r, timeline.Event{Kind: timeline.KindIncomplete, Reason: "not all parts came"})
	case r.State == timeline.Scheduled:
		tx.Record(r, timeline.Event{Kind: timeline.KindReleased})
	case r.State == timeline.Queued:
		expire(tx, r)
	case r.Current().Reroute:
		tx.Record(r, timeline.Event{Kind: timeline.KindRerouted, Reason: "no final receipt came within the route's failover_after"})
	default:
		tx.Record(r, timeline.Event{Kind: timeline.KindClosed, State: timeline.Unknown, Reason: "no final receipt came in time"})
	}
}

func expire(tx *db.Tx, r *db.Record) {
	tx.Record(r, timeline.Event{Kind: timeline.KindClosed, State: timeline.Expired, Reason: "its validity ended before a carrier took it"})
}
