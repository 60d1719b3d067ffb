package gateway

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/smsgw/smsgw/gateway/internal/edge/api"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/console"
	"github.com/smsgw/smsgw/smpp"
)

// web is the HTTP servers, and the requests that they are serving.
type web struct {
	servers  []*http.Server
	requests sync.RWMutex // each holds it for reading, so that the store is not closed under one
}

// serve starts every listener. Requests' contexts end with ctx.
func (g *Gateway) serve(ctx context.Context, group *errgroup.Group) *web {
	start := func(serve func(net.Listener) error, l net.Listener) {
		group.Go(func() error {
			if err := serve(l); !errors.Is(err, smpp.ErrServerClosed) && !errors.Is(err, http.ErrServerClosed) {
				return err
			}
			return nil
		})
	}
	w, l := new(web), g.listeners
	network, control := g.handlers()
	network = g.suppliers.Serve(network, func() bool { return g.home() != nil })
	public := w.server(access.WithAudience(ctx, g.publicAudience()), network, g.options.Log)
	admin := w.server(ctx, network, g.options.Log)
	start(w.server(ctx, control, g.options.Log).Serve, l.control)
	if l.http != nil {
		start(public.Serve, l.http)
	}
	if l.httpTLS != nil {
		start(public.Serve, l.httpTLS)
	}
	if l.admin != nil {
		start(admin.Serve, l.admin)
	}
	if l.adminTLS != nil {
		start(admin.Serve, l.adminTLS)
	}
	if l.smpp != nil {
		start(g.apps.Serve, l.smpp)
	}
	if l.smppTLS != nil {
		start(g.apps.Serve, l.smppTLS)
	}
	return w
}

// publicAudience returns whom the listeners of [http] serve.
func (g *Gateway) publicAudience() access.Audience {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch admin := g.settings.Config.Admin; {
	case !admin.IsSet():
		return access.Everyone
	case admin.CustomerConsole:
		return access.Customers
	default:
		return access.Applications
	}
}

// handlers serve through the home journal. A node of a cluster may be without one.
func (g *Gateway) handlers() (network, control http.Handler) {
	if g.node == nil {
		return g.single.network, g.single.control
	}
	absentNetwork, absentControl := api.Absent(g.node, g.verifier, g.options.Log)
	absentPages := console.Mount(absentNetwork, g.verifier, g.options.Log)
	addProfiles(absentControl)
	absentControl.HandleFunc("POST /reload", g.serveReload)
	either := func(absent http.Handler, pick func(*shard) http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if s := g.home(); s == nil || !s.serve(pick(s), w, r) {
				absent.ServeHTTP(w, r)
			}
		})
	}
	return either(absentPages, func(s *shard) http.Handler { return s.network }), either(absentControl, func(s *shard) http.Handler { return s.control })
}

func addProfiles(control *http.ServeMux) {
	control.HandleFunc("/debug/pprof/", pprof.Index)
	control.HandleFunc("/debug/pprof/profile", pprof.Profile)
}

// server has no WriteTimeout, which would cut off a long wait or a slow reader. The listeners bound its writes; see package stall.
func (w *web) server(ctx context.Context, handler http.Handler, log *slog.Logger) *http.Server {
	server := &http.Server{
		Handler: http.HandlerFunc(func(response http.ResponseWriter, r *http.Request) {
			if !w.requests.TryRLock() {
				panic(http.ErrAbortHandler)
			}
			defer w.requests.RUnlock()
			handler.ServeHTTP(response, r)
		}),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 256 << 10, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelDebug),
	}
	w.servers = append(w.servers, server)
	return server
}

func (w *web) shutdown(ctx context.Context) {
	for _, server := range w.servers {
		if server.Shutdown(ctx) != nil {
			_ = server.Close() // those that are left have had their time
		}
	}
	w.requests.Lock() // for good
}
