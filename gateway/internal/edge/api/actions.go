package api

import (
	"context"
	"errors"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/core/engine"
)

func (a *API) addActions(api huma.API) {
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
			return nil, a.hold(ctx, engine.Subject{Carrier: action.kind == "carrier", Name: in.Name}, action.hold)
		})
	}
	huma.Register(api, huma.Operation{
		OperationID: "cancel-messages", Method: http.MethodPost, Path: "/v1/messages/cancel",
		Summary: "Count the waiting messages that match and, given that count, cancel them",
	}, a.cancelMatching)
	huma.Register(api, huma.Operation{
		OperationID: "replay-notices", Method: http.MethodPost, Path: "/v1/messages/replay",
		Summary: "Count the messages that match and, given that count, send their final receipts and webhooks again (admins only)",
	}, a.replayMatching)
}

func (a *API) hold(ctx context.Context, s engine.Subject, hold engine.Hold) error {
	if err := admin(ctx); err != nil {
		return err
	}
	if err := a.Engine.SetHold(ctx, s, hold); errors.Is(err, engine.ErrNotFound) {
		return huma.Error404NotFound("there is no " + s.String())
	} else if err != nil {
		return a.explain(ctx, err)
	}
	return nil
}
