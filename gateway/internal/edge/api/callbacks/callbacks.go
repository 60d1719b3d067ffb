// Package callbacks serves the addresses at which suppliers call back. They hold secrets, so only an admin sees them.
package callbacks

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/httpout"
)

// Routes holds what they need.
type Routes struct{ Engine *engine.Engine }

// Callbacks lists the carriers that are reached over HTTP.
type Callbacks struct {
	Callbacks []CallbackAddress `json:"callbacks" nullable:"false"`
}

// CallbackAddress is where one carrier calls back.
type CallbackAddress struct {
	Carrier string `json:"carrier"`
	Kind    string `json:"kind"`
	URL     string `json:"url,omitempty" doc:"To be set at the supplier for inbound messages. Each request names it for statuses. Missing if the carrier does not call back, as without public_url."`
}

// Register adds the route.
func (rt *Routes) Register(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "list-callbacks", Method: http.MethodGet, Path: "/v1/callbacks", Summary: "List the addresses at which suppliers call back (admins only)",
	}, rt.list)
}

func (rt *Routes) list(ctx context.Context, _ *struct{}) (*endpoint.Output[Callbacks], error) {
	if err := access.RequireAdmin(ctx); err != nil {
		return nil, err
	}
	list := Callbacks{Callbacks: []CallbackAddress{}}
	for _, c := range rt.Engine.Settings().Carriers {
		if c.OverHTTP {
			list.Callbacks = append(list.Callbacks, CallbackAddress{Carrier: c.Name, Kind: c.Config.Kind, URL: httpout.InboundURL(&c.Config.Connection)})
		}
	}
	return &endpoint.Output[Callbacks]{Body: list}, nil
}
