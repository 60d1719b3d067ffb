package admit

import (
	"cmp"
	"fmt"

	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// maxNodeName bounds what is kept of a name that a request gives.
const maxNodeName = 64

// Nodes are those of a cluster.
type Nodes interface {
	// Knows reports whether a node of that name belongs to the cluster, alive or not.
	Knows(node string) bool
}

// targetNode decides which node must send a message, if any.
type targetNode struct {
	free
	nodes Nodes
}

func (p targetNode) Check(_ *db.Tx, r *Request) *refusal.Refusal {
	if r.Replaces != nil {
		return nil
	}
	for _, m := range r.Open {
		m.Node = cmp.Or(m.Node, r.Account.Node)
		m.Node = m.Node[:min(len(m.Node), maxNodeName+1)]
		r.Refuse(m, p.check(r.Account, m.Node).In("node"))
	}
	return nil
}

func (p targetNode) check(a *settings.Account, node string) *refusal.Refusal {
	switch {
	case node == "":
		return nil
	case node != a.Node && !a.ChooseNode:
		return refusal.New(refusal.NodeNotAllowed, "the account may not name a node")
	case p.nodes == nil:
		return refusal.New(refusal.UnknownNode, fmt.Sprintf("there is no node %q; this gateway is not part of a cluster", node))
	case !p.nodes.Knows(node):
		return refusal.New(refusal.UnknownNode, fmt.Sprintf("there is no node %q", node))
	}
	return nil
}
