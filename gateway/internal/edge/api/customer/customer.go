// Package customer serves the routes by which an account looks after itself: how it stands, and its webhook.
//
// An account reaches only its own. Operators may read any account's, and admins may change them.
package customer

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/configure"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/capture"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
)

// Routes holds what they need.
type Routes struct {
	Engine   *engine.Engine
	Captures *capture.Store
	Editor   *configure.Editor
	Peers    *peer.Client
	Log      *slog.Logger

	changes changeLimits
}

// Register adds the routes.
func (rt *Routes) Register(api huma.API) {
	rt.registerOverview(api)
	rt.registerWebhook(api)
}

// NameParameter names an account in a path.
type NameParameter struct {
	Name string `path:"name" maxLength:"64"`
}

// account returns the one that is named, if the caller may see it.
func account(ctx context.Context, s *settings.Snapshot, name string) (*settings.Account, error) {
	if _, err := access.Account(ctx, name); err != nil {
		return nil, err
	}
	a := s.Account(name)
	if a == nil {
		return nil, huma.Error404NotFound(fmt.Sprintf("there is no account %q", name))
	}
	return a, nil
}
