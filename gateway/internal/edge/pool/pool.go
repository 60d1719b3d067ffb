// Package pool keeps up those of the carriers' binds that this gateway holds, whichever protocol they speak.
package pool

import (
	"context"
	"slices"
	"sync"

	"github.com/smsgw/smsgw/gateway/config"
)

// An Edge speaks to the carriers of some kinds.
type Edge interface {
	// Configure is told of all carriers, before any of their binds are asked for.
	Configure([]config.Carrier)
	// Binds returns one of a carrier's binds, or one pair, which are not up yet. It returns none for another edge's carrier.
	Binds(c *config.Carrier, number int) []Bind
}

// A Bind is an SMPP bind, or the link to a supplier over HTTP.
type Bind interface {
	// KeepUp makes it again whenever it ends, until ctx does. It returns once what was in flight has been answered.
	KeepUp(context.Context)
	State() BindState
}

// Pool holds the binds of all carriers.
type Pool struct {
	edges []Edge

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
	binds      []Bind
	stop       context.CancelFunc // nil once it was called
	done       chan struct{}
}

// New returns a pool without binds.
func New(edges ...Edge) *Pool { return &Pool{edges: edges} }

// Configure starts, stops and restarts binds to fit the carriers. Those whose connection settings are unchanged are not touched.
func (p *Pool) Configure(carriers []config.Carrier) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, edge := range p.edges {
		edge.Configure(carriers)
	}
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
	for i := range p.carriers {
		c := &p.carriers[i]
		for number := range c.Binds {
			running := func(g *group) bool { return g.carrier == c.Name && g.number == number && g.stop != nil }
			if p.holds != nil && p.holds(c.Name, number) && !slices.ContainsFunc(p.groups, running) {
				p.start(c, number)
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
func (p *Pool) start(c *config.Carrier, number int) {
	ctx, stop := context.WithCancel(context.Background())
	g := &group{carrier: c.Name, number: number, connection: c.Connection, stop: stop, done: make(chan struct{})}
	for _, edge := range p.edges {
		g.binds = append(g.binds, edge.Binds(c, number)...)
	}
	old := slices.DeleteFunc(slices.Clone(p.groups), func(old *group) bool { return old.carrier != c.Name || old.stop != nil })
	p.groups = append(p.groups, g)
	go func() {
		defer close(g.done)
		for _, each := range old {
			<-each.done
		}
		var binds sync.WaitGroup
		for _, b := range g.binds {
			binds.Go(func() { b.KeepUp(ctx) })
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

// Close unbinds from every carrier, after what is in flight has been answered. The edges still know them, and so answer their callbacks.
func (p *Pool) Close() {
	p.mu.Lock()
	p.carriers = nil
	p.adjust()
	p.mu.Unlock()
	p.Wait()
}

// Binds returns how those of a carrier's binds stand that this gateway holds.
func (p *Pool) Binds(carrier string) (states []BindState) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, g := range p.groups {
		for _, b := range g.binds {
			if g.carrier == carrier && g.stop != nil {
				states = append(states, b.State())
			}
		}
	}
	slices.SortStableFunc(states, func(a, b BindState) int { return a.Number - b.Number })
	return states
}
