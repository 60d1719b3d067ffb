package engine

import (
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/report/traffic"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Traffic returns the counts of the last hours.
func (e *Engine) Traffic() *traffic.Series { return &e.traffic }

// chart counts an event that has just been applied, and keeps the last trouble of each link.
func (e *Engine) chart(r *db.Record, event *timeline.Event, was traffic.Standing) {
	if r.Events == was.Events {
		return // the book refused it
	}
	e.traffic.Observe(r.Message, event, was)
	if event.Kind == timeline.KindDeferred || event.Kind == timeline.KindFailed || event.Kind == timeline.KindInDoubt {
		if a := &r.Attempts[event.Attempt]; e.carriers[a.Carrier] != nil {
			e.carriers[a.Carrier].troubles[a.Bind] = Trouble{event.At, event.Reason}
		}
	}
}
