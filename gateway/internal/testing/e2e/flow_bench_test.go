package e2e

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

// Run these with -benchtime 1x on a quiet machine. They fail when their bound is missed.

func BenchmarkCarrierRateIsHeld(b *testing.B) {
	for _, rate := range []int{50, 1000, 5000} {
		b.Run(strconv.Itoa(rate), func(b *testing.B) {
			r := rig.New(b, rig.Setup{Carrier: fmt.Sprintf("rate = %d\nwindow = 500\nrebind_delay = \"10ms\"", rate)})
			parts := rate * 10 * b.N
			arrivals := make(chan time.Time, parts+2*rate)
			r.Carrier.Handle(func(s *rig.Submit) { s.Accept(""); arrivals <- time.Now() })
			r.Carrier.SetDown(true)
			r.Start()
			r.Bind().Flood(cap(arrivals)/2, func(int) *smpp.SubmitSM { return rig.SMS(handset, strings.Repeat("a", 200)) })
			r.Carrier.SetDown(false)

			after := func(n int) (last time.Time) {
				for range n {
					last = rig.Receive(b, "a part", arrivals)
				}
				return last
			}
			began := after(rate) // the first second holds the burst
			held := float64(parts) / after(parts).Sub(began).Seconds()
			off := 100 * (held/float64(rate) - 1)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(held, "parts/s")
			b.ReportMetric(off, "%off")
			if math.Abs(off) > 2 {
				b.Errorf("the carrier got %.1f parts a second, want %d within 2%%", held, rate)
			}
		})
	}
}

// The time is from the application's submit_sm to the carrier's, while the backlog drains at 1,000 a second.
func BenchmarkPriorityPassesAMillion(b *testing.B) {
	const million, samples = 1_000_000, 100
	r := rig.Start(b, rig.Setup{Carrier: "rate = 1000\nwindow = 100"})
	arrivals := make(chan time.Time, 1)
	r.Carrier.Handle(func(s *rig.Submit) {
		if s.Accept(""); s.PriorityFlag > 0 {
			arrivals <- time.Now()
		}
	})
	backlog := func() int { return int(r.Metric(`smsgw_account_backlog{account="app"}`)) }
	campaign := r.Bind()
	for name, account := range map[string]string{"same-account": rig.App, "other-account": rig.Other} {
		for backlog() < million+10_000 {
			campaign.Flood(50_000, func(i int) *smpp.SubmitSM {
				return rig.SMS(fmt.Sprintf("447700900%03d", i%1000), "The sale starts today.")
			})
		}
		app := r.BindAs(smpp.Bind{SystemID: account})
		var waits []time.Duration
		for range samples * b.N {
			began := time.Now()
			app.Submit(withPriority("Your code is 481516.", 1))
			waits = append(waits, rig.Receive(b, "the priority message", arrivals).Sub(began))
			time.Sleep(20 * time.Millisecond) // so that the samples spread over the gateway's own chores
		}
		slices.Sort(waits)
		worst := waits[len(waits)-1]
		b.ReportMetric(waits[len(waits)/2].Seconds()*1000, name+"-median-ms")
		b.ReportMetric(worst.Seconds()*1000, name+"-worst-ms")
		if left := backlog(); worst > 100*time.Millisecond || left < million {
			b.Errorf("%s: the slowest took %v with %d queued, want at most 100ms with a million", name, worst, left)
		}
	}
	b.ReportMetric(0, "ns/op")
}
