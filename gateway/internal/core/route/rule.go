package route

import (
	"slices"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/smpp"
)

// Rule is a route, and how its traffic has been shared so far.
type Rule struct {
	config.Route
	Key string

	position int
	shares   []share // by tier
	clock    float64
}

// A share advances by the inverse of its weight with each message, and the one furthest behind is next.
type share struct {
	config.Target
	used float64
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

func (r *Rule) admits(account string) bool {
	return len(r.Accounts) == 0 || slices.Contains(r.Accounts, account)
}

// Choose returns the carrier whose turn it is, or "" if the message must wait.
// It takes from the first tier that has a working carrier, leaving out those to
// avoid unless no other remains. A busy carrier keeps its turn, so that weights
// hold in a burst; with hurry, any carrier of the tier that is ready will do.
func (r *Rule) Choose(health func(carrier string) Health, avoid string, hurry bool) string {
	if !r.HasOther(avoid, "") {
		avoid = ""
	}
	var next *share
	tier, working, failing := 0, false, ""
	for i := range r.shares {
		s := &r.shares[i]
		if working && s.Tier != tier {
			break
		}
		if timeline.Avoids(avoid, s.Name) {
			continue
		}
		h := health(s.Name)
		if h == Failing && failing == "" {
			failing = s.Name
		}
		if h < Failing {
			tier, working = s.Tier, true
		}
		if (h == Ready || (h == Busy && !hurry)) && (next == nil || s.used < next.used) {
			next = s
		}
	}
	switch {
	case next != nil:
		return next.Name
	case working:
		return ""
	default:
		return failing // better than nothing, and the only way to see it recover
	}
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
	return slices.ContainsFunc(r.shares, func(s share) bool { return s.Name != current && !timeline.Avoids(avoid, s.Name) })
}

// FailsOver reports whether an outcome is one after which the next carrier is tried.
func (r *Rule) FailsOver(status smpp.Status, state timeline.State, code string) bool {
	return slices.ContainsFunc(r.FailoverOn, func(t config.Trigger) bool {
		switch {
		case t.Status != 0:
			return smpp.Status(t.Status) == status
		case t.State != 0:
			return t.State == state
		default:
			return status == smpp.StatusOK && code != "" && timeline.CarrierKey(t.Error) == timeline.CarrierKey(code)
		}
	})
}

// Rewrite returns the sender and the recipient that the carrier gets, or "" for one that is unchanged.
func (r *Rule) Rewrite(to string) (newFrom, newTo string) {
	if rest, ok := strings.CutPrefix(to, r.StripPrefix.Digits); ok && rest != "" && r.AddPrefix+rest != to {
		newTo = r.AddPrefix + rest
	}
	return r.Sender, newTo
}
