package engine

import (
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// Limit is what keeps a link from sending more.
type Limit string

// The limits. The first that holds is given.
const (
	LimitDown       Limit = "down"
	LimitReceiver   Limit = "receiver" // it is not meant to send
	LimitPaused     Limit = "paused"
	LimitFailing    Limit = "failing"
	LimitThrottling Limit = "throttling"
	LimitWindow     Limit = "window"
	LimitRate       Limit = "rate"
	LimitIdle       Limit = "idle" // it has room, so there is nothing to send
)

// LinkStatus is one link at one moment.
type LinkStatus struct {
	Limit            Limit
	InFlight, Window int
	Trouble          Trouble
}

// Trouble is the last time that a part did not get through.
type Trouble struct {
	At     timeline.Time
	Reason string
}

func (c *carrier) linkStatus(clock time.Time, hold Hold) map[int]LinkStatus {
	links := make(map[int]LinkStatus)
	for bind := range c.Binds {
		links[bind] = LinkStatus{Limit: LimitDown, Window: c.Window, Trouble: c.troubles[bind]}
	}
	for _, l := range c.links {
		if !l.down {
			links[l.bind] = LinkStatus{l.limit(clock, hold), len(l.flights), min(int(l.window), c.Window), c.troubles[l.bind]}
		}
	}
	return links
}

func (l *Link) limit(clock time.Time, hold Hold) Limit {
	c := l.carrier
	switch {
	case hold != NoHold:
		return LimitPaused
	case c.failing():
		return LimitFailing
	case clock.Before(l.pausedUntil), int(l.window) < c.Window && len(l.flights) >= int(l.window):
		return LimitThrottling
	case len(l.flights) >= c.Window:
		return LimitWindow
	case c.rate != nil && c.rate.TokensAt(clock) < 1:
		return LimitRate
	default:
		return LimitIdle
	}
}
