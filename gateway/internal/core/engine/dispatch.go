package engine

import (
	"cmp"
	"container/heap"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

const (
	// patience is how long a message without priority waits for the carrier whose turn it is, before any of the tier may take it.
	patience = 5 * time.Second
	// loyalty is how long the rest of a half-sent message waits for its carrier, before all of it goes to another.
	loyalty = 30 * time.Second
)

// A contender is a lane with a message that is due. Lanes take turns by priority,
// those that name a node first, and then by how many parts their accounts have had of the carrier
// (start-time fair queuing), so no campaign holds up another account.
type contender struct {
	lane  *db.Lane
	rule  *route.Rule
	share uint64
}

type contenders []*contender

func (cs contenders) Len() int      { return len(cs) }
func (cs contenders) Swap(i, j int) { cs[i], cs[j] = cs[j], cs[i] }
func (cs contenders) Less(i, j int) bool {
	a, b := cs[i], cs[j]
	return cmp.Or(cmp.Compare(b.lane.Priority, a.lane.Priority), cmp.Compare(min(len(b.lane.Node), 1), min(len(a.lane.Node), 1)), cmp.Compare(a.share, b.share),
		cmp.Compare(len(b.lane.Carrier), len(a.lane.Carrier)), // finish a message before starting another
		cmp.Compare(a.lane.Due(), b.lane.Due())) < 0
}

func (cs *contenders) Push(x any) { c, _ := x.(*contender); *cs = append(*cs, c) }
func (cs *contenders) Pop() any   { *cs = (*cs)[:len(*cs)-1]; return nil }

// contend enters a lane for this turn or, if its rule has changed, moves its messages to their new ones.
func (e *Engine) contend(t *turn, lane *db.Lane) {
	if rule := e.routes.ByKey(lane.Route); rule != nil {
		if lane.Node != "" && lane.Peek(t.now) != nil {
			e.want(t, rule, lane.Node)
		}
		e.ready = append(e.ready, &contender{lane: lane, rule: rule})
		return
	}
	for range batchOfChores {
		r := lane.Peek(t.now)
		if r == nil {
			return
		}
		rule := e.routes.Match(r.Account, r.From.Key(), r.To.Key())
		reason := "the rules have changed, and route " + rule.Name + " takes it"
		if len(rule.Carriers) == 0 {
			reason = "the rules have changed and none takes it; it waits for one until it expires"
		}
		e.record(r, t.now, &timeline.Event{Kind: timeline.KindRouted, Name: rule.Key, Reason: reason})
	}
}

// dispatchAll sends parts until every lane is empty or blocked.
func (e *Engine) dispatchAll(t *turn) {
	e.flood.turn(len(e.arrivals), t.clock)
	heap.Init(&e.ready)
	for len(e.ready) > 0 {
		if e.book.Full() || e.flood.holdsBack(t.clock) {
			for _, left := range e.ready {
				e.accounts[left.lane.Account].blocked(t.clock)
			}
			t.wakeAt(t.clock.Add(time.Millisecond))
			return
		}
		next := e.ready[0]
		link := e.choose(t, next)
		a := e.accounts[next.lane.Account]
		if link == nil {
			a.blocked(t.clock)
			heap.Pop(&e.ready)
			continue
		}
		c := link.carrier
		if share := max(c.served[next.lane.Account], c.clock); share > next.share {
			next.share = share
			if heap.Fix(&e.ready, 0); e.ready[0] != next {
				continue
			}
		}
		r := next.lane.Peek(t.now)
		if r == nil {
			heap.Pop(&e.ready)
			continue
		}
		c.clock = max(c.served[r.Account], c.clock)
		sent := e.send(t, r, next.rule, link)
		c.served[r.Account] = c.clock + uint64(sent)
		a.sent(sent, t.clock)
		e.flood.sent(sent)
		if r.Entry(timeline.Send).Lane != next.lane.Lane {
			next.lane.Skip()
		}
	}
}

// choose returns the link for a lane's first message, or nil if it must wait.
func (e *Engine) choose(t *turn, next *contender) *Link {
	lane, avoid := next.lane, next.lane.Avoid
	c, bind := e.carriers[lane.Carrier], lane.Bind
	if lane.Carrier == "" || (c.health(t, lane.Node) >= route.Failing && (c == nil || t.clock.Sub(c.lastGood) > loyalty)) {
		health := func(name string) route.Health { return e.heldHealth(t, name, lane.Node) }
		hurry := lane.Priority > 0 || t.now > lane.Due().Add(patience)
		if name := next.rule.Choose(health, avoid, hurry); name != lane.Carrier || name == "" {
			c, bind = e.carriers[name], -1
		}
	}
	if c == nil || e.holds[Subject{true, c.Name}] == Paused {
		return nil
	}
	if link, health := c.link(t, bind, lane.Node); health == route.Ready {
		return link
	}
	return nil
}
