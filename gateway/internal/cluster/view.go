package cluster

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/report/nodes"
)

// View returns the cluster as this node last saw it.
func (n *Node) View() nodes.View {
	c := n.latest.Load()
	n.mu.Lock()
	v := nodes.View{Self: n.id, Format: c.Format, Trouble: n.trouble, Warnings: n.warnings, Nodes: []nodes.NodeView{}, Journals: []nodes.JournalView{}}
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
	for _, number := range c.journalNumbers() {
		j := c.Journals[number]
		shown := nodes.JournalView{Number: number, Home: j.Home, Host: j.Host, Format: j.format(), Copies: []string{}}
		for _, node := range slices.Sorted(maps.Keys(j.Copies)) {
			if c.alive(node) && j.Copies[node].FirstNeeded != 0 {
				shown.Copies = append(shown.Copies, node)
			}
		}
		v.Journals = append(v.Journals, shown)
	}
	if len(c.Nodes) > 0 && !n.heardLately(c.Nodes[n.id]) {
		v.LoseQuorum()
	}
	return v
}

// silentAfter is how long a node may fail to renew its lease before what it knows of the others counts as out of date.
const silentAfter = 10 * renewEvery

// heardLately takes the node's own entry in the cluster state. A retired one has none.
func (n *Node) heardLately(own *member) bool {
	if own == nil {
		return true
	}
	renewed := time.Duration(n.leaseEnd.Load()) - own.Lease
	return n.Leased() && time.Since(n.started)-renewed < silentAfter
}

func (c *clusterState) describe(node string) nodes.NodeView {
	m := c.Nodes[node]
	v := nodes.NodeView{ID: node, State: nodes.Joining, Since: m.Since, Version: m.Version, ReadsFormat: m.readsFormat(), Journal: c.homeOf(node), Binds: []string{}}
	switch home := c.Journals[v.Journal]; {
	case m.Retiring:
		v.State = nodes.Retiring
	case m.Session == "":
		v.State = nodes.Down
	case home != nil && home.Host == node && home.Opened:
		v.State = nodes.Up
	}
	for _, carrier := range slices.Sorted(maps.Keys(c.Binds)) {
		for number, s := range c.Binds[carrier] {
			if s.Holder == node {
				v.Binds = append(v.Binds, fmt.Sprintf("%s/%d", carrier, number+1))
			}
		}
	}
	for i, table := range []string{"accounts", "carriers", "routes"} {
		if m.Session != "" && c.differs(node, func(d config.Digests) string { return [...]string{d.Accounts, d.Carriers, d.Routes}[i] }) {
			v.Differs = append(v.Differs, table)
		}
	}
	return v
}

// differs reports whether at least as many live nodes agree on another digest as on this node's.
func (c *clusterState) differs(node string, digest func(config.Digests) string) bool {
	votes := make(map[string]int)
	own := digest(c.Nodes[node].Digests)
	for _, m := range c.Nodes {
		if m.Session != "" {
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
