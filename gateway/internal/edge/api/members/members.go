// Package members serves the routes that show a cluster's nodes and retire one.
//
// They need no journal, so they work on a node that is joining or has no quorum.
package members

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/report/nodes"
)

// Routes holds what they need.
type Routes struct {
	Cluster peer.Cluster // nil on a single gateway
}

// NodeParameter names a node in a path.
type NodeParameter struct {
	Node string `path:"id" maxLength:"64"`
}

type viewOutput endpoint.Output[nodes.View]

// Register adds the routes.
func (rt *Routes) Register(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "get-cluster", Method: http.MethodGet, Path: "/v1/cluster", Summary: "List the cluster's nodes and journals (operators only)",
	}, func(ctx context.Context, _ *struct{}) (*viewOutput, error) {
		if err := rt.inCluster(ctx, access.RequireOperator); err != nil {
			return nil, err
		}
		return &viewOutput{Body: rt.Cluster.View()}, nil
	})
	huma.Register(api, huma.Operation{
		OperationID: "retire-node", Method: http.MethodPost, Path: "/v1/nodes/{id}/retire", DefaultStatus: http.StatusAccepted,
		Summary: "Begin to take a node out of the cluster for good (admins only)",
	}, rt.retire)
}

func (rt *Routes) inCluster(ctx context.Context, allowed func(context.Context) error) error {
	err := allowed(ctx)
	if err == nil && rt.Cluster == nil {
		err = huma.Error404NotFound("this gateway is not part of a cluster")
	}
	return err
}

func (rt *Routes) retire(ctx context.Context, in *NodeParameter) (*viewOutput, error) {
	if err := rt.inCluster(ctx, access.RequireAdmin); err != nil {
		return nil, err
	}
	err := rt.Cluster.Retire(ctx, in.Node)
	switch refused, isRefusal := errors.AsType[*nodes.RefusedError](err); {
	case err == nil:
		return &viewOutput{Body: rt.Cluster.View()}, nil
	case isRefusal:
		return nil, huma.Error409Conflict(refused.Reason)
	case errors.Is(err, nodes.ErrUnknown):
		return nil, NotFound(in.Node)
	default:
		return nil, problem.Unavailable("the cluster did not take the change: " + err.Error())
	}
}

// NotFound is the answer about a node that the cluster does not have.
func NotFound(name string) error {
	return huma.Error404NotFound(fmt.Sprintf("there is no node %q", name))
}
