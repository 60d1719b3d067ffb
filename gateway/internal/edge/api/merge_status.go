package api

import (
	"cmp"
	"slices"

	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/smppout"
)

// A standing is the status of one journal and of the node that hosts it.
type standing struct {
	Status
	Node string `json:"node"`
	// Use is what the journal has on each bind of each carrier, whichever node holds that.
	Use map[string]map[int]engine.LinkStatus `json:"use"`
}

func (a *API) standing() standing {
	now := a.Engine.Status()
	s := standing{a.show(now), a.self(), make(map[string]map[int]engine.LinkStatus)}
	for _, c := range now.Carriers {
		s.Use[c.Name] = c.Links
	}
	return s
}

// mergeStatus adds up what each journal has, and once what each node has. The first is the node that answers.
func mergeStatus(g gathered[standing]) Status {
	all := Status{Accepting: g.answers[0].Accepting, DiskFree: g.answers[0].DiskFree, Partial: Partial{silence(g.away...)}}
	for _, s := range g.answers {
		newNode := !slices.ContainsFunc(all.Nodes, func(n NodeStatus) bool { return n.ID == s.Node })
		if newNode {
			all.Nodes = append(all.Nodes, NodeStatus{s.Node, s.Accepting, s.DiskFree})
		}
		for _, c := range s.Carriers {
			sum := entry(&all.Carriers, CarrierStatus{Name: c.Name, Health: c.Health, Binds: []Link{}}, func(c CarrierStatus) string { return c.Name })
			if sum.Health, sum.Hold = worse(sum.Health, c.Health), cmp.Or(sum.Hold, c.Hold); newNode {
				sum.Binds = append(sum.Binds, c.Binds...)
			}
		}
		for _, account := range s.Accounts {
			sum := entry(&all.Accounts, AccountStatus{Name: account.Name}, func(a AccountStatus) string { return a.Name })
			if sum.Backlog, sum.Hold = sum.Backlog+account.Backlog, cmp.Or(sum.Hold, account.Hold); newNode {
				sum.Binds += account.Binds
			}
		}
	}
	for i := range all.Carriers {
		mergeLinks(&all.Carriers[i], g.answers)
	}
	slices.SortFunc(all.Nodes, func(x, y NodeStatus) int { return cmp.Compare(x.ID, y.ID) })
	return all
}

// entry returns the list's item of the same name as fresh, which is added if there is none.
func entry[Item any](list *[]Item, fresh Item, name func(Item) string) *Item {
	i := slices.IndexFunc(*list, func(item Item) bool { return name(item) == name(fresh) })
	if i < 0 {
		i, *list = len(*list), append(*list, fresh)
	}
	return &(*list)[i]
}

// worse takes a carrier for down only if no journal can reach it.
func worse(x, y string) string {
	order := []string{"down", "ready", "busy", "slowed", "failing"}
	if slices.Index(order, y) > slices.Index(order, x) {
		return y
	}
	return x
}

// mergeLinks lays every journal's use over a carrier's binds, and adds those that nobody holds.
func mergeLinks(c *CarrierStatus, journals []standing) {
	for bind := range journals[0].Use[c.Name] {
		if !slices.ContainsFunc(c.Binds, func(l Link) bool { return l.Number == bind+1 }) {
			unheld := smppout.BindState{Number: bind + 1, LastError: "no node that answers holds it"}
			c.Binds = append(c.Binds, Link{BindState: unheld, Limit: engine.LimitDown})
		}
	}
	slices.SortStableFunc(c.Binds, func(x, y Link) int { return cmp.Compare(x.Number, y.Number) })
	for i := range c.Binds {
		l := &c.Binds[i]
		if l.Window == 0 { // a receiver
			continue
		}
		l.InFlight = 0
		for _, j := range journals {
			use := j.Use[c.Name][l.Number-1]
			if l.InFlight += use.InFlight; l.Limit == engine.LimitIdle && use.Limit != engine.LimitDown {
				l.Limit = cmp.Or(use.Limit, l.Limit)
			}
			if use.Trouble.At.UTC().After(l.LastRefusalAt) {
				l.LastRefusal, l.LastRefusalAt = use.Trouble.Reason, use.Trouble.At.UTC()
			}
		}
		// What is past the window waits at the node that holds the bind.
		if l.InFlight = min(l.InFlight, l.Window); l.InFlight == l.Window && l.Limit == engine.LimitIdle {
			l.Limit = engine.LimitWindow
		}
		c.InFlight += l.InFlight
	}
}
