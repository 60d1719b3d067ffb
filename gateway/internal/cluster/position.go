package cluster

import (
	"time"
)

// A sighting is when a member was first seen as it is now. Only this node's own clock is trusted.
type sighting struct {
	run  string
	beat uint64
	at   time.Time
}

func (t *term) position(c *chart, leaving bool) *position {
	p := &position{
		now: time.Now().UTC().Truncate(time.Second), identity: t.identity, joined: t.joined, leaving: leaving, open: t.binds.Open,
		member: member{Run: t.run, Lease: t.settings.Lease.Duration, Folder: t.identity.Folder, Version: t.Version, Carriers: make(map[string]int)},
		copies: make(map[uint16]standing), removed: t.removals.done(),
	}
	for node, m := range c.Nodes {
		if s := t.seen[node]; s.at.IsZero() || s.run != m.Run || s.beat != m.Beat {
			t.seen[node] = sighting{m.Run, m.Beat, time.Now()}
		} else if m.Run != "" && m.Run != t.run && time.Since(s.at) > m.Lease+m.Lease/16 { // clocks run at slightly different rates
			p.silent = append(p.silent, node)
		} else if m.Run == "" && time.Since(s.at) > t.settings.ReplaceAfter.Duration {
			p.away = append(p.away, node)
		}
	}
	for number, k := range t.keepers {
		p.copies[number] = k.standing()
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	p.member.Digests = t.digests
	for _, carrier := range t.config.Carriers {
		if p.member.Carriers[carrier.Name] = carrier.Binds; time.Since(t.wanted[carrier.Name]) < time.Second {
			p.member.Wanted = append(p.member.Wanted, carrier.Name)
		}
	}
	return p
}
