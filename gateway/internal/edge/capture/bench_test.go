package capture

import (
	"bytes"
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

// BenchmarkMessage taps the eight PDUs of a round trip. A busy session reads and writes many at a time.
func BenchmarkMessage(b *testing.B) {
	submit := &smpp.SubmitSM{Source: shop, Dest: handset, ShortMessage: []byte("Your code is 4711. It is good for ten minutes.")}
	for _, c := range []struct {
		batch    int
		dropText bool
	}{{1, false}, {32, false}, {32, true}} {
		b.Run(fmt.Sprintf("batch=%d/drop_text=%v", c.batch, c.dropText), func(b *testing.B) {
			s, app := idle(settings(c.dropText))
			binds := []*Bind{app, s.openIdle()}
			var runs [][]byte
			for _, body := range []smpp.Body{submit, &smpp.SubmitSMResp{MessageID: "0123456789abcdef"}, sim.Receipt(submit, "0123456789abcdef", smpp.StateDelivered, 0), new(smpp.DeliverSMResp)} {
				runs = append(runs, bytes.Repeat(encode(b, body), c.batch))
			}
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				for j := 0; i%c.batch == 0 && j < 8; j++ {
					binds[j/4].Tap(runs[j%4], j%2 == 0)
				}
			}
		})
	}
}

func BenchmarkIdleBind(b *testing.B) {
	const binds = 5000
	hello, alive := encode(b, &smpp.Bind{SystemID: "app", Password: "secret"}, new(smpp.BindResp)), encode(b, new(smpp.EnquireLink))
	heap := func() float64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return float64(m.HeapAlloc)
	}
	for b.Loop() {
		sessions, s := make([]smpp.Session, binds), New(settings(false))
		before := heap()
		for i := range sessions {
			bind := &Bind{store: s, side: &s.applications, session: &sessions[i]}
			s.open[bind.session] = bind
			bind.Tap(slices.Concat(hello, bytes.Repeat(alive, 100)), false)
		}
		b.ReportMetric((heap()-before)/binds, "B/bind")
		runtime.KeepAlive(s)
	}
}
