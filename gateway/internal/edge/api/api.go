// Package api is the HTTP edge: the JSON API, the health check and the metrics.
//
// The same routes are served on the network, behind basic authentication, and on
// the control socket, where whoever can open the socket is an operator.
//
// In a cluster each journal has an API of its own. That of a node's home journal
// takes the requests, and forwards each (forward.go) or gathers and merges every
// journal's answer (gather.go). Those who are asked never ask further (peer.go).
package api

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/auth"
	"github.com/smsgw/smsgw/gateway/internal/edge/capture"
	"github.com/smsgw/smsgw/gateway/internal/edge/smppin"
	"github.com/smsgw/smsgw/gateway/internal/edge/smppout"
	"github.com/smsgw/smsgw/gateway/internal/report/search"
	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
)

// API holds what the routes need.
type API struct {
	Engine   *engine.Engine
	Search   *search.Service
	Gate     *auth.Gate
	Apps     *smppin.Server
	Carriers *smppout.Pool
	Captures *capture.Store
	Folder   *disk.Folder
	Log      *slog.Logger

	Cluster Cluster // nil on a single gateway
	Journal uint16  // the one that Engine and Search belong to

	forPeers bool // set on the copy that [API.Peer] serves
}

// Handlers returns the handler for the network and the one for the control socket.
func (a *API) Handlers() (network, control *http.ServeMux) {
	network, control = a.guard(a.routes())
	network.HandleFunc("GET /healthz", a.health)
	network.HandleFunc("GET /readyz", a.ready)
	network.Handle("GET /metrics", metrics(a.collectAll))
	control.Handle("GET /metrics", metrics(a.collectAll))
	return network, control
}

func (a *API) routes() http.Handler {
	routes, described := describe()
	a.auditAll(described)
	if a.spans() {
		described.UseMiddleware(a.forward)
	} else if a.forPeers {
		a.addPeerRoutes(described)
	}
	a.addAudit(described)
	a.addMessages(described)
	a.addSearch(described)
	a.addActions(described)
	a.addLedger(described)
	a.addUsage(described)
	a.addErase(described)
	a.addSend(described)
	a.addAmend(described)
	a.addGroups(described)
	a.addOptOuts(described)
	a.addStatus(described)
	a.addTraffic(described)
	a.addBinds(described)
	a.addUnmatched(described)
	a.addCluster(described)
	a.addPing(described)
	routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		Problem(w, http.StatusNotFound, "there is no such route; /openapi.json lists them")
	})
	return routes
}

// describe returns an empty set of routes, and the means to add to it.
func describe() (*http.ServeMux, huma.API) {
	routes := http.NewServeMux()
	settings := huma.DefaultConfig("smsgw", "1")
	settings.DocsPath, settings.SchemasPath, settings.CreateHooks = "", "", nil // its viewer loads scripts from outside
	settings.RejectUnknownQueryParameters = true                                // a mistyped filter must not match everything
	settings.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"basic": {Type: "http", Scheme: "basic"}}
	settings.Security = []map[string][]string{{"basic": {}}}
	return routes, humago.New(routes, settings)
}

// guard settles who calls the routes, on the network and on the control socket.
func (a *API) guard(routes http.Handler) (network, control *http.ServeMux) {
	network, control = http.NewServeMux(), http.NewServeMux()
	network.Handle("/", routes)
	// A browser sends a password that it has cached with any site's requests.
	sameOrigin := http.NewCrossOriginProtection()
	sameOrigin.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		Problem(w, http.StatusForbidden, "a page from another origin may not do this")
	}))
	network.Handle("/v1/", sameOrigin.Handler(a.authenticate(routes)))
	control.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		routes.ServeHTTP(w, OnBehalf(r, auth.User{Operator: &config.Operator{Name: controlOperator, Role: "admin"}}))
	})
	return network, control
}

const problemType = "application/problem+json"

// Problem answers with an error as RFC 9457 describes.
func Problem(w http.ResponseWriter, status int, detail string) {
	w.Header().Set("Content-Type", problemType)
	w.WriteHeader(status)
	writeProblem(w, status, detail)
}

func writeProblem(w io.Writer, status int, detail string) {
	_ = json.NewEncoder(w).Encode(huma.ErrorModel{Status: status, Title: http.StatusText(status), Detail: detail}) // the caller has gone
}

// internal logs an error and hides it from the caller.
func (a *API) internal(ctx context.Context, err error) error {
	if ctx.Err() == nil {
		a.Log.Error("serving an HTTP request", "error", err)
	}
	return huma.Error500InternalServerError("the request failed; the gateway's log has the cause")
}
