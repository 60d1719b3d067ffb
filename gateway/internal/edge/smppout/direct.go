package smppout

import (
	"context"

	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/smpp"
)

// Direct is the [Core] that one engine makes.
type Direct struct{ Engine *engine.Engine }

// Attach implements [Core].
func (d Direct) Attach(carrier string, bind int, sender pdu.Sender) (detach func()) {
	return d.Engine.Attach(carrier, bind, NewLink(sender))
}

// Deliver implements [Core].
func (d Direct) Deliver(_ context.Context, carrier string, sm *smpp.DeliverSM, done func(link.Claim)) {
	d.Offer(carrier, sm, link.Terms{Table: true}, done)
}

// Offer is Deliver for a PDU that may be another journal's.
func (d Direct) Offer(carrier string, sm *smpp.DeliverSM, terms link.Terms, done func(link.Claim)) {
	c := d.Engine.Settings().Carrier(carrier)
	if c == nil {
		done(link.Claim{Unable: true})
		return
	}
	delivery := pdu.ReadDelivery(c, sm)
	d.Engine.Offer(&delivery, terms, done)
}
