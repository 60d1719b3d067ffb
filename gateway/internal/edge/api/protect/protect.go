// Package protect serves the pumping guards' state and incidents, and the ranges that operators allow or block.
//
// Each journal of a cluster counts its own messages, so an incident is the sum of what they all have of it.
package protect

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
)

// Routes holds what they need.
type Routes struct {
	Engine *engine.Engine
	Peers  *peer.Client
	Log    *slog.Logger
}

// Register adds the routes.
func (rt *Routes) Register(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "list-pumping-guards", Method: http.MethodGet, Path: "/v1/pumping/guards",
		Summary: "List the accounts that have a pumping guard, and whether it is still learning (operators only)",
	}, rt.listGuards)
	rt.registerIncidents(api)
	rt.registerRanges(api)
}

// PumpingGuard is one account's guard.
type PumpingGuard struct {
	Account       string    `json:"account"`
	Mode          string    `json:"mode" enum:"monitor,block"`
	Learning      bool      `json:"learning" doc:"While it is, it suspects nothing."`
	LearnsUntil   time.Time `json:"learns_until,omitzero" doc:"The end of its period of learning, which begins with its first message."`
	LacksMessages int       `json:"lacks_messages,omitempty" doc:"How many more messages it must see, too."`
}

// PumpingGuards are all of them.
type PumpingGuards struct {
	Guards []PumpingGuard `json:"guards" nullable:"false"`
}

func (rt *Routes) listGuards(ctx context.Context, _ *struct{}) (*endpoint.Output[PumpingGuards], error) {
	if err := access.RequireOperator(ctx); err != nil {
		return nil, err
	}
	list := PumpingGuards{Guards: []PumpingGuard{}}
	for _, g := range rt.Engine.Protection.Guards() {
		list.Guards = append(list.Guards, PumpingGuard{
			Account: g.Account, Mode: string(g.Mode), Learning: g.Learning, LearnsUntil: g.LearnsUntil, LacksMessages: g.LacksMessages,
		})
	}
	return &endpoint.Output[PumpingGuards]{Body: list}, nil
}
