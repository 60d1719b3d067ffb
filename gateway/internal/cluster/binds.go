package cluster

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// turnFor is how long a node keeps a carrier's only bind while messages name both it and another.
const turnFor = 30 * time.Second

// A slot is the right to hold one of a carrier's binds. Its holder gives it up only once the socket is closed.
type slot struct {
	Holder  string    `json:"holder,omitempty"`
	Since   time.Time `json:"since,omitzero"`
	Leaving bool      `json:"leaving,omitempty"`
	To      string    `json:"to,omitempty"`
}

func (s *slot) free() { s.Holder, s.Leaving = "", false }

// holds reports whether a node should have the socket of a bind.
func (c *chart) holds(node, carrier string, number int) bool {
	slots := c.Binds[carrier]
	return number < len(slots) && slots[number].Holder == node && !slots[number].Leaving
}

// held counts a node's binds to the carriers that are named, or to all.
func (c *chart) held(node string, carriers ...string) (n int) {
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

func (c *chart) mayHold(node, carrier string, number int) bool {
	return c.alive(node) && !c.Nodes[node].Retiring && number < c.Nodes[node].Carriers[carrier]
}

func (c *chart) wanted(node, carrier string) bool {
	return slices.Contains(c.Nodes[node].Wanted, carrier)
}

// starved reports whether messages name a node that has no bind for them.
func (c *chart) starved(node, carrier string) bool {
	return c.wanted(node, carrier) && c.held(node, carrier) == 0
}

// taker returns the node with the best right to a bind, or "".
func (c *chart) taker(carrier string, number int) string {
	nodes := slices.DeleteFunc(slices.Sorted(maps.Keys(c.Nodes)), func(node string) bool { return !c.mayHold(node, carrier, number) })
	if i := slices.IndexFunc(nodes, func(node string) bool { return c.starved(node, carrier) }); i >= 0 {
		// They take turns in order of name.
		next := slices.IndexFunc(nodes, func(node string) bool { return c.starved(node, carrier) && node > c.Binds[carrier][number].Holder })
		return nodes[max(i, next)]
	} else if len(nodes) == 0 {
		return ""
	}
	return slices.MinFunc(nodes, func(a, b string) int {
		return cmp.Or(cmp.Compare(c.held(a, carrier), c.held(b, carrier)), cmp.Compare(c.held(a), c.held(b)))
	})
}

// yields reports whether a bind should pass from its holder to another node.
func (c *chart) yields(s *slot, to, carrier string, now time.Time) bool {
	has, gets := c.held(s.Holder, carrier), c.held(to, carrier)
	switch needed := has == 1 && c.wanted(s.Holder, carrier); {
	case c.starved(to, carrier):
		return !needed || now.Sub(s.Since).Abs() > turnFor
	case needed || (has == 1 && now.Sub(s.Since).Abs() < turnFor):
		return false
	default:
		return has > gets+1 || (has > gets && c.held(s.Holder) > c.held(to)+1)
	}
}

// shareBinds spreads each carrier's binds over the nodes. It moves one at a time, so that the others keep working.
func (c *chart) shareBinds(p *position) {
	for carrier, binds := range p.member.Carriers {
		for len(c.Binds[carrier]) < binds {
			c.Binds[carrier] = append(c.Binds[carrier], new(slot))
		}
	}
	for _, carrier := range slices.Sorted(maps.Keys(c.Binds)) {
		slots := c.Binds[carrier]
		for number, s := range slots {
			if s.Leaving && s.Holder == p.identity.ID && !p.open(carrier, number) {
				s.free()
			}
			if s.Holder == "" {
				if !c.mayHold(s.To, carrier, number) {
					s.To = c.taker(carrier, number)
				}
				*s = slot{Holder: s.To, Since: p.now}
			} else if !c.mayHold(s.Holder, carrier, number) {
				s.Leaving = true
			}
		}
		for len(slots) > 0 && slots[len(slots)-1].Holder == "" { // no live node is configured with so many
			slots = slots[:len(slots)-1]
		}
		if c.Binds[carrier] = slots; len(slots) == 0 {
			delete(c.Binds, carrier)
		}
	}
	if !slices.ContainsFunc(slices.Concat(slices.Collect(maps.Values(c.Binds))...), func(s *slot) bool { return s.Leaving }) {
		c.moveBind(p)
	}
}

func (c *chart) moveBind(p *position) {
	for _, carrier := range slices.Sorted(maps.Keys(c.Binds)) {
		for number, s := range slices.Backward(c.Binds[carrier]) {
			if s.Holder != p.identity.ID {
				continue
			}
			if to := c.taker(carrier, number); to != "" && to != s.Holder && c.yields(s, to, carrier, p.now) {
				s.Leaving, s.To = true, to
				return
			}
		}
	}
}
