// Package carriers is the edge that binds to SMSCs and keeps those binds up.
package carriers

import (
	"context"
	"log/slog"
	"sync"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/capture"
	"github.com/smsgw/smsgw/gateway/internal/engine"
	"github.com/smsgw/smsgw/smpp"
)

// Pool holds the binds of all carriers.
type Pool struct {
	engine   *engine.Engine
	captures *capture.Store
	log      *slog.Logger

	mu      sync.Mutex
	running map[string]*group
	all     sync.WaitGroup
}

// A group is the binds of one carrier under one configuration.
type group struct {
	connection config.Connection
	binds      []*bind
	stop       context.CancelFunc
	done       sync.WaitGroup
}

// New returns a pool without binds.
func New(e *engine.Engine, captures *capture.Store, log *slog.Logger) *Pool {
	return &Pool{engine: e, captures: captures, log: log}
}

// Configure starts, stops and restarts binds to fit the carriers. Those whose connection settings are unchanged are not touched.
func (p *Pool) Configure(carriers []config.Carrier) {
	p.mu.Lock()
	defer p.mu.Unlock()
	running := make(map[string]*group)
	for _, c := range carriers {
		if old := p.running[c.Name]; old != nil && old.connection.Equal(c.Connection) {
			running[c.Name] = old
		} else {
			running[c.Name] = p.start(c.Name, c.Connection, old)
		}
	}
	for name, old := range p.running {
		if running[name] != old {
			old.stop()
		}
	}
	p.running = running
}

// start lets the old binds go first, since they count against the carrier's limit.
func (p *Pool) start(name string, c config.Connection, old *group) *group {
	ctx, stop := context.WithCancel(context.Background())
	g := &group{connection: c, stop: stop}
	modes := map[string][]smpp.BindMode{
		"transceiver": {smpp.Transceiver}, "pair": {smpp.Transmitter, smpp.Receiver},
		"transmitter": {smpp.Transmitter}, "receiver": {smpp.Receiver},
	}[c.Mode]
	for number := range c.Binds {
		for _, mode := range modes {
			b := &bind{engine: p.engine, captures: p.captures, carrier: name, number: number, mode: mode, Connection: c,
				log: p.log.With("carrier", name, "bind", number+1, "mode", mode)}
			g.binds = append(g.binds, b)
			g.done.Go(func() {
				if old != nil {
					old.done.Wait()
				}
				b.keepUp(ctx)
			})
		}
	}
	p.all.Go(g.done.Wait)
	return g
}

// Close unbinds from every carrier, after what is in flight has been answered.
func (p *Pool) Close() {
	p.Configure(nil)
	p.all.Wait()
}

// Binds returns how a carrier's binds stand.
func (p *Pool) Binds(carrier string) (states []BindState) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if g := p.running[carrier]; g != nil {
		for _, b := range g.binds {
			states = append(states, b.state())
		}
	}
	return states
}
