// Package peer lets a route reach a cluster's other journals and nodes.
//
// A request about one thing is forwarded to where that is. For any other, the route gathers every journal's
// answer and merges them. Those who are asked never ask further. The paths and the JSON between nodes
// must stay as they are, since nodes of different releases work together.
package peer

import (
	"context"
	"fmt"
	"net/http"

	"github.com/smsgw/smsgw/gateway/internal/report/nodes"
)

// A Client asks on behalf of one journal.
type Client struct {
	Cluster Cluster // nil on a single gateway
	Journal uint16
	Asked   bool // the requests come from other nodes, and are answered for this journal alone
}

// Cluster is the way to the other nodes. Its errors are [nodes.ErrUnknown] and [nodes.ErrAway].
type Cluster interface {
	View() nodes.View
	// Ask sends a request to the [Serve] handler of a journal, wherever that is hosted, and waits out a takeover.
	// It repeats a request that was cut off only if that is a GET.
	Ask(ctx context.Context, journal uint16, r *http.Request) (*http.Response, error)
	// AskNode sends one to the handler of a node's home journal on that very node, and does not wait for it.
	AskNode(ctx context.Context, node string, r *http.Request) (*http.Response, error)
	// Claim gives a key, for two minutes, to the first journal that asks, and returns that journal.
	Claim(ctx context.Context, key string, journal uint16) (uint16, error)
	// Retire begins a node's retirement. It may give a [*nodes.RefusedError].
	Retire(ctx context.Context, node string) error
}

// Spans reports whether an answer must cover other journals than this one.
func (cl *Client) Spans() bool { return cl.Cluster != nil && !cl.Asked }

// Self names this node. A single gateway has no name.
func (cl *Client) Self() string {
	if cl.Cluster == nil {
		return ""
	}
	return cl.Cluster.View().Self
}

// A Target is a journal wherever it is hosted or, with OnNode, a node.
type Target struct {
	Journal uint16
	Node    string // the journal's home, if it has one
	OnNode  bool
}

func (p Target) String() string {
	switch {
	case p.OnNode:
		return "node " + p.Node
	case p.Node != "":
		return fmt.Sprintf("journal %d (of node %s)", p.Journal, p.Node)
	default:
		return fmt.Sprintf("journal %d", p.Journal)
	}
}

// Journals returns them all, with this one first.
func (cl *Client) Journals() []Target {
	view := cl.Cluster.View()
	all := []Target{{Journal: cl.Journal, Node: view.Self}}
	for _, j := range view.Journals {
		if j.Number != cl.Journal {
			all = append(all, Target{Journal: j.Number, Node: j.Home})
		}
	}
	return all
}

// Target returns one of [Client.Journals], or a target that may be unknown.
func (cl *Client) Target(number uint16) Target {
	for _, p := range cl.Journals() {
		if p.Journal == number {
			return p
		}
	}
	return Target{Journal: number}
}

// Nodes returns those that may hold connections.
func (cl *Client) Nodes() (live []Target) {
	for _, n := range cl.Cluster.View().Nodes {
		if n.State != nodes.Down {
			live = append(live, Target{Journal: n.Journal, Node: n.ID, OnNode: true})
		}
	}
	return live
}
