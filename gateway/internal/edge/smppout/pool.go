// Package smppout is the edge that binds to SMSCs and keeps those binds up.
package smppout

import (
	"context"
	"log/slog"
	"slices"
	"sync"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/capture"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/smpp"
)

// Core is where binds send from and deliver to: an engine or, in a cluster, what stands for them all.
type Core interface {
	Attach(carrier string, bind int, sender pdu.Sender) (detach func())
	// Deliver calls done once the PDU is stored, or will not be. Once ctx has ended, it waits only for a write that is under way.
	Deliver(ctx context.Context, carrier string, sm *smpp.DeliverSM, done func(link.Claim))
}

// Pool holds the binds of all carriers.
type Pool struct {
	core     Core
	leased   func() bool
	captures *capture.Store
	log      *slog.Logger

	mu       sync.Mutex
	carriers []config.Carrier
	holds    func(carrier string, number int) bool
	groups   []*group // also those that are still unbinding
}

// A group is one of a carrier's binds, or one pair, under one configuration.
type group struct {
	carrier    string
	number     int
	connection config.Connection
	binds      []*bind
	stop       context.CancelFunc // nil once it was called
	done       chan struct{}
}

// New returns a pool without binds. Once leased reports false, a bind writes nothing more.
func New(core Core, leased func() bool, captures *capture.Store, log *slog.Logger) *Pool {
	return &Pool{core: core, leased: leased, captures: captures, log: log}
}

// Configure starts, stops and restarts binds to fit the carriers. Those whose connection settings are unchanged are not touched.
func (p *Pool) Configure(carriers []config.Carrier) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.carriers = carriers
	p.adjust()
}

// Hold says which of the configured binds are this gateway's. With nil, which is how a pool begins, none is.
func (p *Pool) Hold(holds func(carrier string, number int) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.holds = holds
	p.adjust()
}

func (p *Pool) adjust() {
	p.groups = slices.DeleteFunc(p.groups, (*group).ended)
	for _, g := range p.groups {
		fits := func(c config.Carrier) bool { return c.Name == g.carrier && c.Equal(g.connection) }
		if g.stop != nil && (p.holds == nil || !p.holds(g.carrier, g.number) || !slices.ContainsFunc(p.carriers, fits)) {
			g.stop()
			g.stop = nil
		}
	}
	for _, c := range p.carriers {
		for number := range c.Binds {
			running := func(g *group) bool { return g.carrier == c.Name && g.number == number && g.stop != nil }
			if p.holds != nil && p.holds(c.Name, number) && !slices.ContainsFunc(p.groups, running) {
				p.start(c.Name, number, c.Connection)
			}
		}
	}
}

func (g *group) ended() bool {
	select {
	case <-g.done:
		return true
	default:
		return false
	}
}

// start lets the old binds go first, since they count against the carrier's limit.
func (p *Pool) start(name string, number int, c config.Connection) {
	ctx, stop := context.WithCancel(context.Background())
	g := &group{carrier: name, number: number, connection: c, stop: stop, done: make(chan struct{})}
	for _, mode := range map[string][]smpp.BindMode{
		"transceiver": {smpp.Transceiver}, "pair": {smpp.Transmitter, smpp.Receiver},
		"transmitter": {smpp.Transmitter}, "receiver": {smpp.Receiver},
	}[c.Mode] {
		g.binds = append(g.binds, &bind{pool: p, carrier: name, number: number, mode: mode, Connection: c,
			log: p.log.With("carrier", name, "bind", number+1, "mode", mode)})
	}
	old := slices.DeleteFunc(slices.Clone(p.groups), func(old *group) bool { return old.carrier != name || old.stop != nil })
	p.groups = append(p.groups, g)
	go func() {
		defer close(g.done)
		for _, each := range old {
			<-each.done
		}
		var binds sync.WaitGroup
		for _, b := range g.binds {
			binds.Go(func() { b.keepUp(ctx) })
		}
		binds.Wait()
	}()
}

// Open reports whether a bind may still have a socket.
func (p *Pool) Open(carrier string, number int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(p.groups, func(g *group) bool { return g.carrier == carrier && g.number == number && !g.ended() })
}

// Wait returns once the binds that were let go have had their answers and unbound.
func (p *Pool) Wait() {
	p.mu.Lock()
	leaving := slices.DeleteFunc(slices.Clone(p.groups), func(g *group) bool { return g.stop != nil })
	p.mu.Unlock()
	for _, g := range leaving {
		<-g.done
	}
}

// Close unbinds from every carrier, after what is in flight has been answered.
func (p *Pool) Close() {
	p.Configure(nil)
	p.Wait()
}

// Binds returns how those of a carrier's binds stand that this gateway holds.
func (p *Pool) Binds(carrier string) (states []BindState) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, g := range p.groups {
		for _, b := range g.binds {
			if g.carrier == carrier && g.stop != nil {
				states = append(states, b.state())
			}
		}
	}
	slices.SortStableFunc(states, func(a, b BindState) int { return a.Number - b.Number })
	return states
}
