package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/report/nodes"
)

// Cluster is the way to the other nodes. Its errors are [nodes.ErrUnknown] and [nodes.ErrAway].
type Cluster interface {
	View() nodes.View
	// Ask sends a request to the [API.Peer] handler of a journal, wherever that is hosted, and waits out a takeover.
	// It repeats a request that was cut off only if that is a GET.
	Ask(ctx context.Context, journal uint16, r *http.Request) (*http.Response, error)
	// AskNode sends one to the handler of a node's home journal on that very node, and does not wait for it.
	AskNode(ctx context.Context, node string, r *http.Request) (*http.Response, error)
	// Claim gives a key, for two minutes, to the first journal that asks, and returns that journal.
	Claim(ctx context.Context, key string, journal uint16) (uint16, error)
	// Retire begins a node's retirement. It may give a [*nodes.RefusedError].
	Retire(ctx context.Context, node string) error
}

// NodeParameter names a node in a path.
type NodeParameter struct {
	Node string `path:"id" maxLength:"64"`
}

type viewOutput struct{ Body nodes.View }

func (a *API) addCluster(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "get-cluster", Method: http.MethodGet, Path: "/v1/cluster", Summary: "List the cluster's nodes and journals (operators only)",
	}, func(ctx context.Context, _ *struct{}) (*viewOutput, error) {
		if err := a.inCluster(ctx, operator); err != nil {
			return nil, err
		}
		return &viewOutput{a.Cluster.View()}, nil
	})
	huma.Register(api, huma.Operation{
		OperationID: "retire-node", Method: http.MethodPost, Path: "/v1/nodes/{id}/retire", DefaultStatus: http.StatusAccepted,
		Summary: "Begin to take a node out of the cluster for good (admins only)",
	}, a.retire)
}

func (a *API) inCluster(ctx context.Context, allowed func(context.Context) error) error {
	err := allowed(ctx)
	if err == nil && a.Cluster == nil {
		err = huma.Error404NotFound("this gateway is no cluster")
	}
	return err
}

func (a *API) retire(ctx context.Context, in *NodeParameter) (*viewOutput, error) {
	if err := a.inCluster(ctx, admin); err != nil {
		return nil, err
	}
	err := a.Cluster.Retire(ctx, in.Node)
	switch refused, isRefusal := errors.AsType[*nodes.RefusedError](err); {
	case err == nil:
		return &viewOutput{a.Cluster.View()}, nil
	case isRefusal:
		return nil, huma.Error409Conflict(refused.Reason)
	case errors.Is(err, nodes.ErrUnknown):
		return nil, noNode(in.Node)
	default:
		return nil, unavailable("the cluster did not take the change: " + err.Error())
	}
}

func noNode(name string) error {
	return huma.Error404NotFound(fmt.Sprintf("there is no node %q", name))
}

// retryAfter is about how many seconds of a takeover are left, on average, when it is noticed.
const retryAfter = "5"

func unavailable(detail string) error {
	return huma.ErrorWithHeaders(huma.Error503ServiceUnavailable(detail), http.Header{"Retry-After": {retryAfter}})
}
