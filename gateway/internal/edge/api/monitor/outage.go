package monitor

import (
	"context"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/index"
)

// maxCounted bounds the queued messages that one status reads, in each journal.
const maxCounted = 20_000

// Works reports whether the carrier is neither down nor failing.
func (c CarrierStatus) Works() bool {
	return c.Health != route.Down.String() && c.Health != route.Failing.String()
}

// Sends reports whether it works, and no operator holds it.
func (c CarrierStatus) Sends() bool { return c.Works() && c.Hold == "" }

// countWaiting counts this journal's messages that wait for the carriers which send nothing.
func (rt *Routes) countWaiting(ctx context.Context, carriers []CarrierStatus) {
	stopped := make(map[string]*CarrierStatus)
	for i, c := range carriers {
		if !c.Sends() {
			stopped[c.Name] = &carriers[i]
		}
	}
	if len(stopped) == 0 {
		return
	}
	counted := 0
	for m, err := range rt.Search.Local.All(ctx, index.Query{State: timeline.Queued}) {
		counted++
		if err != nil || counted > maxCounted { // a damaged store must not keep the status, which reports it, from being given
			for _, c := range stopped {
				c.WaitingMore = true
			}
			return
		}
		for _, name := range rt.Engine.Awaited(m) {
			if c := stopped[name]; c != nil {
				c.Waiting++
			}
		}
	}
}

// explainOutage takes the time and the cause from the binds.
func (c *CarrierStatus) explainOutage() {
	var latest time.Time
	for _, l := range c.Binds {
		switch {
		case c.Works():
		case c.Health == route.Failing.String() && l.LastRefusalAt.After(latest):
			latest = l.LastRefusalAt
			c.Reason = l.LastRefusal
		case c.Health == route.Down.String() && !l.Bound && !l.Since.Before(latest): // it is down since its last bind ended
			latest = l.Since
			c.Since = l.Since.UTC()
			c.Reason = l.LastError
		}
	}
}
