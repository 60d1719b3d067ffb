package db

import "time"

const (
	// A submit waits at most gatherFor, and only until its frame has gatherEnough of them.
	gatherFor    = 3 * time.Millisecond
	gatherEnough = 4
	// The gateway is busy once busyAfter submits have each come within busyGap of the one before.
	busyAfter = 16
	busyGap   = 10 * time.Millisecond
	// After vainWaits in a row that brought no further submit, none waits for restFor.
	vainWaits = 8
	restFor   = time.Second
)

// gathering lets submits that come steadily, but one at a time, share their syncs. At a
// thousand a second each would otherwise have its own, which is most of what a message costs.
//
// An idle gateway never waits. Nor does one whose applications wait for each answer before they
// send again, since nothing more can come meanwhile; that is found out by trying now and then.
type gathering struct {
	last   time.Time // when the last submit came
	streak int       // how many have come without a pause

	// Of the open frame.
	first time.Time
	count int
	waits bool

	vain      int
	restUntil time.Time
}

func (g *gathering) busy(now time.Time) bool {
	return g.streak >= busyAfter && now.Sub(g.last) < busyGap
}

// arrive takes a submit, and returns by when its frame must be written.
func (g *gathering) arrive(now time.Time) time.Time {
	if g.count == 0 {
		g.first = now
		g.waits = g.busy(now) && now.After(g.restUntil)
	}
	if now.Sub(g.last) >= busyGap {
		g.streak = 0
	}
	g.last = now
	g.streak++
	g.count++
	if !g.waits || g.count >= gatherEnough {
		return now
	}
	return g.first.Add(gatherFor)
}

// sealed judges the wait of the frame that has just been closed. Submits that came together would have shared one anyway.
func (g *gathering) sealed(now time.Time) {
	switch {
	case g.count == 0 || !g.waits:
	case g.count >= gatherEnough || g.last.Sub(g.first) >= gatherFor/3:
		g.vain = 0
	case now.Sub(g.first) >= gatherFor/2:
		g.vain++
	}
	if g.vain == vainWaits {
		g.vain = 0
		g.restUntil = now.Add(restFor)
	}
	g.count = 0
}
