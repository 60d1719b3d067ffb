package engine

import (
	"cmp"
	"math"
	"time"

	"golang.org/x/time/rate"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
)

const (
	// failingAfter is how many refusals in a row make a carrier count as failing.
	failingAfter = 10
	// probeEvery is how often a failing carrier is given one message, to see if it has recovered.
	probeEvery = 3 * time.Second
	// slowAfter is how long a full window may go without an answer before other carriers take its share.
	slowAfter = time.Second
)

type carrier struct {
	*config.Carrier
	links []*Link
	rate  *rate.Limiter // nil for no limit

	strikes  int // refusals since the last success
	probeAt  time.Time
	lastGood time.Time       // when it was last seen working
	troubles map[int]Trouble // by bind

	spent  int               // parts sent under its rate since the last report
	served map[string]uint64 // by account: the virtual time up to which it has had its share
	clock  uint64

	matcher correlate.Matcher
	parked  map[string][]timeline.ID // receipts that may have overtaken their response, by carrier key
}

// with returns c, or a new carrier if it is nil, with a configuration.
func (c *carrier) with(settings *config.Carrier) *carrier {
	if c == nil {
		c = &carrier{served: make(map[string]uint64), parked: make(map[string][]timeline.ID), troubles: make(map[int]Trouble), lastGood: time.Now()}
	}
	c.Carrier, c.matcher.Carrier, c.matcher.Dialect = settings, settings.Name, &settings.Receipts.Dialect
	// A burst of one would lose a little of the rate each time the clock wakes late.
	c.rate = limiter(c.rate, settings.Rate, cmp.Or(settings.Burst, max(2, int(math.Ceil(settings.Rate/20)))))
	return c
}

// link returns the link that the next part should take, and how it stands. The
// given bind is insisted on while it is up; with -1 the emptiest is taken, and one
// of this node's before another's. If a node is named, only its binds count.
func (c *carrier) link(t *turn, bind int, node string) (best *Link, health route.Health) {
	health = route.Down
	for _, l := range c.links {
		if node != "" && (l.remote == nil || l.remote.Node() != node) {
			continue
		}
		h := l.health(t)
		if l.bind == bind && h != route.Down {
			best, health = l, h
			break
		}
		if h == route.Ready && node == "" && l.far() && l.remote.Busy() && c.hasNear() {
			h = route.Busy // its own node needs it, and the detour would only cost time
		}
		if h < health || (h == health && best != nil && l.before(best)) {
			best, health = l, h
		}
	}
	if health == route.Ready && c.rate != nil {
		if lack := 1 - c.rate.TokensAt(t.clock); lack > 0 {
			t.wakeAt(t.clock.Add(time.Duration(lack / c.Rate * float64(time.Second))))
			return best, route.Busy
		}
	}
	return best, health
}

func (c *carrier) failing() bool { return c.strikes >= failingAfter }

func (c *carrier) strike(n int, clock time.Time) {
	c.strikes, c.probeAt = c.strikes+n, clock.Add(probeEvery)
}

// health is how the carrier stands for routing. c may be nil.
func (c *carrier) health(t *turn, node string) route.Health {
	if c == nil {
		return route.Down
	}
	_, h := c.link(t, -1, node)
	if c.failing() && h != route.Down && (h != route.Ready || t.clock.Before(c.probeAt)) {
		return route.Failing
	}
	return h
}
