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
	Name     string
	Health   route.Health
	Hold     shared.Hold
	Binds    int // that can transmit
	InFlight int
	Links    map[int]LinkStatus // by the bind's number, from zero

	PassedOver []route.PassedOver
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
		s := c.status(tx.Clock(), cs.Holds.On(shared.Carrier(c.Name)))
		s.PassedOver = cs.Deliveries.PassedOver(c.Name, tx.Clock())
		all = append(all, s)
	}
	return all
}

func (c *carrier) status(clock time.Time, hold shared.Hold) CarrierStatus {
	s := CarrierStatus{Name: c.Name, Health: c.health(clock, ""), Hold: hold, Links: make(map[int]LinkStatus)}
	if c.failing() && s.Health != route.Down {
		s.Health = route.Failing
	}
	for bind := range c.Binds {
		s.Links[bind] = LinkStatus{Limit: LimitDown, Window: c.Window, Trouble: c.troubles[bind]}
	}
	for _, l := range c.links {
		s.InFlight += len(l.flights)
		if !l.down {
			s.Binds++
			s.Links[l.bind] = LinkStatus{Limit: l.limit(clock, hold), InFlight: len(l.flights), Window: l.room(), Trouble: c.troubles[l.bind]}
		}
	}
	return s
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
