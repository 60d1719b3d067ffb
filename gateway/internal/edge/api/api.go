// Package api is the HTTP edge: the JSON API, the health check and the metrics.
//
// It only wires. Each package below it has the routes of one subject, and access, endpoint, peer and problem
// have what those share. The same routes are served on the network, behind a password or a key, and on
// the control socket, where whoever can open the socket is an operator.
//
// In a cluster each journal has an API of its own. That of a node's home journal takes the requests,
// and forwards each, or merges every journal's answer. Package peer says how.
package api

import (
	"log/slog"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/accounting"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/audit"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/binds"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/callbacks"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/configure"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/customer"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/find"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/keys"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/members"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/monitor"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/operate"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/optout"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/prices"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/protect"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/receipts"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/sending"
	"github.com/smsgw/smsgw/gateway/internal/edge/auth"
	"github.com/smsgw/smsgw/gateway/internal/edge/capture"
	"github.com/smsgw/smsgw/gateway/internal/edge/pool"
	"github.com/smsgw/smsgw/gateway/internal/edge/smppin"
	"github.com/smsgw/smsgw/gateway/internal/edge/twilioin"
	"github.com/smsgw/smsgw/gateway/internal/report/search"
	"github.com/smsgw/smsgw/gateway/internal/report/traffic"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
	"github.com/smsgw/smsgw/gateway/internal/storage/integrity"
)

// API holds what the routes need.
type API struct {
	Engine    *engine.Engine
	DB        *db.DB
	Traffic   *traffic.Series
	Search    *search.Service
	Verifier  *auth.Verifier
	Apps      *smppin.Server
	Carriers  *pool.Pool
	Captures  *capture.Store
	Folder    *disk.Folder
	Integrity *integrity.Monitor
	Log       *slog.Logger

	Cluster peer.Cluster // nil on a single gateway
	Journal uint16       // the one that Engine and Search belong to
}

// A subject is the routes of one package.
type subject interface{ Register(huma.API) }

// subjects returns them all.
func (a *API) subjects(peers *peer.Client) []subject {
	messages := &find.Lookup{Engine: a.Engine, Search: a.Search, Log: a.Log}
	usage := &accounting.Routes{Engine: a.Engine, Audit: a.audit(peers), DB: a.DB, Integrity: a.Integrity, Peers: peers, Log: a.Log}
	return []subject{
		&sending.Routes{Engine: a.Engine, Messages: messages, Peers: peers, Log: a.Log},
		&find.Routes{Search: a.Search, Messages: messages, Peers: peers, Log: a.Log},
		&optout.Routes{Engine: a.Engine, Search: a.Search, Log: a.Log},
		&operate.Routes{Engine: a.Engine, Search: a.Search, Messages: messages, Captures: a.Captures, Audit: a.audit(peers), Peers: peers, Log: a.Log},
		usage,
		&prices.Routes{Engine: a.Engine, Usage: usage, Audit: a.audit(peers), Log: a.Log},
		&binds.Routes{Captures: a.Captures, Peers: peers, Log: a.Log},
		&callbacks.Routes{Engine: a.Engine},
		&receipts.Routes{Engine: a.Engine, Search: a.Search, Peers: peers, Log: a.Log},
		&protect.Routes{Engine: a.Engine, Peers: peers, Log: a.Log},
		&configure.Routes{Editor: a.editor(peers)},
		&keys.Routes{Engine: a.Engine, Verifier: a.Verifier, Peers: peers, Log: a.Log},
		&customer.Routes{Engine: a.Engine, Captures: a.Captures, Editor: a.editor(peers), Peers: peers, Log: a.Log},
		&members.Routes{Cluster: a.Cluster},
		a.audit(peers),
		a.monitor(peers),
	}
}

func (a *API) peers() *peer.Client { return &peer.Client{Cluster: a.Cluster, Journal: a.Journal} }

func (a *API) audit(peers *peer.Client) *audit.Routes {
	return &audit.Routes{Engine: a.Engine, Search: a.Search, Peers: peers, Log: a.Log}
}

func (a *API) editor(peers *peer.Client) *configure.Editor {
	return &configure.Editor{Engine: a.Engine, DB: a.DB, Search: a.Search, Audit: a.audit(peers), Peers: peers, Log: a.Log}
}

func (a *API) monitor(peers *peer.Client) *monitor.Routes {
	return &monitor.Routes{Engine: a.Engine, DB: a.DB, Traffic: a.Traffic, Search: a.Search, Apps: a.Apps, Carriers: a.Carriers, Folder: a.Folder, Integrity: a.Integrity, Peers: peers}
}

// Handlers returns the handler for the network and the one for the control socket.
func (a *API) Handlers() (network, control *http.ServeMux) {
	peers := a.peers()
	routes, described := newRouter()
	a.audit(peers).RecordAll(described)
	if peers.Spans() {
		described.UseMiddleware(peers.Forward(find.Locate, binds.Locate))
	}
	for _, s := range a.subjects(peers) {
		s.Register(described)
	}
	problem.Describe(described)
	routes.HandleFunc("/", noRoute)

	guard := &access.Guard{Verifier: a.Verifier, Log: a.Log}
	network, control = guard.Handlers(routes)
	network.Handle(twilioin.Prefix, a.twilio(peers, routes))
	health := a.monitor(peers)
	network.HandleFunc("GET /healthz", health.Health)
	network.HandleFunc("GET /readyz", health.Ready)
	network.Handle("GET /metrics", access.WhereOperatorsAre(health.Metrics()))
	control.Handle("GET /metrics", health.Metrics())
	return network, control
}

// Peer returns the handler for other nodes' requests, which it answers for this journal alone and does not audit again.
// It believes what they say of the caller, so it must be served only to the cluster.
func (a *API) Peer() http.Handler {
	peers := a.peers()
	peers.Asked = true
	routes, described := newRouter()
	for _, s := range a.subjects(peers) {
		s.Register(described)
	}
	routes.HandleFunc("/", noRoute)
	routes.HandleFunc("POST "+twilioin.PeerPath, a.twilio(peers, routes).ServePeer)
	return peer.Serve(routes, described)
}

// Audited records the use of one of the control socket's own routes.
func (a *API) Audited(route http.HandlerFunc) http.HandlerFunc {
	return a.audit(a.peers()).Record(route)
}

func noRoute(w http.ResponseWriter, _ *http.Request) {
	problem.Write(w, http.StatusNotFound, "there is no such route; /openapi.json lists them")
}

// newRouter returns an empty set of routes, and the means to add to it.
func newRouter() (*http.ServeMux, huma.API) {
	routes := http.NewServeMux()
	settings := huma.DefaultConfig("smsgw", "1")
	settings.DocsPath = ""
	settings.SchemasPath = ""
	settings.CreateHooks = nil                   // its viewer loads scripts from outside
	settings.RejectUnknownQueryParameters = true // a mistyped filter must not match everything
	settings.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"basic": {Type: "http", Scheme: "basic"}, "key": {Type: "http", Scheme: "bearer"}}
	settings.Security = []map[string][]string{{"basic": {}}, {"key": {}}}
	settings.Transformers = []huma.Transformer{concealAnswers}
	described := humago.New(routes, settings)
	described.UseMiddleware(concealQuestions(described))
	return routes, described
}
