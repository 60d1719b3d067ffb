package relay

import (
	"context"
	"net"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/smpp"
)

// Tether is a journal's end of its line to one node's board. It is used once.
type Tether struct {
	Engine  *engine.Engine
	Journal uint16
	Node    string

	line *line
	far  bool

	mu    sync.Mutex
	binds map[uint64]*remote
}

// A remote is one of the board's binds, as the engine sees it.
type remote struct {
	tether *Tether
	bind   bind
	busy   atomic.Bool
	detach func() // nil while the engine's configuration lacks its carrier or account
}

// Near runs until ctx ends, for the board of the node that hosts the journal.
func (t *Tether) Near(ctx context.Context, b *Board) {
	var board sync.WaitGroup
	defer board.Wait()
	t.run(ctx, func() {
		p := &port{line: newLine(), board: b, near: true}
		board.Go(func() { p.line.from(t.line, p.handle); p.end() })
		t.line.from(p.line, t.handle)
	})
}

// Far runs until ctx ends or the connection breaks, and closes it.
func (t *Tether) Far(ctx context.Context, conn net.Conn) {
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	t.far = true
	t.run(ctx, func() { t.line.over(conn, t.handle) })
}

func (t *Tether) run(ctx context.Context, exchange func()) {
	t.line = newLine()
	t.line.put(note{Hello: t.Journal}, nil)
	defer context.AfterFunc(ctx, t.line.close)()
	exchange()
	t.mu.Lock()
	for _, r := range t.binds {
		if r.detach != nil {
			r.detach()
		}
	}
	t.binds = nil
	t.mu.Unlock()
	t.line.abandon()
}

func (t *Tether) handle(n note) {
	switch {
	case n.Offer != nil:
		t.Engine.Offer(n.Offer.Carrier, &n.Offer.PDU, n.Offer.Terms, func(c engine.Claim) { t.line.put(note{Reply: n.Call, Claim: &c}, nil) })
	case n.Bind != nil:
		t.update(*n.Bind)
	}
}

func (t *Tether) update(b bind) {
	t.mu.Lock()
	defer t.mu.Unlock()
	r := t.binds[b.ID]
	switch {
	case b.Gone:
		if delete(t.binds, b.ID); r != nil && r.detach != nil {
			r.detach()
		}
	case r != nil:
		r.busy.Store(b.Busy)
	default:
		if t.binds == nil {
			t.binds = make(map[uint64]*remote)
		}
		r = &remote{tether: t, bind: b}
		r.busy.Store(b.Busy)
		t.binds[b.ID] = r
		r.attach(t.Engine.Config())
	}
}

// Refresh follows a reload, which may have brought what another node's binds are for.
func (t *Tether) Refresh() {
	t.mu.Lock()
	defer t.mu.Unlock()
	c := t.Engine.Config()
	for _, r := range t.binds {
		r.attach(c)
	}
}

func (r *remote) attach(c *config.Config) {
	carrier := slices.ContainsFunc(c.Carriers, func(c config.Carrier) bool { return c.Name == r.bind.Carrier })
	account := slices.ContainsFunc(c.Accounts, func(a config.Account) bool { return a.Name == r.bind.Account })
	switch {
	case !carrier && !account:
		r.detach = nil
	case r.detach != nil:
	case carrier:
		r.detach = r.tether.Engine.Attach(r.bind.Carrier, r.bind.Number, r)
	default:
		r.detach = r.tether.Engine.Listen(r.bind.Account, r, r.bind.TLVs)
	}
}

func (r *remote) Node() string { return r.tether.Node }
func (r *remote) Far() bool    { return r.tether.far }
func (r *remote) Busy() bool   { return r.busy.Load() }

func (r *remote) Send(body smpp.Body, done func(smpp.Result)) error {
	return r.SendRanked(body, 0, done)
}

func (r *remote) SendRanked(body smpp.Body, rank int, done func(smpp.Result)) error {
	s := &send{Bind: r.bind.ID, Rank: rank}
	s.Submit, _ = body.(*smpp.SubmitSM)
	s.Deliver, _ = body.(*smpp.DeliverSM)
	if !r.tether.line.put(note{Send: s}, func(n note) { done(n.Result.unpack()) }) {
		return smpp.ErrClosed
	}
	return nil
}
