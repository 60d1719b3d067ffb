//go:build integration

package e2e

import (
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

// These wait out periods that cannot be configured, which is too slow for the quick tests.

func TestOutsideParkedReceiptEndsAsUnmatched(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	r.Carrier.Deliver(sim.Receipt(rig.SMS(handset, ""), "nobody", smpp.StateDelivered, 0))
	parked := r.AwaitFound("state=parked", 1)[0]
	r.Await(parked.ID, "parked", "retried")
	r.Crash()
	time.Sleep(time.Until(parked.AcceptedAt.Add(time.Minute))) // it is parked at least this long, which is the rig's patience
	rig.Contains(t, rig.Named(r.Await(parked.ID, "unmatched"), "closed")[0].Reason, "no message has this carrier id")
}

func TestOutsideHalfSentMessageMovesWholeWhenItsCarrierStaysDown(t *testing.T) {
	t.Parallel()
	r, a, b := routed(t, rig.Setup{Carrier: "window = 1", Rest: aThenB})
	r.Bind().Submit(rig.SMS(handset, threeParts))
	a.Take()
	a.Next()
	a.SetDown(true)
	rig.Equal(t, "the text at the second carrier", b.Take().Text()+b.Take().Text()+b.Take().Text(), threeParts)
}
