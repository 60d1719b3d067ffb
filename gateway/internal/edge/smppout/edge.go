// Package smppout is the edge that binds to SMSCs and keeps those binds up.
package smppout

import (
	"context"
	"log/slog"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/capture"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/edge/pool"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/smpp"
)

// Core is where binds send from and deliver to: an engine or, in a cluster, what stands for them all.
type Core interface {
	Attach(carrier string, bind int, sender pdu.Sender) (detach func())
	// Deliver calls done once the PDU is stored, or will not be. Once ctx has ended, it waits only for a write that is under way.
	Deliver(ctx context.Context, carrier string, sm *smpp.DeliverSM, done func(link.Claim))
}

// Edge makes the binds of the carriers that speak SMPP.
type Edge struct {
	core     Core
	leased   func() bool
	captures *capture.Store
	log      *slog.Logger
}

// New returns the edge. Once leased reports false, a bind writes nothing more.
func New(core Core, leased func() bool, captures *capture.Store, log *slog.Logger) *Edge {
	return &Edge{core: core, leased: leased, captures: captures, log: log}
}

// Configure implements [pool.Edge]. All that it knows of a carrier is in that one's binds.
func (*Edge) Configure([]config.Carrier) {}

// Binds implements [pool.Edge].
func (e *Edge) Binds(c *config.Carrier, number int) (binds []pool.Bind) {
	if c.OverHTTP() {
		return nil
	}
	for _, mode := range map[string][]smpp.BindMode{
		"transceiver": {smpp.Transceiver}, "pair": {smpp.Transmitter, smpp.Receiver},
		"transmitter": {smpp.Transmitter}, "receiver": {smpp.Receiver},
	}[c.Mode] {
		binds = append(binds, &bind{
			Connection: c.Connection, Tracker: pool.NewTracker(number, mode.String()), edge: e, carrier: c.Name, number: number, mode: mode,
			log: e.log.With("carrier", c.Name, "bind", number+1, "mode", mode),
		})
	}
	return binds
}
