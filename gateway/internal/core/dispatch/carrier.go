package dispatch

import (
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/ratelimit"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
)

const (
	// failingAfter is how many refusals in a row make a carrier count as failing.
	failingAfter = 10
	// timeoutWeight is how many of those an unanswered part counts for.
	timeoutWeight = 4
	// probeEvery is how often a failing carrier is given one message, to see if it has recovered.
	probeEvery = 3 * time.Second

	anyBind = -1
)

type carrier struct {
	*settings.Carrier
	links  []*attached
	rate   ratelimit.Limiter
	shares shares

	failures int       // since the last success
	failedAt time.Time // when the first of those was
	probeAt  time.Time
	lastGood time.Time       // when it was last seen working
	troubles map[int]Trouble // by bind
	readyAt  time.Time       // when a link that was asked for in this tick has room again; zero if none waits for a time
}

// link returns the link that the next part should take, and how it stands. The given
// bind is insisted on while it is up. If a node is named, only its binds count.
func (c *carrier) link(clock time.Time, bind int, node string) (best *attached, health route.Health) {
	health = route.Down
	for _, l := range c.links {
		if node != "" && l.node != node {
			continue
		}
		h := l.health(clock)
		if l.bind == bind && h != route.Down {
			best, health = l, h
			break
		}
		if h == route.Ready && node == "" && l.far && l.Location().Busy && c.hasNear() {
			h = route.Busy // its own node needs it, and the detour would only cost time
		}
		if h < health || (h == health && best != nil && l.before(best)) {
			best, health = l, h
		}
	}
	if health == route.Ready {
		if delay := c.rate.Delay(1, clock); delay > 0 {
			c.retryAt(clock.Add(delay))
			return best, route.Busy
		}
	}
	return best, health
}

func (c *carrier) retryAt(at time.Time) {
	if c.readyAt.IsZero() || at.Before(c.readyAt) {
		c.readyAt = at
	}
}

func (c *carrier) hasNear() bool {
	return slices.ContainsFunc(c.links, func(l *attached) bool { return !l.down && !l.far })
}

// isFinal reports whether an error code is one after which no other carrier is tried. c may be nil.
func (c *carrier) isFinal(code string) bool {
	return c != nil && slices.ContainsFunc(c.FinalErrors, func(final string) bool { return timeline.CarrierKey(final) == timeline.CarrierKey(code) })
}

func (c *carrier) failing() bool { return c.failures >= failingAfter }

func (c *carrier) failed(weight int, clock time.Time) {
	if c.failures == 0 {
		c.failedAt = clock
	}
	c.failures += weight
	c.probeAt = clock.Add(probeEvery)
}

func (c *carrier) succeeded(clock time.Time) {
	c.failures = 0
	c.lastGood = clock
}

// noteSending makes a message to a failing carrier its one probe for a while.
func (c *carrier) noteSending(clock time.Time) {
	if c.failing() {
		c.probeAt = clock.Add(probeEvery)
	}
}

// health is how the carrier stands for routing. c may be nil.
func (c *carrier) health(clock time.Time, node string) route.Health {
	if c == nil {
		return route.Down
	}
	_, h := c.link(clock, anyBind, node)
	if c.failing() && h != route.Down && (h != route.Ready || clock.Before(c.probeAt)) {
		return route.Failing
	}
	return h
}
