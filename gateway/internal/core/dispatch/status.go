package dispatch

import (
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// CarrierStatus is one carrier at one moment.
type CarrierStatus struct {
	Name   string
	Health route.Health
	Held
	Binds    int // that can transmit
	InFlight int
	Links    map[int]LinkStatus // by the bind's number, from zero

	FailingSince time.Time
	PassedOver   []route.PassedOver
}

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

// Status returns how the carriers stand, in the order of the settings.
func (cs *Carriers) Status(tx *db.Tx) (all []CarrierStatus) {
	for _, c := range cs.all {
		s := c.status(tx.Clock(), cs.Holds.Describe(shared.Carrier(c.Name)))
		s.PassedOver = cs.Deliveries.PassedOver(c.Name, tx.Clock())
		all = append(all, s)
	}
	return all
}

func (c *carrier) status(clock time.Time, held Held) CarrierStatus {
	s := CarrierStatus{Name: c.Name, Health: c.shownHealth(clock), Held: held, Links: make(map[int]LinkStatus)}
	if s.Health == route.Failing {
		s.FailingSince = c.failedAt
	}
	for bind := range c.Binds {
		s.Links[bind] = LinkStatus{Limit: LimitDown, Window: c.Window, Trouble: c.troubles[bind]}
	}
	for _, l := range c.links {
		s.InFlight += len(l.flights)
		if !l.down {
			s.Binds++
			s.Links[l.bind] = LinkStatus{Limit: l.limit(clock, held.Hold), InFlight: len(l.flights), Window: l.room(), Trouble: c.troubles[l.bind]}
		}
	}
	return s
}

// shownHealth calls a carrier failing also at the moment when it may be given a probe. c may be nil.
func (c *carrier) shownHealth(clock time.Time) route.Health {
	h := c.health(clock, "")
	if h != route.Down && c.failing() {
		return route.Failing
	}
	return h
}

func (l *attached) limit(clock time.Time, hold shared.Hold) Limit {
	c := l.carrier
	switch {
	case hold != shared.NoHold:
		return LimitPaused
	case c.failing():
		return LimitFailing
	case clock.Before(l.pausedUntil), l.room() < c.Window && len(l.flights) >= l.room():
		return LimitThrottling
	case len(l.flights) >= c.Window:
		return LimitWindow
	case c.rate.Delay(1, clock) > 0:
		return LimitRate
	default:
		return LimitIdle
	}
}
