package cluster

import (
	"maps"
	"slices"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
)

// A clusterState says who does what. It is one value in a key-value bucket, and each node rewrites it by
// compare-and-swap to renew its lease. So a renewal and an eviction cannot both succeed.
//
// A node drops the fields that it does not know, so a new field must stay empty until its format is in force.
type clusterState struct {
	Format   int                      `json:"format"` // in force
	ID       string                   `json:"id"`     // tells this cluster from a later one of the same name
	Nodes    map[string]*member       `json:"nodes"`
	Journals map[uint16]*journalState `json:"journals"`
	Binds    map[string][]*bindSlot   `json:"binds"` // by carrier
}

type member struct {
	Session  string        `json:"run,omitempty"` // names the lease that it holds; empty while it is down
	Renewals uint64        `json:"beat"`
	Lease    time.Duration `json:"lease"`
	Since    time.Time     `json:"since"`
	Away     bool          `json:"away,omitempty"` // down for so long that its copies are made again
	Retiring bool          `json:"retiring,omitempty"`

	Folder   string         `json:"folder"` // tells its data folder from one that has replaced it
	Version  string         `json:"version"`
	Digests  config.Digests `json:"digests"`
	Carriers map[string]int `json:"carriers"`         // how many binds each is configured with
	Targeted []string       `json:"wanted,omitempty"` // the carriers for which messages name it
}

// A journalState is one journal.
type journalState struct {
	Home   string                `json:"home,omitempty"`
	Host   string                `json:"host,omitempty"`
	Copies map[string]*copyState `json:"keepers"`

	Begin    uint64 `json:"begin,omitempty"`   // its first sequence, until its stream is known to exist
	Imported bool   `json:"brought,omitempty"` // its store held messages before the stream began
	Opened   bool   `json:"settled,omitempty"` // it has been hosted, and has published the opt-outs and pauses that it imported

	Format        int       `json:"format,omitempty"`  // empty for the first
	SharedApplied uint64    `json:"decreed,omitempty"` // the last message of the shared stream that it has stored
	Exported      time.Time `json:"exported,omitzero"` // what was stored before this is in Elasticsearch
}

// copyState is one node's copy of a journal's store. The journal is trimmed only behind every copy.
type copyState struct {
	FirstNeeded uint64 `json:"mark"`              // the first frame that it needs; zero while it has no store
	Current     bool   `json:"current,omitempty"` // it follows closely
}

func (c *clusterState) alive(node string) bool {
	return c.Nodes[node] != nil && c.Nodes[node].Session != ""
}

func (c *clusterState) journalNumbers() []uint16 { return slices.Sorted(maps.Keys(c.Journals)) }

// homeOf returns zero for a node without a journal.
func (c *clusterState) homeOf(node string) uint16 {
	for number, j := range c.Journals {
		if j.Home == node {
			return number
		}
	}
	return 0
}

// copyHolders returns the two nodes that should keep a journal: its home, and the next in order of name.
func (c *clusterState) copyHolders(number uint16) []string {
	ring := slices.DeleteFunc(slices.Sorted(maps.Keys(c.Nodes)), func(node string) bool { return c.Nodes[node].Away || c.Nodes[node].Retiring })
	if len(ring) < 2 {
		return ring
	}
	first := int(number)
	if home := c.Journals[number].Home; home != "" {
		first, _ = slices.BinarySearch(ring, home)
	}
	return []string{ring[first%len(ring)], ring[(first+1)%len(ring)]}
}

// nextHost returns the node that should host a journal, or "" if no live one has its store.
// A journal is handed over only to a node that is current, but taken over by any.
func (c *clusterState) nextHost(number uint16) string {
	j := c.Journals[number]
	able := slices.DeleteFunc(slices.Concat(c.copyHolders(number), []string{j.Host}, slices.Sorted(maps.Keys(j.Copies))), func(node string) bool {
		return !c.alive(node) || j.Copies[node] == nil || j.Copies[node].FirstNeeded == 0 ||
			(!j.Opened && node != j.Home && c.alive(j.Home)) // a new journal has nothing to be taken over for
	})
	if i := slices.IndexFunc(able, func(node string) bool { return node == j.Host || j.Copies[node].Current }); i >= 0 {
		return able[i]
	} else if len(able) > 0 {
		return able[0]
	}
	return ""
}

// firstNeededFrame returns the first frame that any copy needs.
func (j *journalState) firstNeededFrame() uint64 {
	needed := ^uint64(0)
	for _, held := range j.Copies {
		needed = min(needed, held.FirstNeeded)
	}
	return needed
}

// evict ends a node's lease, and frees all that it held under it. Its copies stay.
func (c *clusterState) evict(node string, now time.Time) {
	m := c.Nodes[node]
	m.Session, m.Since, m.Targeted = "", now, nil
	for _, j := range c.Journals {
		if j.Host == node {
			j.Host = ""
		}
		if held := j.Copies[node]; held != nil {
			held.Current = false
		}
	}
	for _, slots := range c.Binds {
		for _, s := range slots {
			if s.Holder == node {
				s.free()
			}
		}
	}
}

// holdsNothing reports whether nothing depends on a node.
func (c *clusterState) holdsNothing(node string) bool {
	for _, j := range c.Journals {
		if j.Copies[node] != nil || j.Host == node {
			return false
		}
	}
	return c.bindCount(node) == 0
}
