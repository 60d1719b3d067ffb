//go:build integration

package faults

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	binds   = 3
	window  = 10
	senders = 10 // on each node
	// markNumber gets the messages of [trial.mark], and no others.
	markNumber = "12025550100"
	// inFlight is the most that one fault may repeat: each journal has a window on each bind.
	inFlight = 3 * binds * window
)

// A trial is a cluster, and the accounts that are kept of it from outside.
type trial struct {
	*rig.Cluster
	t       *testing.T
	random  *rand.Rand
	ledger  *rig.Ledger
	pager   *pager
	watch   *watch
	spender *rig.Spender // nil unless the trial has money
}

func startTrial(t *testing.T, seed uint64, s rig.Setup) *trial {
	t.Helper()
	tr := newTrial(t, seed, s)
	tr.Start()
	return tr
}

// startTrialWithMoney adds a prepaid account that is always short of credit, so the nodes hand that to each other through every fault.
func startTrialWithMoney(t *testing.T, seed uint64) *trial {
	t.Helper()
	spender, tables := rig.NewSpender(t)
	tr := startTrial(t, seed, rig.Setup{Partitions: true, Rest: tables})
	tr.spender = spender
	return tr
}

func newTrial(t *testing.T, seed uint64, s rig.Setup) *trial {
	t.Helper()
	tr := &trial{t: t, random: rand.New(rand.NewPCG(seed, 0)), pager: newPager(t)}
	s.Account += tr.pager.keys()
	tr.Cluster = rig.NewCluster(t, s)
	for _, r := range tr.Nodes { // the system_type tells the carrier whose bind it is
		s.Carrier = fmt.Sprintf("binds = %d\nwindow = %d\nrebind_delay = \"50ms\"\nsystem_type = %q", binds, window, r.Node)
		r.Configure(s)
	}
	tr.ledger = rig.NewLedger(tr.Nodes[0])
	tr.watch = newWatch(t, tr.Carrier, tr.ledger.AtCarrier)
	return tr
}

// underLoad lets something happen while every node takes submits and pages, and then settles the accounts.
// One node has no receiver, so that its receipts must leave through another.
func (tr *trial) underLoad(happen func()) {
	tr.t.Helper()
	tr.Carrier.AwaitBinds(binds)
	var stops []func()
	deaf := tr.random.IntN(len(tr.Nodes))
	for i, r := range tr.Nodes {
		stops = append(stops, tr.ledger.Attend(r, smpp.Transmitter, senders, 50*time.Millisecond), tr.pager.pageThrough(r, tr.ledger))
		if i != deaf {
			defer tr.ledger.Attend(r, smpp.Receiver, 0, 0)()
		}
	}
	if tr.spender != nil {
		stops = append(stops, tr.spender.Load(tr.Nodes...))
	}
	before := tr.ledger.Balance()
	tr.ledger.AwaitMore(300 + tr.random.IntN(700))
	happen()
	tr.AwaitReady()
	for _, r := range tr.Nodes {
		tr.awaitSent(tr.mark(r, 0))
	}
	tr.ledger.AwaitMore(300)
	for _, stop := range stops {
		stop()
	}
	tr.pager.settle()
	tr.ledger.Settle(before.Repeated + inFlight)
	if tr.spender != nil {
		tr.spender.Settle(tr.Nodes...)
	}
	// A node that loses its lease refuses the submits whose write it could not finish, and that write may have been stored.
	if n := tr.ledger.Balance().SentThoughRefused - before.SentThoughRefused; n > senders*len(tr.Nodes) {
		tr.t.Errorf("%d refused submits were sent, which is more than were awaiting an answer", n)
	}
	_, refused := tr.ledger.Counts()
	delete(refused, smpp.StatusQueueFull)
	rig.Equal(tr.t, "refusals that are not retryable", refused, map[smpp.Status]int{})
	if tr.t.Failed() {
		tr.t.FailNow()
	}
}

// mark has a node accept a message that is due in some seconds, and returns its number.
func (tr *trial) mark(r *rig.Rig, seconds int) (n int) {
	tr.t.Helper()
	app := r.BindAs(smpp.Bind{SystemID: rig.App, Mode: smpp.Transmitter})
	defer app.Close()
	rig.Eventually(tr.t, "node "+r.Node+" to accept a message", func() bool {
		n = tr.ledger.Next()
		m := rig.SMS(markNumber, strconv.Itoa(n))
		if m.RegisteredDelivery = 0; seconds > 0 {
			m.ScheduleDeliveryTime = fmt.Sprintf("0000000000%02d000R", seconds)
		}
		return app.Call(tr.t.Context(), m).Err == nil
	})
	return n
}

func (tr *trial) awaitSent(n int) {
	tr.t.Helper()
	rig.Eventually(tr.t, "a queued message to reach the carrier", func() bool { return tr.ledger.Forwarded(n) > 0 })
}

// takeover strikes, and waits until a message that was queued on the victim leaves.
func (tr *trial) takeover(victim *rig.Rig, strike func()) {
	tr.t.Helper()
	queued, began := tr.mark(victim, 2), time.Now()
	took := make(chan time.Duration, 1)
	go func() { // a strike such as a stop may last longer than the takeover
		for tr.ledger.Forwarded(queued) == 0 && tr.t.Context().Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
		took <- time.Since(began)
	}()
	strike()
	tr.t.Logf("the queue of node %s flows again after %.1f s", victim.Node, rig.Receive(tr.t, "the takeover", took).Seconds())
}

// linger keeps things as they are for a while that the seed chooses.
func (tr *trial) linger() { tr.ledger.AwaitMore(1 + tr.random.IntN(600)) }
