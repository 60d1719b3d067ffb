package api

import (
	"cmp"
	"io"
	"log/slog"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/members"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/monitor"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/edge/auth"
	"github.com/smsgw/smsgw/gateway/internal/edge/twilioin"
)

// Absent returns the handlers of a node that hosts no home journal: it is joining, has no quorum or is retired.
// They show and change the cluster, and ask every other caller to come back.
func Absent(c peer.Cluster, verifier *auth.Verifier, log *slog.Logger) (network, control *http.ServeMux) {
	routes, described := newRouter()
	described.UseMiddleware(func(ctx huma.Context, next func(huma.Context)) {
		if operator := access.User(ctx.Context()).Operator; operator != nil && ctx.Method() != http.MethodGet {
			log.Info("audit", "operator", operator.Name, "action", ctx.Method()+" "+ctx.URL().Path) // there is no journal to keep it
		}
		next(ctx)
	})
	membership := &members.Routes{Cluster: c}
	membership.Register(described)
	later := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", problem.RetryAfter)
		problem.Write(w, http.StatusServiceUnavailable, cmp.Or(c.View().Trouble, "this node is joining the cluster"))
	}
	routes.HandleFunc("/", later)

	guard := &access.Guard{Verifier: verifier, Log: log}
	network, control = guard.Handlers(routes)
	network.HandleFunc("GET /openapi.json", later) // it would list these routes alone
	network.HandleFunc(twilioin.Prefix, twilioin.Unavailable)
	network.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "ok\n") // a restart would not help
	})
	network.Handle("GET /metrics", access.WhereOperatorsAre(monitor.ClusterMetrics(c)))
	return network, control
}
