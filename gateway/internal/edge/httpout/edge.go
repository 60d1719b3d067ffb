// Package httpout is the edge for carriers that are reached over HTTP: Twilio, Vonage, Infobip, Kannel, and any that
// the configuration describes. It sends their requests, takes their callbacks, and asks them for statuses.
//
// What is particular to one supplier is a [kind], in a file of its own. The rest is shared: a carrier's link is held by
// one node as a bind is, while any node takes its callbacks and makes its polls. What a supplier reports is handed on as
// the deliver_sm that an SMSC would have sent, so it is matched, parked and passed between nodes like any receipt.
//
// Its failure policy: a request that got no connection was not sent, and the link is down until one can be made. Any other
// without a clear answer is in doubt. Nothing is repeated here, no redirect is followed, and no URL is logged.
package httpout

import (
	"context"
	"log/slog"
	"sync/atomic"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/capture"
	"github.com/smsgw/smsgw/gateway/internal/edge/pool"
	"github.com/smsgw/smsgw/gateway/internal/edge/smppout"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/smpp"
)

// Core is where suppliers' links send from and deliver to: an engine or, in a cluster, what stands for them all.
type Core interface {
	AttachSupplier(carrier string, number int, can Abilities, sender Sender) (detach func())
	// Deliver calls done once the PDU is stored, or will not be.
	Deliver(ctx context.Context, carrier string, sm *smpp.DeliverSM, done func(link.Claim))
}

// Direct is the [Core] that one engine makes.
type Direct struct{ smppout.Direct }

// AttachSupplier implements [Core].
func (d Direct) AttachSupplier(carrier string, number int, can Abilities, sender Sender) (detach func()) {
	return d.Engine.Attach(carrier, number, NewLink(can, sender))
}

// Edge knows the carriers that are reached over HTTP. It is safe for concurrent use, but for [Edge.Configure].
type Edge struct {
	core      Core
	leased    func() bool
	captures  *capture.Store
	log       *slog.Logger
	suppliers atomic.Pointer[map[string]*supplier]
}

// New returns an edge without carriers. Once leased reports false, it writes nothing more to any.
func New(core Core, leased func() bool, captures *capture.Store, log *slog.Logger) *Edge {
	e := &Edge{core: core, leased: leased, captures: captures, log: log}
	e.suppliers.Store(new(map[string]*supplier))
	return e
}

// supplier returns nil for a carrier that is unknown, or not reached over HTTP.
func (e *Edge) supplier(name string) *supplier { return (*e.suppliers.Load())[name] }

// Configure implements [pool.Edge]. A carrier whose connection settings are unchanged keeps its connections.
func (e *Edge) Configure(carriers []config.Carrier) {
	suppliers := make(map[string]*supplier)
	for i := range carriers {
		c := &carriers[i]
		if !c.OverHTTP() {
			continue
		}
		s := e.supplier(c.Name)
		if old := s; old == nil {
			s = e.newSupplier(c)
		} else if !old.Equal(c.Connection) {
			s = e.newSupplier(c)
			s.keepFormerKeys(old)
		}
		s.dialect.Store(&c.Receipts.Dialect)
		suppliers[c.Name] = s
	}
	e.suppliers.Store(&suppliers)
}

// Binds implements [pool.Edge].
func (e *Edge) Binds(c *config.Carrier, number int) []pool.Bind {
	if !c.OverHTTP() {
		return nil
	}
	s := e.supplier(c.Name)
	b := &bind{supplier: s, number: number, Tracker: pool.NewTracker(number, c.Kind)}
	b.NoteCapture(s.capture.ID)
	return []pool.Bind{b}
}
