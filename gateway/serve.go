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

	"github.com/smsgw/smsgw/gateway/internal/api"
	"github.com/smsgw/smsgw/gateway/internal/compat"
	"github.com/smsgw/smsgw/gateway/internal/console"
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
	network, control := g.api.Handlers()
	console.Mount(network, g.api.Gate, g.options.Log)
	control.HandleFunc("POST /reload", g.api.Audited(g.serveReload))
	control.HandleFunc("GET /backup", g.api.Audited(g.serveBackup))
	control.HandleFunc("/debug/pprof/", pprof.Index)
	control.HandleFunc("/debug/pprof/profile", pprof.Profile)

	w, l := new(web), g.listeners
	dropIn := &compat.Edge{Engine: g.engine, Gate: g.api.Gate, Log: g.options.Log, Next: network}
	public := w.server(ctx, dropIn, g.options.Log)
	public.WriteTimeout = api.MaxWait + 2*time.Minute
	start(w.server(ctx, control, g.options.Log).Serve, l.control)
	if l.http != nil {
		start(public.Serve, l.http)
	}
	if l.httpTLS != nil {
		start(public.Serve, l.httpTLS)
	}
	if l.smpp != nil {
		start(g.api.Apps.Serve, l.smpp)
	}
	if l.smppTLS != nil {
		start(g.api.Apps.Serve, l.smppTLS)
	}
	return w
}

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
