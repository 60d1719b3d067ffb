package cluster

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/report/nodes"
)

// maxNodes is how many can share one chart before their renewals get in each other's way.
const maxNodes = 15

var errEvicted = errors.New("the other nodes have ended its lease")

// A position is what one node knows when it rewrites the chart.
type position struct {
	now      time.Time
	identity identity
	member   member
	joined   bool // under member.Run
	leaving  bool // it has stopped everything

	silent, away, removed []string // other nodes: past their lease, past replace_after, and out of NATS
	copies                map[uint16]standing
	open                  func(carrier string, number int) bool // whether it has that bind's socket
}

// standing is how a node's own copy of a journal stands.
type standing struct {
	kept
	known    bool // whether it has looked at its store yet
	hosting  bool
	begun    bool // the stream exists
	settled  bool
	decreed  uint64
	exported time.Time
}

// steer makes one node's changes. It has no clock and no I/O. A node takes away only what a silent one
// holds, or what it has itself let go of; so no two ever hold the same under a lease.
func (c *chart) steer(p *position) error {
	for _, node := range p.silent {
		c.evict(node, p.now)
	}
	for _, node := range p.away {
		c.Nodes[node].Away = true
	}
	for _, node := range p.removed {
		if m := c.Nodes[node]; m != nil && m.Retiring && c.idle(node) {
			delete(c.Nodes, node)
		}
	}
	if err := c.enter(p); err != nil {
		return err
	}
	for _, number := range c.numbers() {
		c.report(p, number)
	}
	if p.leaving {
		c.evict(p.identity.ID, p.now)
	}
	for _, number := range c.numbers() {
		c.place(p, number)
	}
	c.shareBinds(p)
	return nil
}

func refuse(format string, a ...any) error {
	return &config.Error{Faults: []string{fmt.Sprintf(format, a...)}}
}

// enter renews the node's lease, or gives it one.
func (c *chart) enter(p *position) error {
	id := p.identity.ID
	old, next := c.Nodes[id], p.member
	switch {
	case p.identity.Cluster != "" && p.identity.Cluster != c.ID:
		return refuse("this data folder belongs to another cluster of the same name; to join this one, empty it")
	case old == nil && p.identity.Cluster != "":
		return ErrRetired
	case old != nil && old.Run == next.Run:
		next.Since, next.Retiring, next.Beat = old.Since, old.Retiring, old.Beat
		*old = next
		return nil
	case p.joined:
		return errEvicted
	case old == nil && len(c.Nodes) >= maxNodes:
		return refuse("a cluster has at most %d nodes; retire one first", maxNodes)
	case old != nil && old.Folder != next.Folder && p.identity.Cluster != "":
		return refuse("another data folder has taken the place of node %s; to join again, empty this one", id)
	case old != nil && old.Folder != next.Folder && old.Run != "":
		return fmt.Errorf("another process runs as node %s; if it has died, its lease ends within %v", id, old.Lease)
	case old != nil:
		c.evict(id, p.now) // the folder's lock shows that this run is the only one
		next.Retiring, next.Beat = old.Retiring, old.Beat
		for _, j := range c.Journals {
			if old.Folder != next.Folder {
				delete(j.Keepers, id)
			}
		}
	}
	next.Since, c.Nodes[id] = p.now, &next
	return c.settle(p, old != nil && old.Folder == next.Folder)
}

// settle gives a node its journal: the one that it brings, one that a retired node left, or a new one.
func (c *chart) settle(p *position, known bool) error {
	id, brings := p.identity.ID, p.identity.brings
	if home := c.Journals[c.homeOf(id)]; c.Nodes[id].Retiring || (home != nil && (known || brings.journal == 0)) {
		if home != nil && home.Begin != 0 && brings.journal != 0 {
			home.Begin = brings.begin // it ran on its own again before it knew that it had joined
		}
		return nil
	} else if brings.journal != 0 && (home != nil || c.Journals[brings.journal] != nil) {
		return refuse("this data folder has messages of journal %d, but the cluster has that journal or this node already, so their ids would clash; "+
			"only one appliance can bring its data: run this one without [cluster], or empty its folder", brings.journal)
	} else if brings.journal != 0 {
		c.Journals[brings.journal] = &entry{Home: id, Begin: brings.begin, Brought: true, Keepers: make(map[string]*kept)}
		return nil
	}
	for _, number := range c.numbers() {
		if j := c.Journals[number]; j.Home == "" {
			j.Home = id
			return nil
		}
	}
	for number := uint16(2); number <= timeline.MaxJournal; number++ { // 1 is left for an appliance that joins later
		if c.Journals[number] == nil {
			c.Journals[number] = &entry{Home: id, Begin: 1, Keepers: make(map[string]*kept)}
			break
		}
	}
	return nil
}

// report writes down how the node's copy of a journal stands, and takes on one that is due.
func (c *chart) report(p *position, number uint16) {
	id, j, own := p.identity.ID, c.Journals[number], p.copies[number]
	if j.Keepers[id] == nil && slices.Contains(c.due(number), id) {
		j.Keepers[id] = new(kept)
	} else if j.Keepers[id] != nil && own.known {
		*j.Keepers[id] = own.kept
	}
	if own.begun {
		j.Begin = 0
	}
	if j.Host == id && own.settled {
		j.Settled, j.Decreed, j.Exported = true, max(j.Decreed, own.decreed), own.exported
	}
}

// place gives a journal a host, and lets go of the copies that are no longer needed.
func (c *chart) place(p *position, number uint16) {
	j := c.Journals[number]
	if home := c.Nodes[j.Home]; home == nil || home.Retiring {
		j.Home = ""
	}
	if j.Host == "" || (j.Host == p.identity.ID && !p.copies[number].hosting) {
		j.Host = c.heir(number)
	}
	due := c.due(number)
	if len(due) > 0 && !slices.ContainsFunc(due, func(node string) bool { return j.Keepers[node] == nil || !j.Keepers[node].Current }) {
		maps.DeleteFunc(j.Keepers, func(node string, _ *kept) bool { return node != j.Host && !slices.Contains(due, node) })
	}
}

// retire marks a node, unless the rest could not do without it.
func (c *chart) retire(node string, least int) error {
	if c.Nodes[node] == nil {
		return nodes.ErrUnknown
	}
	left := 0
	for other, m := range c.Nodes {
		if other != node && m.Run != "" && !m.Retiring {
			left++
		}
	}
	if left < least {
		return &nodes.RefusedError{Reason: fmt.Sprintf("%d live nodes would be left, and the cluster needs %d; add a node first", left, least)}
	}
	for _, number := range c.numbers() {
		if c.heir(number) == "" {
			return &nodes.RefusedError{Reason: fmt.Sprintf("no live node has the store of journal %d; bring one of its nodes back first", number)}
		}
	}
	c.Nodes[node].Retiring = true
	return nil
}
