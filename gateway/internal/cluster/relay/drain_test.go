package relay_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/cluster/relay"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/smpp"
)

// hostless is a cluster whose only journal has no channel to the server.
type hostless struct{}

func (hostless) Leased() bool                 { return true }
func (hostless) Journals() ([]uint16, uint16) { return []uint16{2}, 2 }

func TestDeliveryThatAwaitsAJournalDoesNotHoldUpAStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, answered := relay.NewServer(hostless{}, new(config.Config)), make(chan link.Claim, 1)
		server.Deliver(t.Context(), "a", new(smpp.DeliverSM), func(c link.Claim) { answered <- c })
		if time.Sleep(time.Second); len(answered) > 0 {
			t.Fatal("it did not wait for the journal")
		}
		server.Drain()
		began := time.Now()
		if c := <-answered; !c.Unable || time.Since(began) > time.Second {
			t.Errorf("the carrier got %+v after %v", c, time.Since(began))
		}
	})
}

func TestDeliveryThatAwaitsAJournalIsRefusedWhenItsBindIsLetGo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bind, letGo := context.WithCancel(t.Context())
		answered := make(chan link.Claim, 1)
		relay.NewServer(hostless{}, new(config.Config)).Deliver(bind, "a", new(smpp.DeliverSM), func(c link.Claim) { answered <- c })
		letGo()
		began := time.Now()
		if c := <-answered; !c.Unable || time.Since(began) > time.Second {
			t.Errorf("the carrier got %+v after %v", c, time.Since(began))
		}
	})
}
