package cluster

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
)

// Errors of a request to another node.
var (
	ErrUnknown = errors.New("the cluster has no such node or journal")
	ErrAway    = errors.New("it cannot be reached at present")
)

// RefusedError is a change to the cluster that would not be safe.
type RefusedError struct{ Reason string }

func (e *RefusedError) Error() string { return e.Reason }

// View is the cluster as one node last saw it.
type View struct {
	Self     string        `json:"self" doc:"The node that answers."`
	Trouble  string        `json:"trouble,omitempty" doc:"Why it takes no messages at present."`
	Warnings []string      `json:"warnings,omitempty" doc:"What could not be verified of the NATS servers."`
	Nodes    []NodeView    `json:"nodes" nullable:"false"`
	Journals []JournalView `json:"journals" nullable:"false"`
}

// NodeState is how a node stands.
type NodeState string

// The states of a node.
const (
	Up       NodeState = "up"
	Joining  NodeState = "joining" // it is alive, and does not host its journal yet
	Retiring NodeState = "retiring"
	Down     NodeState = "down"
)

// NodeView is one node.
type NodeView struct {
	ID      string    `json:"id"`
	State   NodeState `json:"state" enum:"up,joining,retiring,down"`
	Since   time.Time `json:"since" doc:"When it last joined, or was found to be down."`
	Version string    `json:"version"`
	Journal uint16    `json:"journal" doc:"The one that takes its submits."`
	Binds   []string  `json:"binds" nullable:"false" doc:"The carrier binds that it is to hold, as name/number."`
	Differs []string  `json:"differs,omitempty" doc:"Which of accounts, carriers and routes are not as on most other nodes."`
}

// JournalView is one journal.
type JournalView struct {
	Number uint16   `json:"number"`
	Home   string   `json:"home,omitempty" doc:"The node whose submits it takes. That of a retired node has none."`
	Host   string   `json:"host,omitempty" doc:"The node that writes it now."`
	Copies []string `json:"copies" nullable:"false" doc:"The live nodes that have its store."`
}

// View returns the cluster as this node last saw it.
func (n *Node) View() View {
	c := n.latest.Load()
	n.mu.Lock()
	v := View{Self: n.id, Trouble: n.trouble, Warnings: n.warnings, Nodes: []NodeView{}, Journals: []JournalView{}}
	n.mu.Unlock()
	switch own := c.Nodes[n.id]; {
	case n.Home() != nil:
		v.Trouble = ""
	case n.Leased() && own != nil && own.Retiring:
		v.Trouble = "this node is being retired"
	case n.Leased():
		v.Trouble = "this node has joined the cluster, and is getting its journal"
	}
	for _, node := range slices.Sorted(maps.Keys(c.Nodes)) {
		v.Nodes = append(v.Nodes, c.describe(node))
	}
	for _, number := range c.numbers() {
		j := c.Journals[number]
		shown := JournalView{Number: number, Home: j.Home, Host: j.Host, Copies: []string{}}
		for _, node := range slices.Sorted(maps.Keys(j.Keepers)) {
			if c.alive(node) && j.Keepers[node].Mark != 0 {
				shown.Copies = append(shown.Copies, node)
			}
		}
		v.Journals = append(v.Journals, shown)
	}
	return v
}

func (c *chart) describe(node string) NodeView {
	m := c.Nodes[node]
	v := NodeView{ID: node, State: Joining, Since: m.Since, Version: m.Version, Journal: c.homeOf(node), Binds: []string{}}
	switch home := c.Journals[v.Journal]; {
	case m.Retiring:
		v.State = Retiring
	case m.Run == "":
		v.State = Down
	case home != nil && home.Host == node && home.Settled:
		v.State = Up
	}
	for _, carrier := range slices.Sorted(maps.Keys(c.Binds)) {
		for number, s := range c.Binds[carrier] {
			if s.Holder == node {
				v.Binds = append(v.Binds, fmt.Sprintf("%s/%d", carrier, number+1))
			}
		}
	}
	for i, table := range []string{"accounts", "carriers", "routes"} {
		if m.Run != "" && c.differs(node, func(d config.Digests) string { return [...]string{d.Accounts, d.Carriers, d.Routes}[i] }) {
			v.Differs = append(v.Differs, table)
		}
	}
	return v
}

// differs reports whether at least as many live nodes agree on another digest as on this node's.
func (c *chart) differs(node string, digest func(config.Digests) string) bool {
	votes, own := make(map[string]int), digest(c.Nodes[node].Digests)
	for _, m := range c.Nodes {
		if m.Run != "" {
			votes[digest(m.Digests)]++
		}
	}
	for other, n := range votes {
		if other != own && n >= votes[own] {
			return true
		}
	}
	return false
}
