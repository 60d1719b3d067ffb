package e2e

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

// BenchmarkClusterRoundTrips submits through every node at once, and ends with the last receipt. The CPU
// is that of all the nodes, with their embedded NATS servers. Run it with -benchtime 1x on a quiet machine.
func BenchmarkClusterRoundTrips(b *testing.B) {
	const keys = "window = 1000\nbinds = "
	b.Run("no-cluster", func(b *testing.B) { roundTrips(b, rig.Start(b, rig.Setup{Carrier: keys + "1"})) })
	for name, binds := range map[string]int{"a-bind-for-each-node": 3, "one-bind-in-all": 1} {
		b.Run(name, func(b *testing.B) {
			c := rig.StartCluster(b, rig.Setup{Carrier: fmt.Sprint(keys, binds)})
			c.Carrier.AwaitBinds(binds)
			roundTrips(b, c.Nodes...)
		})
	}
}

func roundTrips(b *testing.B, nodes ...*rig.Rig) {
	code := func(i int) *smpp.SubmitSM {
		return rig.SMS(fmt.Sprintf("447700900%03d", i%1000), "Your code is 481516.")
	}
	roundTripsOf(b, code, nodes...)
}

func roundTripsOf(b *testing.B, message func(i int) *smpp.SubmitSM, nodes ...*rig.Rig) {
	const receiptDelay = 3 * time.Second // as in smsgw bench: long enough for a part to be put in the correlation bucket
	messages := 300_000 * b.N
	var sent, receipts atomic.Int64
	nodes[0].Carrier.Handle(func(s *rig.Submit) {
		sent.Add(1)
		receipt := sim.Receipt(s.SubmitSM, s.Accept("").ID, smpp.StateDelivered, 0)
		time.AfterFunc(receiptDelay, func() { _ = s.Session.Send(receipt, func(smpp.Result) {}) }) // if it is lost, the wait below says so
	})
	cpu := func() (total time.Duration) {
		for _, r := range nodes {
			total += r.CPU()
		}
		return total
	}

	used, began := cpu(), time.Now()
	var senders sync.WaitGroup
	for _, r := range nodes {
		app, err := r.Dial(r.SMPP, smpp.Client{Bind: smpp.Bind{SystemID: rig.App}, Handler: func(r *smpp.Request) { receipts.Add(1); r.Reply(nil) }})
		rig.Must(b, err)
		senders.Go(func() { app.Flood(messages/len(nodes), message) })
	}
	senders.Wait()
	for got := int64(0); got < int64(messages); got = receipts.Load() {
		rig.Eventually(b, "more receipts", func() bool { return receipts.Load() > got })
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(messages)/time.Since(began).Seconds(), "round-trips/s")
	b.ReportMetric(float64((cpu()-used).Microseconds())/float64(messages), "cpu-µs/message")
	rig.Equal(b, "messages at the carrier", sent.Load(), int64(messages))
}
