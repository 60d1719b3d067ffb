package e2e

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

func TestCleanRestartsUnderLoadRepeatNothing(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carrier: ledgerCarrier})
	ledger := rig.NewLedger(r)
	for range 5 {
		stop := ledger.Load()
		ledger.AwaitMore(1500)
		r.Stop()
		stop()
		r.Start()
	}
	ledger.Settle(0)

	// A message that was stored but not acknowledged would be submitted again.
	accepted, _ := ledger.Counts()
	stored := 0
	for _, m := range allMessages(r) {
		if m.Direction == "outbound" {
			stored++
		}
		if len(rig.Named(m, "in_doubt")) > 0 {
			t.Fatalf("message %s went through %v", m.ID, rig.Events(m))
		}
	}
	rig.Equal(t, "stored messages", stored, accepted)
}

func TestStopWaitsForTheCarriersAnswer(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	app := r.Bind()
	id, inFlight := app.Submit(rig.SMS(handset, "once")), r.Carrier.Next()
	go func() {
		<-app.Context().Done() // so the gateway is draining
		inFlight.Accept("late")
	}()
	r.Stop()
	r.Start()
	rig.Equal(t, "the carrier's ids", r.Await(id, "sent").CarrierIDs, []string{"late"})
	r.Bind().ExpectNothingElse(r.Carrier)
}

func TestStopTakesNoMoreAndWaitsForAnAcknowledgement(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	app, carrier := r.Bind(), r.Carrier.Binds()[0]
	r.Carrier.Inbound(handset, rig.Number, "once")
	delivery := rig.Receive(t, "the inbound message", app.Deliveries)
	rig.Must(t, r.Process().Signal(syscall.SIGTERM))
	rig.Receive(t, "the carrier to be unbound", carrier.Context().Done())
	app.Expect(rig.SMS(handset, "too late"), smpp.StatusQueueFull)
	delivery.Reply(nil)
	rig.Must(t, r.Wait())
	r.Start()
	r.Bind().ExpectNothingElse(r.Carrier)
}

func TestStopAnswersEveryHTTPRequestThatItStored(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Setup{})
	r.Carrier.SetDown(true)
	var accepted atomic.Int64
	for round := range int64(3) {
		r.Start()
		url := "http://" + rig.App + ":" + rig.Password + "@" + r.HTTP + "/v1/messages"
		var clients sync.WaitGroup
		for range 20 {
			clients.Go(func() {
				for {
					response, err := http.Post(url, "application/json", strings.NewReader(`{"to": "`+handset+`", "text": "once"}`))
					if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusAccepted {
						return
					}
					accepted.Add(1)
				}
			})
		}
		enough := accepted.Load() + 100*(round+1)
		rig.Eventually(t, "requests to be accepted", func() bool { return accepted.Load() >= enough })
		r.Stop()
		clients.Wait()
	}
	r.Start()
	rig.Equal(t, "stored messages", int64(len(allMessages(r))), accepted.Load())
}
