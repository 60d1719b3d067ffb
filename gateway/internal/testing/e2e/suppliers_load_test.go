package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/gateway/internal/tool/httpsim"
	"github.com/smsgw/smsgw/smpp"
)

// keepLedger has the supplier report to a ledger.
func (s *supplier) keepLedger(r *rig.Rig) *rig.Ledger {
	ledger := rig.NewLedger(r)
	s.connect(r)
	s.decide.Store(new(func(m *httpsim.Message) (fate httpsim.Fate) {
		state, answers := ledger.Forward(m.Text)
		if state != smpp.StateDelivered {
			fate.State = httpsim.Undeliverable
		}
		if answers {
			fate.Reply = m.Text
		}
		return fate
	}))
	return ledger
}

func onlyRouteTo(s *supplier) string { return fmt.Sprintf("[[route]]\ncarriers = [%q]\n", s.kind) }

// surviveFaultsOverHTTP is [surviveFaults] through a supplier. end is given the rig.
func surviveFaultsOverHTTP(t *testing.T, kind httpsim.Kind, dataDir string, rounds, each int, end func(*rig.Rig)) {
	const window = 20
	s := newSupplier(t, httpsim.Options{Kind: kind})
	r := rig.Start(t, rig.Setup{Public: true, DataDir: dataDir, Rest: s.table(fmt.Sprint("window = ", window)) + onlyRouteTo(s)})
	ledger := s.keepLedger(r)
	for range rounds {
		stop, before := ledger.Attend(r, smpp.Transceiver, 10, time.Millisecond), s.Counts().Taken
		rig.Eventually(t, "the supplier to be sent more", func() bool { return s.Counts().Taken >= before+each })
		end(r)
		stop()
		r.Start()
	}
	ledger.Settle(rounds * window)
}

func TestKillsUnderLoadLoseNothingThroughASupplier(t *testing.T) {
	t.Parallel()
	surviveFaultsOverHTTP(t, httpsim.Twilio, "", 2, 150, (*rig.Rig).Kill)
}

// BenchmarkOneSupplierLink sends through one link whose supplier takes 100 ms to answer, and ends when the last status is told.
// Run it with -benchtime 20000x.
func BenchmarkOneSupplierLink(b *testing.B) {
	for _, kind := range httpsim.Kinds {
		b.Run(string(kind), func(b *testing.B) {
			s := newSupplier(b, httpsim.Options{Kind: kind, Latency: 100 * time.Millisecond, Delay: 200 * time.Millisecond})
			s.decide.Store(new(func(*httpsim.Message) httpsim.Fate { return httpsim.Fate{} }))
			r := rig.Start(b, rig.Setup{Public: true, Rest: s.table("window = 400") + onlyRouteTo(s)})
			app, cpu := r.Bind(), r.CPU()
			b.ResetTimer()
			go app.Flood(b.N, func(i int) *smpp.SubmitSM {
				return rig.SMS(fmt.Sprintf("447700900%03d", i%1000), "Your code is 481516.")
			})
			for range b.N {
				app.Next()
			}
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "messages/s")
			b.ReportMetric(float64((r.CPU()-cpu).Microseconds())/float64(b.N), "gateway-cpu-µs/message")
		})
	}
}
