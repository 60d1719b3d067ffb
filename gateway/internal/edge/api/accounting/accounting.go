// Package accounting serves the counts that must add up: the ledger, usage, credits, balances and statements.
//
// In a cluster they need every journal, since a part would mislead. A usage report has at most 500,000 rows.
package accounting

import (
	"log/slog"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/audit"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/integrity"
)

// Routes holds what they need.
type Routes struct {
	Engine    *engine.Engine
	Audit     *audit.Routes
	DB        *db.DB
	Integrity *integrity.Monitor
	Peers     *peer.Client
	Log       *slog.Logger
}

// Register adds the routes.
func (rt *Routes) Register(api huma.API) {
	rt.registerLedger(api)
	rt.registerVerify(api)
	rt.registerUsage(api)
	rt.registerCredits(api)
	rt.registerBalances(api)
	rt.registerStatement(api)
}
