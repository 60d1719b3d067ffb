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

// maxNodes is how many can share one clusterState before their renewals get in each other's way.
const maxNodes = 15

var errEvicted = errors.New("the other nodes have ended its lease")

// A localStatus is what one node knows when it rewrites the cluster state.
type localStatus struct {
	now        time.Time
	identity   identity
	member     member
	joined     bool // under member.Session
	leastNodes int  // that a cluster has
	leaving    bool // it has stopped everything

	expired, away, removed []string // other nodes: past their lease, past replace_after, and out of NATS
	copies                 map[uint16]copyStatus
	bindOpen               func(carrier string, number int) bool // whether it has that bind's socket
}

// copyStatus is how a node's own copy of a journal stands.
type copyStatus struct {
	copyState
	known         bool // whether it has looked at its store yet
	hosting       bool
	streamExists  bool // the stream exists
	opened        bool
	format        int
	sharedApplied uint64
	exported      time.Time
}

// assignRoles makes one node's changes. It has no clock and no I/O. A node takes away only what a silent one
// holds, or what it has itself let go of; so no two ever hold the same under a lease.
func (c *clusterState) assignRoles(local *localStatus) error {
	for _, node := range local.expired {
		c.evict(node, local.now)
	}
	for _, node := range local.away {
		c.Nodes[node].Away = true
	}
	for _, node := range local.removed {
		if m := c.Nodes[node]; m != nil && m.Retiring && c.holdsNothing(node) {
			delete(c.Nodes, node)
		}
	}
	if err := c.renewLease(local); err != nil {
		return err
	}
	for _, number := range c.journalNumbers() {
		c.recordCopy(local, number)
	}
	if local.leaving {
		c.evict(local.identity.ID, local.now)
	}
	c.raiseFormat(local.leastNodes)
	for _, number := range c.journalNumbers() {
		c.assignHost(local, number)
	}
	c.assignBinds(local)
	return nil
}

func refuse(format string, a ...any) error {
	return &config.Error{Faults: []string{fmt.Sprintf(format, a...)}}
}

// renewLease renews the node's lease, or gives it one.
func (c *clusterState) renewLease(local *localStatus) error {
	id := local.identity.ID
	old, next := c.Nodes[id], local.member
	switch {
	case local.identity.Cluster != "" && local.identity.Cluster != c.ID:
		return refuse("this data folder belongs to another cluster of the same name; to join this one, empty it")
	case old == nil && local.identity.Cluster != "":
		return ErrRetired
	case old != nil && old.Session == next.Session:
		next.Since, next.Retiring, next.Renewals = old.Since, old.Retiring, old.Renewals
		*old = next
		return nil
	case local.joined:
		return errEvicted
	case old == nil && len(c.Nodes) >= maxNodes:
		return refuse("a cluster has at most %d nodes; retire one first", maxNodes)
	case old != nil && old.Folder != next.Folder && local.identity.Cluster != "":
		return refuse("another data folder has taken the place of node %s; to join again, empty this one", id)
	case old != nil && old.Folder != next.Folder && old.Session != "":
		return fmt.Errorf("another process runs as node %s; if it has died, its lease ends within %v", id, old.Lease)
	case old != nil:
		c.evict(id, local.now) // the folder's lock shows that this run is the only one
		next.Retiring, next.Renewals = old.Retiring, old.Renewals
		for _, j := range c.Journals {
			if old.Folder != next.Folder {
				delete(j.Copies, id)
			}
		}
	}
	next.Since, c.Nodes[id] = local.now, &next
	return c.assignHomeJournal(local, old != nil && old.Folder == next.Folder)
}

// assignHomeJournal gives a node its journal: the one that it brings, one that a retired node left, or a new one.
func (c *clusterState) assignHomeJournal(local *localStatus, known bool) error {
	id, imported := local.identity.ID, local.identity.imported
	if home := c.Journals[c.homeOf(id)]; c.Nodes[id].Retiring || (home != nil && (known || imported.journal == 0)) {
		if home != nil && home.Begin != 0 && imported.journal != 0 {
			home.Begin = imported.begin // it ran on its own again before it knew that it had joined
			return c.admitFormat(imported.format)
		}
		return nil
	} else if imported.journal != 0 && (home != nil || c.Journals[imported.journal] != nil) {
		return refuse("this data folder has messages of journal %d, but the cluster has that journal or this node already, so their ids would clash; "+
			"only one appliance can bring its data: run this one without [cluster], or empty its folder", imported.journal)
	} else if imported.journal != 0 {
		c.Journals[imported.journal] = &journalState{Home: id, Begin: imported.begin, Imported: true, Copies: make(map[string]*copyState)}
		return c.admitFormat(imported.format)
	}
	for _, number := range c.journalNumbers() {
		if j := c.Journals[number]; j.Home == "" {
			j.Home = id
			return nil
		}
	}
	for number := uint16(2); number <= timeline.MaxJournal; number++ { // 1 is left for an appliance that joins later
		if c.Journals[number] == nil {
			c.Journals[number] = &journalState{Home: id, Begin: 1, Copies: make(map[string]*copyState)}
			break
		}
	}
	return nil
}

// recordCopy writes down how the node's copy of a journal stands, and takes on one that is due.
func (c *clusterState) recordCopy(local *localStatus, number uint16) {
	id, j, own := local.identity.ID, c.Journals[number], local.copies[number]
	if j.Copies[id] == nil && slices.Contains(c.copyHolders(number), id) {
		j.Copies[id] = new(copyState)
	} else if j.Copies[id] != nil && own.known {
		*j.Copies[id] = own.copyState
	}
	if own.streamExists {
		j.Begin = 0
	}
	if j.Host == id && own.opened {
		j.Opened = true
		j.SharedApplied = max(j.SharedApplied, own.sharedApplied)
		j.Exported = own.exported
		if own.format > j.format() {
			j.Format = own.format
		}
	}
}

// assignHost gives a journal a host, and lets go of the copies that are no longer needed.
func (c *clusterState) assignHost(local *localStatus, number uint16) {
	j := c.Journals[number]
	if home := c.Nodes[j.Home]; home == nil || home.Retiring {
		j.Home = ""
	}
	if j.Host == "" || (j.Host == local.identity.ID && !local.copies[number].hosting) {
		j.Host = c.nextHost(number)
	}
	due := c.copyHolders(number)
	if len(due) > 0 && !slices.ContainsFunc(due, func(node string) bool { return j.Copies[node] == nil || !j.Copies[node].Current }) {
		maps.DeleteFunc(j.Copies, func(node string, _ *copyState) bool { return node != j.Host && !slices.Contains(due, node) })
	}
}

// retire marks a node, unless the rest could not do without it.
func (c *clusterState) retire(node string, least int) error {
	if c.Nodes[node] == nil {
		return nodes.ErrUnknown
	}
	left := 0
	for other, m := range c.Nodes {
		if other != node && m.Session != "" && !m.Retiring {
			left++
		}
	}
	if left < least {
		return &nodes.RefusedError{Reason: fmt.Sprintf("%d live nodes would be left, and the cluster needs %d; add a node first", left, least)}
	}
	for _, number := range c.journalNumbers() {
		if c.nextHost(number) == "" {
			return &nodes.RefusedError{Reason: fmt.Sprintf("no live node has the store of journal %d; bring one of its nodes back first", number)}
		}
	}
	c.Nodes[node].Retiring = true
	return nil
}
