package api

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/report/nodes"
)

// ThisNode stands in a ping for whichever node, or single gateway, gets the request.
const ThisNode = "self"

// pingWithin is how long a probe may take before its node counts as not alive.
const pingWithin = 5 * time.Second

// Ping is what came of a probe.
type Ping struct {
	Node      string          `json:"node,omitempty" doc:"A single gateway has no name."`
	Alive     bool            `json:"alive" doc:"Whether the probe passed through its journal and its queue."`
	Reason    string          `json:"reason,omitempty" doc:"Why not."`
	Probe     float64         `json:"probe_seconds" doc:"How long that took on the node."`
	RoundTrip float64         `json:"round_trip_seconds" doc:"The same, with the way there and back."`
	Carriers  []CarrierStatus `json:"carriers" nullable:"false" doc:"With the binds that this node holds."`
	Accounts  []AccountStatus `json:"accounts" nullable:"false" doc:"Likewise, and with what waits in its own journal."`
}

func (a *API) addPing(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "ping-node", Method: http.MethodPost, Path: "/v1/nodes/{id}/ping",
		Summary: "Send a probe through a node's journal and queue; " + ThisNode + " is the node that answers (admins only)",
	}, func(ctx context.Context, in *NodeParameter) (*struct{ Body Ping }, error) {
		if err := admin(ctx); err != nil {
			return nil, err
		}
		ctx, cancel := context.WithTimeout(ctx, pingWithin)
		defer cancel()
		began := time.Now()
		ping, err := a.ping(ctx, in.Node)
		ping.RoundTrip = time.Since(began).Seconds()
		return &struct{ Body Ping }{ping}, err
	})
}

func (a *API) ping(ctx context.Context, name string) (Ping, error) {
	if a.Cluster == nil && name != ThisNode {
		return Ping{}, huma.Error404NotFound(fmt.Sprintf("there is no node %q; this gateway is no cluster", name))
	} else if !a.spans() {
		return a.probe(ctx), nil
	}
	view := a.Cluster.View()
	i := slices.IndexFunc(view.Nodes, func(n nodes.NodeView) bool { return n.ID == name })
	switch {
	case name == view.Self || (i < 0 && name == ThisNode):
		return a.probe(ctx), nil
	case i < 0:
		return Ping{}, noNode(name)
	}
	r, err := a.exchange(ctx, party{node: name, onNode: true}, callOf(ctx))
	if err == nil {
		return decode[Ping](r)
	}
	silent := Ping{Node: name, Reason: "it does not answer", Carriers: []CarrierStatus{}, Accounts: []AccountStatus{}}
	if state := view.Nodes[i].State; state != nodes.Up {
		silent.Reason = "it is " + string(state)
	}
	return silent, nil
}

func (a *API) probe(ctx context.Context) Ping {
	took, err := a.Engine.Probe(ctx)
	status := a.Status()
	ping := Ping{
		Node: a.self(), Alive: err == nil, Probe: took.Seconds(),
		Carriers: append([]CarrierStatus{}, status.Carriers...), Accounts: append([]AccountStatus{}, status.Accounts...),
	}
	if err != nil {
		ping.Reason = "the probe did not get through: " + err.Error()
	}
	return ping
}
