package dispatch

import (
	"slices"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// slowAfter is how long a full window may go without an answer before other carriers take its share.
const slowAfter = time.Second

// attached is a link that a carrier has, and the parts that are on it.
type attached struct {
	link.Link
	carrier *carrier
	bind    int
	node    string
	far     bool
	flights []*flight
	down    bool

	// A throttled link pauses, halves its window, and earns it back one slot for each window of answers.
	window      float64
	pauses      int
	pausedAt    time.Time
	pausedUntil time.Time
	answeredAt  time.Time
}

// A flight is a part that awaits its answer.
type flight struct {
	link          *attached
	slot          int
	message       db.Pin
	attempt, part int
	from, to      string
	left          time.Time
}

func (l *attached) addFlight(f *flight) {
	if len(l.flights) == 0 {
		l.answeredAt = f.left
	}
	f.link, f.slot = l, len(l.flights)
	l.flights = append(l.flights, f)
}

// endFlight frees a slot, and notes what the result says of the link and its carrier.
func (l *attached) endFlight(f *flight, result link.Result, clock time.Time) {
	last := len(l.flights) - 1
	l.flights[f.slot] = l.flights[last]
	l.flights[f.slot].slot = f.slot
	l.flights[last] = nil
	l.flights = l.flights[:last]

	switch {
	case result.LinkLost:
		l.down = true
	case result.Outcome == link.Accepted:
		l.answeredAt = clock
		l.pauses = 0
		l.window = min(l.window+1/l.window, float64(l.carrier.Window))
		l.carrier.succeeded(clock)
	case result.Outcome == link.Refused:
		l.answeredAt = clock
		l.refused(f, result, clock)
	case result.Outcome == link.InDoubt:
		l.carrier.failed(timeoutWeight, clock)
	}
	l.forgetIfDown()
}

func (l *attached) refused(f *flight, result link.Result, clock time.Time) {
	if result.About == link.AboutMessage {
		return
	}
	l.pauseUntil(clock.Add(result.RetryAfter))
	if result.About == link.AboutAccount { // there is no need to be told ten times
		l.carrier.failed(max(failingAfter-l.carrier.failures, 0), clock)
	}
	if result.About == link.AboutRate || (result.Temporary && l.carrier.failing()) {
		if !f.left.After(l.pausedAt) {
			return // it left before the last pause began, so it is old news
		}
		l.pause(clock)
	}
	l.carrier.failed(1, clock)
}

func (l *attached) pause(clock time.Time) {
	l.pausedAt = clock
	l.pauseUntil(clock.Add(sleep.Backoff(200*time.Millisecond, l.pauses, 2*time.Second)))
	l.pauses++
	l.window = max(1, min(l.window, float64(len(l.flights)+1))/2)
}

func (l *attached) pauseUntil(end time.Time) {
	if end.After(l.pausedUntil) {
		l.pausedUntil = end
	}
}

// forgetIfDown takes a link that is down from its carrier, once its last flight has ended.
func (l *attached) forgetIfDown() {
	if l.down && len(l.flights) == 0 {
		l.carrier.links = slices.DeleteFunc(l.carrier.links, func(other *attached) bool { return other == l })
	}
}

// room returns how many parts the link may have in flight at present.
func (l *attached) room() int { return min(int(l.window), l.carrier.Window) }

func (l *attached) health(clock time.Time) route.Health {
	switch {
	case l.down:
		return route.Down
	case clock.Before(l.pausedUntil):
		l.carrier.retryAt(l.pausedUntil)
		return route.Slowed
	case len(l.flights) < l.room():
		return route.Ready
	case clock.Sub(l.answeredAt) > slowAfter:
		return route.Slowed
	default:
		return route.Busy
	}
}

// before orders links that stand equally well: one of this node's first, and then the emptiest.
func (l *attached) before(other *attached) bool {
	if l.far != other.far {
		return other.far
	}
	return len(l.flights) < len(other.flights)
}
