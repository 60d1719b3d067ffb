package pumping

import (
	"maps"
	"slices"
)

// Saved is what a guard has learned, in a form that package gob can write. It has no whole number, only fingerprints and ranges.
// It is stored, so its types may gain fields but never change one.
type Saved struct {
	Account           account
	Countries         map[string]country
	Blocks            []savedBlock
	Current, Previous []fingerprint
	Since             seconds
}

type savedBlock struct {
	Block   block
	History history
}

// Save returns a copy of what the guard has learned. It leaves out the blocks that have had only one handset, which most are.
func (g *Guard) Save() Saved {
	const leastWeight = 1.5
	s := Saved{
		Account: g.account, Countries: maps.Clone(g.countries), Since: g.served.since,
		Current: fingerprints(g.served.current), Previous: fingerprints(g.served.previous),
	}
	for b, h := range g.blocks.all {
		if h.weight() >= leastWeight {
			s.Blocks = append(s.Blocks, savedBlock{Block: b, History: *h})
		}
	}
	return s
}

func fingerprints(set map[fingerprint]struct{}) []fingerprint {
	return slices.AppendSeq(make([]fingerprint, 0, len(set)), maps.Keys(set))
}

// Restore returns the guard that was saved.
func (s *Saved) Restore() *Guard {
	g := &Guard{
		account: s.Account, countries: s.Countries,
		served: served{current: setOf(s.Current), previous: setOf(s.Previous), since: s.Since},
	}
	for _, b := range s.Blocks {
		g.blocks.put(b.Block, &b.History)
	}
	return g
}

func setOf(all []fingerprint) map[fingerprint]struct{} {
	set := make(map[fingerprint]struct{}, len(all))
	for _, f := range all {
		set[f] = struct{}{}
	}
	return set
}
