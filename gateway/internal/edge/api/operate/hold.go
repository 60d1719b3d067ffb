package operate

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/monitor"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

func (rt *Routes) registerHolds(api huma.API) {
	for _, action := range []struct {
		kind, verb, summary string
		hold                shared.Hold
	}{
		{"carrier", "pause", "Send it nothing; its messages wait, or take another carrier of the same tier", shared.Paused},
		{"carrier", "drain", "Take it out of its routes, but let it finish what it has begun", shared.Draining},
		{"carrier", "resume", "End a pause or a drain", shared.NoHold},
		{"account", "pause", "Send none of its messages; they are still accepted, and wait", shared.Paused},
		{"account", "resume", "End a pause", shared.NoHold},
	} {
		huma.Register(api, huma.Operation{
			OperationID: action.verb + "-" + action.kind, Method: http.MethodPost, Path: "/v1/" + action.kind + "s/{name}/" + action.verb,
			Summary: action.summary + " (admins only)",
		}, func(ctx context.Context, in *struct {
			Name string `path:"name"`
		}) (*struct{}, error) {
			return nil, rt.setHold(ctx, shared.Subject{Carrier: action.kind == "carrier", Name: in.Name}, action.hold)
		})
	}
}

func (rt *Routes) setHold(ctx context.Context, s shared.Subject, hold shared.Hold) error {
	if err := access.RequireAdmin(ctx); err != nil {
		return err
	}
	if !rt.Engine.Knows(s) && !rt.listedElsewhere(ctx, s) {
		return huma.Error404NotFound("there is no " + s.String())
	}
	if err := rt.Engine.Shared.SetHold(ctx, s, hold, access.User(ctx).Operator.Name); err != nil {
		return problem.FromError(ctx, rt.Log, err)
	}
	return nil
}

// listedElsewhere reports whether another journal's status has an account, as it does while it has messages of a removed one.
func (rt *Routes) listedElsewhere(ctx context.Context, s shared.Subject) bool {
	return !s.Carrier && rt.Peers.Spans() && monitor.ListsAccount(ctx, rt.Peers, s.Name)
}
