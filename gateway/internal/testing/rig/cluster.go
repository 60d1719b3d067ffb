package rig

import (
	"fmt"
	"net/http"
	"strconv"
	"testing"
)

const clusterKey = "the key of the rig's cluster"

// Cluster is several gateways with the same accounts and the same carriers.
type Cluster struct {
	T        testing.TB
	Nodes    []*Rig // with the ids a, b, c and so on
	Carrier  *Carrier
	Carriers map[string]*Carrier

	setup   Setup
	routes  []string // where each node's embedded server listens
	network *network
}

// member is what makes a rig a node.
type member struct{ embedded string }

func (m *member) table(node string, s Setup) string {
	table := fmt.Sprintf("[cluster]\nnode = %q\nsecret = %q\n", node, clusterKey)
	if s.NATS != nil {
		return table + s.NATS.Keys() + s.Cluster + "\n"
	}
	return table + m.embedded + s.Cluster + "\n"
}

// StartCluster returns three nodes that are ready, and are bound to their carriers.
func StartCluster(t testing.TB, s Setup) *Cluster {
	t.Helper()
	c := NewCluster(t, s)
	c.Start()
	for _, carrier := range c.Carriers {
		carrier.AwaitBinds(1)
	}
	return c
}

// NewCluster starts the carriers and writes the configurations of three nodes, but starts none.
// Only the first node uses the Setup's DataDir.
func NewCluster(t testing.TB, s Setup) *Cluster {
	t.Helper()
	c := &Cluster{T: t, Carriers: make(map[string]*Carrier), setup: s, routes: []string{OwnAddress(t), OwnAddress(t), OwnAddress(t)}}
	if s.Partitions {
		c.network = newNetwork(t)
	}
	for range c.routes {
		c.Carrier = c.newNode().Carrier
		c.setup.DataDir = ""
	}
	return c
}

// newNode writes the configuration of one more node, whose peers are those before it, but does not start it.
func (c *Cluster) newNode() *Rig {
	c.T.Helper()
	n := len(c.Nodes)
	if n == len(c.routes) {
		c.routes = append(c.routes, OwnAddress(c.T))
	}
	r := &Rig{T: c.T, Node: nodeID(n), Carriers: c.Carriers, SMPP: OwnAddress(c.T), HTTP: OwnAddress(c.T), member: new(member)}
	if n > 0 {
		r.public = c.Nodes[0].HTTP
	}
	var peers []string
	for i, address := range c.routes {
		if c.network != nil && i != n {
			address = c.network.link(r.Node, nodeID(i), address)
		}
		peers = append(peers, address)
	}
	r.member.embedded = fmt.Sprintf("listen = %q\npeers = %s\n", c.routes[n], List(peers))
	if c.network != nil { // the servers pass each other's addresses on, and would go around the proxies
		r.member.embedded += fmt.Sprintf("advertise = %q\n", c.network.deadEnd())
	}
	c.Nodes = append(c.Nodes, r.prepare(c.setup))
	return r
}

func nodeID(n int) string { return string(rune('a' + n)) }

// List writes strings as TOML and NATS read a list of them.
func List(items []string) string {
	text := "["
	for _, item := range items {
		text += strconv.Quote(item) + ", "
	}
	return text + "]"
}

// Add starts one more node, and waits until it is ready.
func (c *Cluster) Add() *Rig {
	c.T.Helper()
	r := c.newNode()
	r.Start()
	r.AwaitReady()
	return r
}

// Start starts each node that is not running, and waits until all are ready.
func (c *Cluster) Start() {
	c.T.Helper()
	for _, r := range c.Nodes {
		if !r.running() {
			r.Start()
		}
	}
	c.AwaitReady()
}

// AwaitReady waits until every running node takes submits.
func (c *Cluster) AwaitReady() {
	c.T.Helper()
	for _, r := range c.Nodes {
		if r.running() {
			r.AwaitReady()
		}
	}
}

// AwaitReady waits until the gateway takes submits.
func (r *Rig) AwaitReady() {
	r.T.Helper()
	Eventually(r.T, "node "+r.Node+" to be ready", func() bool {
		if len(r.process.ended) > 0 {
			r.T.Fatalf("node %s ended by itself", r.Node)
		}
		return r.Ready()
	})
}

// Ready reports whether /readyz says that the gateway takes submits.
func (r *Rig) Ready() bool {
	response, err := (&http.Client{Timeout: Patience}).Get("http://" + r.HTTP + "/readyz")
	if err != nil {
		return false
	}
	defer func() { _ = response.Body.Close() }()
	return response.StatusCode == http.StatusOK
}

// Cut lets nothing pass between a node and the others until [Cluster.Heal], and tells neither
// side. Its applications and carriers still reach it. It needs [Setup.Partitions].
func (c *Cluster) Cut(r *Rig) { c.network.isolate(r.Node) }

// Heal ends a partition. What was under way on a connection that has lasted arrives now.
func (c *Cluster) Heal() { c.network.isolate("") }
