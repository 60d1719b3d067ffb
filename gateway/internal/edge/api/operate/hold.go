package operate

import (
	"context"
	"errors"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
)

func (rt *Routes) registerHolds(api huma.API) {
	for _, action := range []struct {
		kind, verb, summary string
		hold                engine.Hold
	}{
		{"carrier", "pause", "Send it nothing; its messages wait, or take another carrier of the same tier", engine.Paused},
		{"carrier", "drain", "Take it out of its routes, but let it finish what it has begun", engine.Draining},
		{"carrier", "resume", "End a pause or a drain", engine.NoHold},
		{"account", "pause", "Send none of its messages; they are still accepted, and wait", engine.Paused},
		{"account", "resume", "End a pause", engine.NoHold},
	} {
		huma.Register(api, huma.Operation{
			OperationID: action.verb + "-" + action.kind, Method: http.MethodPost, Path: "/v1/" + action.kind + "s/{name}/" + action.verb,
			Summary: action.summary + " (admins only)",
		}, func(ctx context.Context, in *struct {
			Name string `path:"name"`
		}) (*struct{}, error) {
			return nil, rt.setHold(ctx, engine.Subject{Carrier: action.kind == "carrier", Name: in.Name}, action.hold)
		})
	}
}

func (rt *Routes) setHold(ctx context.Context, s engine.Subject, hold engine.Hold) error {
	if err := access.RequireAdmin(ctx); err != nil {
		return err
	}
	if err := rt.Engine.SetHold(ctx, s, hold); errors.Is(err, engine.ErrNotFound) {
		return huma.Error404NotFound("there is no " + s.String())
	} else if err != nil {
		return problem.FromError(ctx, rt.Log, err)
	}
	return nil
}
