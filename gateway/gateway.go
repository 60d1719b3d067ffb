// Package gateway puts the parts of smsgw together and runs them.
//
// A message comes in through an edge (internal/apps, internal/api), is decided on
// by internal/engine, is made durable by internal/book in internal/journal, leaves
// through internal/carriers, and comes to rest in internal/store, where
// internal/search finds it. docs/architecture.md follows one all the way.
package gateway

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/api"
	"github.com/smsgw/smsgw/gateway/internal/apps"
	"github.com/smsgw/smsgw/gateway/internal/auth"
	"github.com/smsgw/smsgw/gateway/internal/capture"
	"github.com/smsgw/smsgw/gateway/internal/carriers"
	"github.com/smsgw/smsgw/gateway/internal/engine"
	"github.com/smsgw/smsgw/gateway/internal/hooks"
	"github.com/smsgw/smsgw/gateway/internal/search"
	"github.com/smsgw/smsgw/gateway/internal/wire"
	"github.com/smsgw/smsgw/index/local"
)

// drainFor bounds the wait for applications' answers when the gateway stops.
const drainFor = 10 * time.Second

// Options are what a gateway needs beside its configuration.
type Options struct {
	Log *slog.Logger
	// Listeners are sockets that are open already, as from systemd. One that has a
	// configured address is used for it. The gateway closes them all.
	Listeners []net.Listener
	// Load reads the configuration again, for [Gateway.Reload].
	Load func() (*config.Config, error)
}

// Gateway is a recovered data folder and the edges around it.
type Gateway struct {
	options   Options
	storage   *storage
	engine    *engine.Engine
	api       *api.API
	listeners *listeners

	mu      sync.Mutex // held for a reload
	config  *config.Config
	refused atomic.Pointer[error] // why the last reload failed, if it did
}

// Open recovers the data folder and then listens. The caller must call [Gateway.Run].
func Open(ctx context.Context, c *config.Config, o Options) (*Gateway, error) {
	for _, warning := range c.Warnings {
		o.Log.Warn(warning)
	}
	s, err := openStorage(ctx, c, o.Log)
	if err != nil {
		return nil, err
	}
	g := &Gateway{options: o, storage: s, config: c}
	g.engine = engine.New(engine.Options{Book: s.book, Table: s.table, Room: s.folder.Room, Log: o.Log, Call: new(hooks.Caller).Call}, c)
	gate, embedded := auth.New(c), &local.Index{DB: s.store.Reader(), Source: s.book, Decode: wire.Decode}
	captures := capture.New(c)
	g.api = &api.API{
		Engine: g.engine, Search: &search.Service{Local: embedded}, Gate: gate, Folder: s.folder, Log: o.Log,
		Apps: apps.New(c.SMPP, g.engine, embedded, gate, captures, o.Log), Carriers: carriers.New(g.engine, captures, o.Log), Captures: captures,
	}
	if c.Elasticsearch != nil {
		g.api.Search.Exporter, err = search.NewExporter(c.Elasticsearch, s.store, o.Log)
	}
	if err == nil {
		g.listeners, err = listen(c, o.Listeners)
	}
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	return g, nil
}

// Addresses returns where the gateway listens for SMPP and HTTP without TLS, or "" where it does not.
func (g *Gateway) Addresses() (smpp, http string) {
	return addressOf(g.listeners.smpp), addressOf(g.listeners.http)
}

// Run serves until ctx ends or something fails. Then it drains: it takes nothing
// more, waits for what is in flight, unbinds, and stores everything. If a full
// disk prevents the last, it gives up with an error, and the process should exit.
func (g *Gateway) Run(ctx context.Context) error {
	return g.storage.unlessStarved(ctx, drainFor+2*time.Second, g.run)
}

func (g *Gateway) run(ctx context.Context) error {
	// The core outlives the edges, whose last answers it must still write.
	core, stopCore := context.WithCancel(context.WithoutCancel(ctx))
	defer stopCore()
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return g.engine.Run(core) })
	group.Go(func() error { g.keepBudget(running); return nil })
	if x := g.api.Search.Exporter; x != nil {
		group.Go(func() error { return x.Run(running) })
	}
	g.mu.Lock()
	g.api.Carriers.Configure(g.config.Carriers)
	g.mu.Unlock()
	web := g.serve(running, group)

	<-running.Done()
	g.engine.Drain()
	drain, cancel := context.WithTimeout(core, drainFor)
	defer cancel()
	var edges sync.WaitGroup
	edges.Go(func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.config = nil // a reload must not start binds again
		g.api.Carriers.Close()
	})
	edges.Go(func() {
		if g.api.Apps.Shutdown(drain) != nil {
			g.options.Log.Warn("an application did not answer everything before the unbind")
		}
	})
	edges.Go(func() { g.engine.FinishCalls(drain) })
	edges.Go(func() { web.shutdown(drain) })
	edges.Wait()
	stopCore()
	return errors.Join(group.Wait(), g.storage.close())
}
