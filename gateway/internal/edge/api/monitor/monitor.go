// Package monitor serves what shows whether the gateway is well: status, traffic, pings, health checks and metrics.
//
// In a cluster, status and traffic are given even if a journal does not answer, and then say so.
// Health checks and metrics are about one node.
package monitor

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/pool"
	"github.com/smsgw/smsgw/gateway/internal/edge/smppin"
	"github.com/smsgw/smsgw/gateway/internal/report/search"
	"github.com/smsgw/smsgw/gateway/internal/report/traffic"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
	"github.com/smsgw/smsgw/gateway/internal/storage/integrity"
)

// Routes holds what they need.
type Routes struct {
	Engine    *engine.Engine
	DB        *db.DB
	Traffic   *traffic.Series
	Search    *search.Service
	Apps      *smppin.Server
	Carriers  *pool.Pool
	Folder    *disk.Folder
	Integrity *integrity.Monitor
	Peers     *peer.Client
}

// The routes for other nodes, which cannot merge the public answers.
const (
	statusPath = "/peer/standing"
	tallyPath  = "/peer/tally"
)

// Register adds the routes that need a login.
func (rt *Routes) Register(api huma.API) {
	rt.registerStatus(api)
	rt.registerImpact(api)
	rt.registerTraffic(api)
	rt.registerPing(api)
	if rt.Peers.Asked {
		peer.Register(api, http.MethodGet, statusPath, rt.journalStatus)
		peer.Register(api, http.MethodGet, tallyPath, rt.tally)
	}
}
