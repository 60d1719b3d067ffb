package monitor

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/members"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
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

func (rt *Routes) registerPing(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "ping-node", Method: http.MethodPost, Path: "/v1/nodes/{id}/ping",
		Summary: "Send a probe through a node's journal and queue; " + ThisNode + " is the node that answers (admins only)",
	}, func(ctx context.Context, in *members.NodeParameter) (*endpoint.Output[Ping], error) {
		if err := access.RequireAdmin(ctx); err != nil {
			return nil, err
		}
		ctx, cancel := context.WithTimeout(ctx, pingWithin)
		defer cancel()
		began := time.Now()
		ping, err := rt.ping(ctx, in.Node)
		ping.RoundTrip = time.Since(began).Seconds()
		return &endpoint.Output[Ping]{Body: ping}, err
	})
}

func (rt *Routes) ping(ctx context.Context, name string) (Ping, error) {
	if rt.Peers.Cluster == nil && name != ThisNode {
		return Ping{}, huma.Error404NotFound(fmt.Sprintf("there is no node %q; this gateway is not part of a cluster", name))
	} else if !rt.Peers.Spans() {
		return rt.probe(ctx), nil
	}
	view := rt.Peers.Cluster.View()
	i := slices.IndexFunc(view.Nodes, func(n nodes.NodeView) bool { return n.ID == name })
	switch {
	case name == view.Self || (i < 0 && name == ThisNode):
		return rt.probe(ctx), nil
	case i < 0:
		return Ping{}, members.NotFound(name)
	}
	r, err := rt.Peers.Exchange(ctx, peer.Target{Node: name, OnNode: true}, peer.CurrentCall(ctx))
	if err == nil {
		return peer.Decode[Ping](r)
	}
	silent := Ping{Node: name, Reason: "it does not answer", Carriers: []CarrierStatus{}, Accounts: []AccountStatus{}}
	if state := view.Nodes[i].State; state != nodes.Up && state != nodes.Unknown {
		silent.Reason = "it is " + string(state)
	}
	return silent, nil
}

func (rt *Routes) probe(ctx context.Context) Ping {
	took, err := rt.Engine.Probe(ctx)
	status := rt.localStatus()
	ping := Ping{
		Node: rt.Peers.Self(), Alive: err == nil, Probe: took.Seconds(),
		Carriers: append([]CarrierStatus{}, status.Carriers...), Accounts: append([]AccountStatus{}, status.Accounts...),
	}
	if err != nil {
		ping.Reason = "the probe did not get through: " + err.Error()
	}
	return ping
}
