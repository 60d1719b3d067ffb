// Package operate serves the routes that act on traffic: pausing and draining, cancelling or replaying many messages, and erasure.
//
// An action on many messages counts them first, and takes at most ten million. In a cluster, it and an erasure need every journal.
package operate

import (
	"log/slog"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/audit"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/find"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/capture"
	"github.com/smsgw/smsgw/gateway/internal/report/search"
)

// Routes holds what they need.
type Routes struct {
	Engine   *engine.Engine
	Search   *search.Service
	Messages *find.Lookup
	Captures *capture.Store
	Audit    *audit.Routes
	Peers    *peer.Client
	Log      *slog.Logger
}

// Register adds the routes.
func (rt *Routes) Register(api huma.API) {
	rt.registerHolds(api)
	rt.registerSelection(api)
	rt.registerErase(api)
}
