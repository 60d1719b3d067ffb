// Package gateway puts the parts of smsgw together and runs them.
//
// A message comes in through internal/edge, is decided on in internal/core, and is made
// durable and comes to rest in internal/storage. docs/architecture.md follows one all the way.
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
	"github.com/smsgw/smsgw/gateway/internal/cluster"
	"github.com/smsgw/smsgw/gateway/internal/edge/auth"
	"github.com/smsgw/smsgw/gateway/internal/edge/capture"
	"github.com/smsgw/smsgw/gateway/internal/edge/httpout"
	"github.com/smsgw/smsgw/gateway/internal/edge/pool"
	"github.com/smsgw/smsgw/gateway/internal/edge/smppin"
	"github.com/smsgw/smsgw/gateway/internal/edge/smppout"
	"github.com/smsgw/smsgw/gateway/internal/model/objects"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

// drainFor bounds the wait for applications' answers when the gateway stops.
const drainFor = 10 * time.Second

// Options are what a gateway needs beside its configuration.
type Options struct {
	Log *slog.Logger
	// LogLevel, if it is set, is given the configured level at each reload.
	LogLevel *slog.LevelVar
	// Listeners are sockets that are open already, as from systemd. One that has a
	// configured address is used for it. The gateway closes them all.
	Listeners []net.Listener
	// Load reads the configuration again, for [Gateway.Reload].
	Load func() (*config.Config, error)
	// File, if it is set, names the file that Load reads. The API then shows its tables as they are written there.
	File string
	// Version is what the other nodes of a cluster are told.
	Version string
}

// Gateway is a recovered data folder and the edges around it.
type Gateway struct {
	options   Options
	storage   *storage
	verifier  *auth.Verifier
	captures  *capture.Store
	apps      *smppin.Server
	carriers  *pool.Pool
	suppliers *httpout.Edge
	listeners *listeners

	// It has one of these.
	single *shard
	node   *cluster.Node

	mu        sync.Mutex // held while the settings change
	settings  *settings.Snapshot
	documents *shared.Documents // the newest that a journal here has had
	age       documentsAge
	saved     *shared.Documents // stands in for the objects' documents until a journal has caught up
	shards    map[*shard]struct{}
	running   bool
	stopping  bool
	refused   atomic.Pointer[error] // why the last reload failed, if it did
}

// Open recovers the data folder and then listens. A node of a cluster listens at once,
// and refuses messages until it has joined. The caller must call [Gateway.Run].
func Open(ctx context.Context, c *config.Config, o Options) (*Gateway, error) {
	for _, warning := range c.Warnings {
		o.Log.Warn(warning)
	}
	file, err := o.withSource(c)
	if err != nil {
		return nil, err
	}
	s, err := openStorage(ctx, c, o.Log)
	if err != nil {
		return nil, explainDamage(err)
	}
	g := &Gateway{options: o, storage: s, documents: new(shared.Documents), captures: capture.New(c), shards: make(map[*shard]struct{})}
	g.verifier = auth.NewStored(c, loginStore{g})
	g.settings = g.buildSettings(objects.New(file))
	if c.Cluster == nil {
		err = g.openSingle(c)
	} else {
		err = g.openNode(ctx, c)
	}
	if err == nil {
		g.listeners, err = listen(c, o.Listeners)
	}
	if err != nil {
		return nil, explainDamage(errors.Join(err, g.close()))
	}
	if len(g.settings.Accounts) == 0 {
		o.Log.Warn("there is no account, so no application can log in; add one in the console, with smsgw config add, or in the file")
	}
	return g, nil
}

func (g *Gateway) openSingle(c *config.Config) error {
	s, err := g.newShard(g.storage.db, g.storage.table, g.storage.sharedLog, nil)
	if err != nil {
		return err
	}
	g.single = s
	g.apps = smppin.New(c.SMPP, smppin.Direct{Inquiries: s.inquiries}, g.verifier, g.captures, g.options.Log)
	g.openCarriers(httpout.Direct{Direct: smppout.Direct{Engine: s.engine}}, func() bool { return true })
	g.carriers.Hold(func(string, int) bool { return true })
	return g.addHandlers(s)
}

// A carrierCore is what both of the edges to carriers need.
type carrierCore interface {
	smppout.Core
	httpout.Core
}

func (g *Gateway) openCarriers(core carrierCore, leased func() bool) {
	g.suppliers = httpout.New(core, leased, g.captures, g.options.Log)
	g.carriers = pool.New(smppout.New(core, leased, g.captures, g.options.Log), g.suppliers)
}

// home returns the shard that takes submits. A node of a cluster may have none.
func (g *Gateway) home() *shard {
	if g.node == nil {
		return g.single
	}
	s, _ := g.node.Home().(*shard)
	return s
}

func (g *Gateway) close() error {
	if g.node != nil {
		g.node.Close()
	}
	return g.storage.close()
}

// Addresses returns where the gateway listens for SMPP and HTTP without TLS, or "" where it does not.
func (g *Gateway) Addresses() (smpp, http string) {
	return addressOf(g.listeners.smpp), addressOf(g.listeners.http)
}

// AdminAddress returns where the admin listener serves HTTP without TLS, or "" if it does not.
func (g *Gateway) AdminAddress() string { return addressOf(g.listeners.admin) }

// Run serves until ctx ends or something fails. Then it drains: it takes nothing
// more, waits for what is in flight, unbinds, and stores everything. If a full
// disk prevents the last, it gives up with an error, and the process should exit.
func (g *Gateway) Run(ctx context.Context) error {
	return explainDamage(g.storage.unlessDiskStaysFull(ctx, drainFor+2*time.Second, g.run))
}

func (g *Gateway) run(ctx context.Context) error {
	// The core outlives the edges, whose last answers it must still write.
	core, stopCore := context.WithCancel(context.WithoutCancel(ctx))
	defer stopCore()
	group, running := errgroup.WithContext(ctx)
	g.mu.Lock()
	g.running = true
	g.carriers.Configure(g.settings.Config.Carriers)
	g.mu.Unlock()
	if g.node == nil {
		group.Go(func() error { return g.single.Run(core) })
		group.Go(func() error { g.storage.sharedLog.TrimRegularly(running, g.options.Log); return nil })
	} else {
		group.Go(func() error { return g.node.Run(core, g.carriers) })
	}
	group.Go(func() error { g.verifier.Run(running, g.options.Log); return nil })
	web := g.serve(running, group)

	<-running.Done()
	drain, cancel := context.WithTimeout(core, drainFor)
	defer cancel()
	var edges sync.WaitGroup
	g.mu.Lock()
	g.stopping = true // a reload must not start binds again
	for s := range g.shards {
		s.engine.Drain()
		edges.Go(func() { s.engine.FinishCalls(drain) })
	}
	g.mu.Unlock()
	if g.node != nil {
		g.node.Relay.Drain()
	}
	edges.Go(g.carriers.Close)
	edges.Go(func() {
		if g.apps.Shutdown(drain) != nil {
			g.options.Log.Warn("an application did not answer everything before the unbind")
		}
	})
	edges.Go(func() { web.shutdown(drain) })
	edges.Go(func() { g.flushLogins(drain) })
	edges.Wait()
	stopCore()
	err := group.Wait()
	if errors.Is(err, cluster.ErrRetired) {
		g.options.Log.Info(err.Error())
		err = nil
	}
	return errors.Join(err, g.close())
}
