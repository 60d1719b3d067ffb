package cluster

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// rotateBindAfter is how long a node keeps a carrier's only bind while messages name both it and another.
const rotateBindAfter = 30 * time.Second

// A bindSlot is the right to hold one of a carrier's binds. Its holder gives it up only once the socket is closed.
type bindSlot struct {
	Holder  string    `json:"holder,omitempty"`
	Since   time.Time `json:"since,omitzero"`
	Leaving bool      `json:"leaving,omitempty"`
	To      string    `json:"to,omitempty"`
}

func (s *bindSlot) free() { s.Holder, s.Leaving = "", false }

// holdsBind reports whether a node should have the socket of a bind.
func (c *clusterState) holdsBind(node, carrier string, number int) bool {
	slots := c.Binds[carrier]
	return number < len(slots) && slots[number].Holder == node && !slots[number].Leaving
}

// bindCount counts a node's binds to the carriers that are named, or to all.
func (c *clusterState) bindCount(node string, carriers ...string) (n int) {
	if carriers == nil {
		carriers = slices.Collect(maps.Keys(c.Binds))
	}
	for _, carrier := range carriers {
		for _, s := range c.Binds[carrier] {
			if s.Holder == node {
				n++
			}
		}
	}
	return n
}

func (c *clusterState) mayHoldBind(node, carrier string, number int) bool {
	return c.alive(node) && !c.Nodes[node].Retiring && number < c.Nodes[node].Carriers[carrier]
}

func (c *clusterState) isTargeted(node, carrier string) bool {
	return slices.Contains(c.Nodes[node].Targeted, carrier)
}

// lacksTargetedBind reports whether messages name a node that has no bind for them.
func (c *clusterState) lacksTargetedBind(node, carrier string) bool {
	return c.isTargeted(node, carrier) && c.bindCount(node, carrier) == 0
}

// bestHolder returns the node with the best right to a bind, or "".
func (c *clusterState) bestHolder(carrier string, number int) string {
	nodes := slices.DeleteFunc(slices.Sorted(maps.Keys(c.Nodes)), func(node string) bool { return !c.mayHoldBind(node, carrier, number) })
	if i := slices.IndexFunc(nodes, func(node string) bool { return c.lacksTargetedBind(node, carrier) }); i >= 0 {
		// They take turns in order of name.
		next := slices.IndexFunc(nodes, func(node string) bool {
			return c.lacksTargetedBind(node, carrier) && node > c.Binds[carrier][number].Holder
		})
		return nodes[max(i, next)]
	} else if len(nodes) == 0 {
		return ""
	}
	return slices.MinFunc(nodes, func(a, b string) int {
		return cmp.Or(cmp.Compare(c.bindCount(a, carrier), c.bindCount(b, carrier)), cmp.Compare(c.bindCount(a), c.bindCount(b)))
	})
}

// shouldMove reports whether a bind should pass from its holder to another node.
func (c *clusterState) shouldMove(s *bindSlot, to, carrier string, now time.Time) bool {
	has := c.bindCount(s.Holder, carrier)
	gets := c.bindCount(to, carrier)
	switch needed := has == 1 && c.isTargeted(s.Holder, carrier); {
	case c.lacksTargetedBind(to, carrier):
		return !needed || now.Sub(s.Since).Abs() > rotateBindAfter
	case needed || (has == 1 && now.Sub(s.Since).Abs() < rotateBindAfter):
		return false
	default:
		return has > gets+1 || (has > gets && c.bindCount(s.Holder) > c.bindCount(to)+1)
	}
}

// assignBinds spreads each carrier's binds over the nodes. It moves one at a time, so that the others keep working.
func (c *clusterState) assignBinds(local *localStatus) {
	for carrier, binds := range local.member.Carriers {
		for len(c.Binds[carrier]) < binds {
			c.Binds[carrier] = append(c.Binds[carrier], new(bindSlot))
		}
	}
	for _, carrier := range slices.Sorted(maps.Keys(c.Binds)) {
		slots := c.Binds[carrier]
		for number, s := range slots {
			if s.Leaving && s.Holder == local.identity.ID && !local.bindOpen(carrier, number) {
				s.free()
			}
			if s.Holder == "" {
				if !c.mayHoldBind(s.To, carrier, number) {
					s.To = c.bestHolder(carrier, number)
				}
				*s = bindSlot{Holder: s.To, Since: local.now}
			} else if !c.mayHoldBind(s.Holder, carrier, number) {
				s.Leaving = true
			}
		}
		for len(slots) > 0 && slots[len(slots)-1].Holder == "" { // no live node is configured with so many
			slots = slots[:len(slots)-1]
		}
		c.Binds[carrier] = slots
		if len(slots) == 0 {
			delete(c.Binds, carrier)
		}
	}
	if !slices.ContainsFunc(slices.Concat(slices.Collect(maps.Values(c.Binds))...), func(s *bindSlot) bool { return s.Leaving }) {
		c.moveBind(local)
	}
}

func (c *clusterState) moveBind(local *localStatus) {
	for _, carrier := range slices.Sorted(maps.Keys(c.Binds)) {
		for number, s := range slices.Backward(c.Binds[carrier]) {
			if s.Holder != local.identity.ID {
				continue
			}
			if to := c.bestHolder(carrier, number); to != "" && to != s.Holder && c.shouldMove(s, to, carrier, local.now) {
				s.Leaving, s.To = true, to
				return
			}
		}
	}
}
