package relay

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
)

// busyEvery is how often other nodes are told whether a bind has room for them.
const busyEvery = 100 * time.Millisecond

// Membership is what a board must know of its node.
type Membership interface {
	// Leased reports whether the node may still act for the cluster.
	Leased() bool
	// Journals returns the numbers of all journals in order, and that of the node's own. The list must not be changed.
	Journals() (all []uint16, home uint16)
}

// Board holds a node's binds, and lends them to the journals. To the edges it stands in for an engine.
type Board struct {
	membership Membership
	draining   atomic.Bool

	mu       sync.Mutex
	carriers map[string]*config.Carrier
	accounts map[string]*config.Account
	outlets  map[uint64]*outlet
	serial   uint64
	ports    map[uint16]*port // by journal
}

// A port is a board's end of a journal's line.
type port struct {
	line    *line
	board   *Board
	journal uint16
	near    bool
}

// NewBoard returns a board without binds.
func NewBoard(m Membership, c *config.Config) *Board {
	b := &Board{membership: m, outlets: make(map[uint64]*outlet), ports: make(map[uint16]*port)}
	b.Configure(c)
	return b
}

// Configure applies a configuration.
func (b *Board) Configure(c *config.Config) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.carriers, b.accounts = make(map[string]*config.Carrier), make(map[string]*config.Account)
	for i := range c.Carriers {
		b.carriers[c.Carriers[i].Name] = &c.Carriers[i]
	}
	for i := range c.Accounts {
		b.accounts[c.Accounts[i].Name] = &c.Accounts[i]
	}
	for _, o := range b.outlets {
		b.size(o)
	}
}

func (b *Board) size(o *outlet) {
	if c := b.carriers[o.bind.Carrier]; c != nil {
		o.resize(c.Window)
	} else if a := b.accounts[o.bind.Account]; a != nil {
		o.resize(a.Window)
	}
}

// Attach offers a carrier's bind to every journal. It returns the function that withdraws it.
func (b *Board) Attach(carrier string, number int, sender engine.Sender) (detach func()) {
	return b.add(bind{Carrier: carrier, Number: number}, sender)
}

// Listen does the same for an application's bind.
func (b *Board) Listen(account string, sender engine.Sender, tlvs bool) (detach func()) {
	return b.add(bind{Account: account, TLVs: tlvs}, sender)
}

func (b *Board) add(info bind, sender engine.Sender) (detach func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.serial++
	info.ID = b.serial
	o := &outlet{bind: info, sender: sender, leased: b.membership.Leased, window: 1}
	b.size(o)
	b.outlets[info.ID] = o
	b.announce(info)
	return func() {
		b.mu.Lock()
		delete(b.outlets, info.ID)
		b.announce(bind{ID: info.ID, Gone: true})
		b.mu.Unlock()
		o.close()
	}
}

func (b *Board) announce(info bind) {
	for _, p := range b.ports {
		p.line.put(note{Bind: &info}, nil)
	}
}

// Run keeps the journals told which carriers' binds are busy, until ctx ends.
func (b *Board) Run(ctx context.Context) {
	tick := time.NewTicker(busyEvery)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
		case <-ctx.Done():
			return
		}
		b.mu.Lock()
		for _, o := range b.outlets {
			if o.bind.Carrier != "" && o.wasBusy() != o.bind.Busy {
				o.bind.Busy = !o.bind.Busy
				b.announce(o.bind)
			}
		}
		b.mu.Unlock()
	}
}

// Serve runs the line of a journal on another node until it breaks or ctx ends, and closes it.
func (b *Board) Serve(ctx context.Context, conn net.Conn) {
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	p := &port{line: newLine(), board: b}
	p.line.over(conn, p.handle)
	p.end()
}

func (p *port) handle(n note) {
	b := p.board
	b.mu.Lock()
	if n.Send != nil {
		o := b.outlets[n.Send.Bind]
		b.mu.Unlock()
		o.enqueue(job{p, n.Call, n.Send})
		return
	}
	defer b.mu.Unlock()
	if n.Hello != 0 {
		if old := b.ports[n.Hello]; old != nil {
			old.line.close() // its journal has moved, so whatever it still has queued is stale
		}
		p.journal, b.ports[n.Hello] = n.Hello, p
		for _, o := range b.outlets {
			p.line.put(note{Bind: new(o.bind)}, nil)
		}
	}
}

func (p *port) end() {
	b := p.board
	b.mu.Lock()
	if b.ports[p.journal] == p {
		delete(b.ports, p.journal)
	}
	b.mu.Unlock()
	p.line.abandon()
}
