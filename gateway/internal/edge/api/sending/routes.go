// Package sending serves the routes that send messages, and that cancel or change a message or a request's group.
//
// A request is answered only once its messages are synced. In a cluster, one journal serves each idempotency key.
package sending

import (
	"log/slog"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/find"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
)

// Routes holds what they need.
type Routes struct {
	Engine   *engine.Engine
	Messages *find.Lookup
	Peers    *peer.Client
	Log      *slog.Logger
}

// Register adds the routes.
func (rt *Routes) Register(api huma.API) {
	rt.registerSend(api)
	rt.registerAmend(api)
	rt.registerGroups(api)
	if rt.Peers.Asked {
		peer.Register(api, http.MethodGet, requestPath, rt.hasRequest)
	}
}
