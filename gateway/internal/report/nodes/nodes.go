// Package nodes says how a cluster stands, in the form that the API and the console show.
package nodes

import (
	"errors"
	"time"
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
	Format   int           `json:"format,omitempty" doc:"The data format in force. It rises once every node is up and reads a later one."`
	Trouble  string        `json:"trouble,omitempty" doc:"Why it takes no messages at present."`
	NoQuorum bool          `json:"no_quorum,omitempty" doc:"It cannot reach most of the nodes, so their states are unknown, and the rest is as it last heard."`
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
	Unknown  NodeState = "unknown" // to a node that has no quorum
)

// NodeView is one node.
type NodeView struct {
	ID          string    `json:"id"`
	State       NodeState `json:"state" enum:"up,joining,retiring,down,unknown"`
	Since       time.Time `json:"since" doc:"When it last joined, or was found to be down."`
	Version     string    `json:"version"`
	ReadsFormat int       `json:"reads_format,omitempty" doc:"The newest data format that it reads. Not known while it is down."`
	Journal     uint16    `json:"journal" doc:"The one that takes its submits."`
	Binds       []string  `json:"binds" nullable:"false" doc:"The carrier binds that it is to hold, as name/number."`
	Differs     []string  `json:"differs,omitempty" doc:"Which of accounts, carriers and routes are not as on most other nodes."`
}

// JournalView is one journal.
type JournalView struct {
	Number uint16   `json:"number"`
	Home   string   `json:"home,omitempty" doc:"The node whose submits it takes. That of a retired node has none."`
	Host   string   `json:"host,omitempty" doc:"The node that writes it now."`
	Format int      `json:"format" doc:"Its data format. The journals follow the cluster's one at a time."`
	Copies []string `json:"copies" nullable:"false" doc:"The live nodes that have its store."`
}

// Down returns the nodes that are known to be down.
func (v View) Down() (ids []string) {
	for _, n := range v.Nodes {
		if n.State == Down {
			ids = append(ids, n.ID)
		}
	}
	return ids
}

// LoseQuorum takes back what a node can no longer vouch for.
func (v *View) LoseQuorum() {
	v.NoQuorum = true
	for i := range v.Nodes {
		n := &v.Nodes[i]
		n.Binds, n.Differs = []string{}, nil
		if n.ID == v.Self {
			n.State = Joining
		} else if n.State != Down {
			n.State = Unknown
		}
	}
}
