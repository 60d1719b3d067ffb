package route

import (
	"math"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

// HealthUnder returns how a carrier counts while an operator holds it. A paused one keeps its tier in use, and a draining one does not.
func HealthUnder(hold shared.Hold) (h Health, held bool) {
	switch hold {
	case shared.Paused:
		return Slowed, true
	case shared.Draining:
		return Down, true
	default:
		return Ready, false
	}
}

// Awaited returns the carriers that the rule's messages wait for: those of the first
// tier that has a working carrier or, while there is no such tier, all of them.
func (r *Rule) Awaited(health func(carrier string) Health, avoid string) (names []string) {
	if !r.HasOther(avoid, "") {
		avoid = ""
	}
	tier := math.MaxInt
	for _, t := range r.Carriers {
		if t.Tier < tier && !timeline.Avoids(avoid, t.Name) && health(t.Name) < Failing {
			tier = t.Tier
		}
	}
	for _, t := range r.Carriers {
		if (t.Tier == tier || tier == math.MaxInt) && !timeline.Avoids(avoid, t.Name) {
			names = append(names, t.Name)
		}
	}
	return names
}

// Rules returns the rules of the routes, in order.
func (t *Table) Rules() []Rule { return t.rules[:len(t.rules)-1] }
