package monitor

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/smsgw/smsgw/gateway/internal/core/dispatch"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/pool"
	"github.com/smsgw/smsgw/gateway/internal/storage/integrity"
)

// A journalStatus is the status of one journal and of the node that hosts it.
type journalStatus struct {
	Status
	Node string `json:"node"`
	// Use is what the journal has on each bind of each carrier, whichever node holds that.
	Use map[string]map[int]dispatch.LinkStatus `json:"use"`
}

func (rt *Routes) journalStatus(ctx context.Context, _ *struct{}) (journalStatus, error) {
	now := rt.Engine.Status()
	s := journalStatus{Status: rt.describe(now), Node: rt.Peers.Self(), Use: make(map[string]map[int]dispatch.LinkStatus)}
	for _, c := range now.Carriers {
		s.Use[c.Name] = c.Links
	}
	rt.countWaiting(ctx, s.Carriers)
	return s, nil
}

// mergeStatus adds up what each journal has, and once what each node has. The first is the node that answers.
func mergeStatus(g peer.Gathered[journalStatus]) Status {
	all := Status{Accepting: g.Answers[0].Accepting, DiskFree: g.Answers[0].DiskFree, Partial: peer.Partial{Incomplete: peer.NotAnswering(g.Unreachable...)}}
	carrierAt := make(map[string]int)
	accountAt := make(map[string]int)
	for _, s := range g.Answers {
		newNode := !slices.ContainsFunc(all.Nodes, func(n NodeStatus) bool { return n.ID == s.Node })
		if newNode {
			all.Nodes = append(all.Nodes, NodeStatus{ID: s.Node, Accepting: s.Accepting, DiskFree: s.DiskFree})
			for _, problem := range s.SettingsProblems {
				all.SettingsProblems = append(all.SettingsProblems, "on node "+s.Node+": "+problem)
			}
		}
		all.Damage = integrity.Merge(all.Damage, s.Damage)
		for _, c := range s.Carriers {
			sum := entry(&all.Carriers, carrierAt, c.Name, CarrierStatus{Name: c.Name, Health: c.Health, Binds: []Link{}})
			sum.Health = worseHealth(sum.Health, c.Health)
			sum.Hold = cmp.Or(sum.Hold, c.Hold)
			sum.HeldBy = cmp.Or(sum.HeldBy, c.HeldBy)
			sum.HeldSince = cmp.Or(sum.HeldSince, c.HeldSince)
			sum.Since = cmp.Or(sum.Since, c.Since)
			sum.Waiting += c.Waiting
			sum.WaitingMore = sum.WaitingMore || c.WaitingMore
			sum.PassedOver = route.MergePassedOver(sum.PassedOver, c.PassedOver)
			if newNode {
				sum.Binds = append(sum.Binds, c.Binds...)
			}
		}
		for _, account := range s.Accounts {
			sum := entry(&all.Accounts, accountAt, account.Name, AccountStatus{Name: account.Name, Removed: true})
			sum.Removed = sum.Removed && account.Removed
			sum.Backlog += account.Backlog
			sum.Hold = cmp.Or(sum.Hold, account.Hold)
			if newNode {
				sum.Binds += account.Binds
			}
		}
	}
	for i := range all.Carriers {
		mergeLinks(&all.Carriers[i], g.Answers)
	}
	slices.SortFunc(all.Nodes, func(x, y NodeStatus) int { return cmp.Compare(x.ID, y.ID) })
	return all
}

// entry returns the list's item of that name, after adding fresh if there is none. at has each name's index.
func entry[Item any](list *[]Item, at map[string]int, name string, fresh Item) *Item {
	if _, ok := at[name]; !ok {
		at[name] = len(*list)
		*list = append(*list, fresh)
	}
	return &(*list)[at[name]]
}

// worseHealth takes a carrier for down only if no journal can reach it.
func worseHealth(x, y string) string {
	order := []string{"down", "ready", "busy", "slowed", "failing"}
	if slices.Index(order, y) > slices.Index(order, x) {
		return y
	}
	return x
}

// mergeLinks lays every journal's use over a carrier's binds, and adds those that nobody holds.
func mergeLinks(c *CarrierStatus, journals []journalStatus) {
	for bind := range journals[0].Use[c.Name] {
		if !slices.ContainsFunc(c.Binds, func(l Link) bool { return l.Number == bind+1 }) {
			unheld := pool.BindState{Number: bind + 1, LastError: "no node that answers holds it"}
			c.Binds = append(c.Binds, Link{BindState: unheld, Limit: dispatch.LimitDown})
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
			l.InFlight += use.InFlight
			if l.Limit == dispatch.LimitIdle && use.Limit != dispatch.LimitDown {
				l.Limit = cmp.Or(use.Limit, l.Limit)
			}
			if use.Trouble.At.UTC().After(l.LastRefusalAt) {
				l.LastRefusal = use.Trouble.Reason
				l.LastRefusalAt = use.Trouble.At.UTC()
			}
		}
		// What is past the window waits at the node that holds the bind.
		l.InFlight = min(l.InFlight, l.Window)
		if l.InFlight == l.Window && l.Limit == dispatch.LimitIdle {
			l.Limit = dispatch.LimitWindow
		}
		c.InFlight += l.InFlight
	}
}

// ListsAccount reports whether the status of any journal that answers has an account.
func ListsAccount(ctx context.Context, peers *peer.Client, name string) bool {
	ask := peer.CurrentCall(ctx).At(statusPath)
	ask.Method = http.MethodGet
	g, err := peer.Gather[journalStatus](ctx, peers, peers.Journals(), ask)
	return err == nil && slices.ContainsFunc(g.Answers, func(s journalStatus) bool {
		return slices.ContainsFunc(s.Accounts, func(a AccountStatus) bool { return a.Name == name })
	})
}
