package route

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
)

// Rule is a route, and how its traffic has been shared so far. Choose and Took are called only in transactions.
type Rule struct {
	*settings.Route
	Key string

	position int
	shares   []share // by tier; made at the first choice
	clock    float64
}

// A share advances by the inverse of its weight with each message, and the one furthest behind is next.
type share struct {
	settings.Target
	used float64
}

// Label returns what the rule is called: its name, or else its position. The rule without carriers has none.
func (r *Rule) Label() string {
	switch {
	case r.Name != "" || len(r.Carriers) == 0:
		return r.Name
	case r.Implicit:
		return "default"
	default:
		return strconv.Itoa(r.position + 1)
	}
}

func (r *Rule) makeShares() {
	for _, target := range r.Carriers {
		r.shares = append(r.shares, share{Target: target})
	}
	slices.SortStableFunc(r.shares, func(a, b share) int { return cmp.Compare(a.Tier, b.Tier) })
}

// Health is how a carrier stands, from best to worst.
type Health byte

// The kinds of health.
const (
	Ready   Health = iota
	Busy           // working, but its window is full or its rate is used up
	Slowed         // throttling us, or slow to answer
	Failing        // bound, but refusing everything
	Down
)

func (h Health) String() string { return [...]string{"ready", "busy", "slowed", "failing", "down"}[h] }

func (h Health) takesTurn(hurry bool) bool { return h == Ready || (h == Busy && !hurry) }

// Choose returns the carrier whose turn it is, or "" if the message must wait.
// It takes from the first tier that has a working carrier, leaving out those to
// avoid unless no other remains. A busy carrier keeps its turn, so that weights
// hold in a burst; with hurry, any carrier of the tier that is ready will do.
func (r *Rule) Choose(health func(carrier string) Health, avoid string, hurry bool) string {
	if !r.HasOther(avoid, "") {
		avoid = ""
	}
	i, _ := r.next(avoid, hurry, func(i int) Health { return health(r.shares[i].Name) })
	if i < 0 {
		return ""
	}
	return r.shares[i].Name
}

// next returns the index of the share whose turn it is, or -1, and whether any carrier is working.
func (r *Rule) next(avoid string, hurry bool, health func(share int) Health) (next int, working bool) {
	if r.shares == nil {
		r.makeShares()
	}
	next = -1
	tier, failing := 0, -1
	for i := range r.shares {
		s := &r.shares[i]
		if working && s.Tier != tier {
			break
		}
		if timeline.Avoids(avoid, s.Name) {
			continue
		}
		h := health(i)
		if h == Failing && failing < 0 {
			failing = i
		}
		if h < Failing {
			tier, working = s.Tier, true
		}
		if h.takesTurn(hurry) && (next < 0 || s.used < r.shares[next].used) {
			next = i
		}
	}
	if !working {
		return failing, false // better than nothing, and the only way to see it recover
	}
	return next, true
}

// Took notes that a message went to a carrier.
func (r *Rule) Took(carrier string) {
	for i := range r.shares {
		if s := &r.shares[i]; s.Name == carrier {
			// One that was away does not get to catch up.
			r.clock = max(r.clock, s.used)
			s.used = r.clock + 1/float64(s.Weight)
		}
	}
}

// HasOther reports whether the rule has a carrier beside those to avoid and the current one.
func (r *Rule) HasOther(avoid, current string) bool {
	return slices.ContainsFunc(r.Carriers, func(s settings.Target) bool { return s.Name != current && !timeline.Avoids(avoid, s.Name) })
}

// FailsOver reports whether an outcome is one after which the next carrier is tried. status is zero for a receipt.
func (r *Rule) FailsOver(status uint32, state timeline.State, code string) bool {
	return slices.ContainsFunc(r.FailoverOn, func(t settings.Trigger) bool {
		switch {
		case t.Status != 0:
			return uint32(t.Status) == status
		case t.State != 0:
			return t.State == state
		default:
			return status == 0 && code != "" && timeline.CarrierKey(t.Error) == timeline.CarrierKey(code)
		}
	})
}

// Rewrite returns the sender and the recipient that the carrier gets, or "" for one that is unchanged.
func (r *Rule) Rewrite(to string) (newFrom, newTo string) {
	if rest, ok := strings.CutPrefix(to, r.StripPrefix); ok && rest != "" && r.AddPrefix+rest != to {
		newTo = r.AddPrefix + rest
	}
	return r.Sender, newTo
}
