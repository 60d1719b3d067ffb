package monitor

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/report/routing"
)

// Impact is what taking a carrier out of use would do at present.
type Impact struct {
	Drain []string `json:"drain" nullable:"false" doc:"The routes that have no other carrier that works, so that a drain leaves their messages waiting."`
	Pause []string `json:"pause" nullable:"false" doc:"Likewise for a pause, which moves no message to another tier."`
}

func (rt *Routes) registerImpact(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "get-carrier-impact", Method: http.MethodGet, Path: "/v1/carriers/{name}/impact",
		Summary: "List the routes that would stop if a carrier were drained or paused (operators only)",
	}, func(ctx context.Context, in *struct {
		Name string `path:"name"`
	}) (*endpoint.Output[Impact], error) {
		status, err := rt.status(ctx)
		if err != nil {
			return nil, err
		}
		live := make(map[string]routing.Standing)
		for _, c := range status.Carriers {
			live[c.Name] = routing.Standing{Health: c.Health, Hold: shared.Hold(c.Hold)}
		}
		if _, known := live[in.Name]; !known {
			return nil, huma.Error404NotFound("there is no " + shared.Carrier(in.Name).String())
		}
		routes := route.New(rt.Engine.Settings())
		impact := Impact{Drain: routing.Stopped(routes, live, in.Name, shared.Draining), Pause: routing.Stopped(routes, live, in.Name, shared.Paused)}
		return &endpoint.Output[Impact]{Body: impact}, nil
	})
}
