package e2e

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

const idleBinds = 5000

// A crowd is a gateway with transceivers that submit nothing, beside one that is busy.
type crowd struct {
	*rig.Rig
	name     string
	busy     *rig.Application
	receipts atomic.Int64

	idleCPU, idleMiB   float64
	rates, microsOfCPU []float64
}

func newCrowd(b *testing.B, name string, binds int, account func(i int) string) *crowd {
	var accounts strings.Builder
	for i := range binds {
		if account(i) != rig.App {
			fmt.Fprintf(&accounts, "[[account]]\nname = %q\npassword = %q\n", account(i), rig.Password)
		}
	}
	c := &crowd{name: name, Rig: rig.Start(b, rig.Setup{Account: fmt.Sprint("max_binds = ", binds+1), Carrier: "window = 1000", Rest: accounts.String()})}
	c.Carrier.Handle(func(s *rig.Submit) {
		_ = s.Session.Send(sim.Receipt(s.SubmitSM, s.Accept("").ID, smpp.StateDelivered, 0), func(smpp.Result) {}) // a loss ends the benchmark
	})
	client := func(account string) smpp.Client {
		return smpp.Client{Bind: smpp.Bind{SystemID: account, Password: rig.Password}, Handler: func(r *smpp.Request) { r.Reply(nil); c.receipts.Add(1) }}
	}
	for i := range binds {
		session, err := new(client(account(i))).Dial(b.Context(), c.SMPP)
		rig.Must(b, err)
		b.Cleanup(session.Close)
	}
	var err error
	c.busy, err = c.Dial(c.SMPP, client(rig.App))
	rig.Must(b, err)
	return c
}

// spent returns the gateway's CPU time so far and its resident memory. A scrape would add to both.
func (c *crowd) spent() (cpu time.Duration, mib float64) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", c.Process().Pid))
	rig.Must(c.T, err)
	field := func(n int) int { // numbered as in proc_pid_stat(5)
		value, err := strconv.Atoi(strings.Fields(string(stat))[n-1])
		rig.Must(c.T, err)
		return value
	}
	return time.Duration(field(14)+field(15)) * time.Second / 100, float64(field(24)*os.Getpagesize()) / (1 << 20)
}

func (c *crowd) roundTrips(n int) {
	before, _ := c.spent()
	began, all := time.Now(), c.receipts.Load()+int64(n)
	c.busy.Flood(n, func(i int) *smpp.SubmitSM {
		return rig.SMS(fmt.Sprintf("4470%08d", all-int64(i)), "Your code is 481516.")
	})
	rig.Eventually(c.T, "the receipts", func() bool { return c.receipts.Load() >= all })
	after, _ := c.spent()
	c.rates = append(c.rates, float64(n)/time.Since(began).Seconds())
	c.microsOfCPU = append(c.microsOfCPU, float64((after-before).Microseconds())/float64(n))
}

// Run this with -benchtime 1x. The gateways take turns, so that a change in the machine's speed meets them all.
// Where the idle binds are of the busy account, its receipts may go to any of them.
func BenchmarkIdleBindsBesideABusyOne(b *testing.B) {
	const rest, rounds, each = time.Minute, 7, 40_000 // a rest holds two rounds of enquire_link
	crowds := []*crowd{
		newCrowd(b, "none", 0, nil),
		newCrowd(b, "of the busy account", idleBinds, func(int) string { return rig.App }),
		newCrowd(b, "each of its own account", idleBinds, func(i int) string { return fmt.Sprint("idle", i) }),
	}
	var before []time.Duration
	for _, c := range crowds {
		cpu, _ := c.spent()
		before = append(before, cpu)
	}
	time.Sleep(rest)
	for i, c := range crowds {
		cpu, mib := c.spent()
		c.idleCPU, c.idleMiB = 100*(cpu-before[i]).Seconds()/rest.Seconds(), mib
	}
	for range rounds * b.N {
		for _, c := range crowds {
			c.roundTrips(each)
		}
	}
	median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
	for _, c := range crowds {
		b.Logf("idle binds %-24s at rest: %3.0f MiB, %.1f%% of a core; busy: %.0f round trips a second, %.0f µs of CPU each",
			c.name, c.idleMiB, c.idleCPU, median(c.rates), median(c.microsOfCPU))
	}
	b.ReportMetric(0, "ns/op")
}
