package e2e

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

// The time of a change is that of its request, which is answered once it is in force. Meanwhile one application submits
// without a pause, and its longest wait shows whether traffic stalls. Run it with -benchtime 30x on a quiet machine.
func BenchmarkChangeAmongTenThousandAccounts(b *testing.B) {
	var tables strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&tables, "[[account]]\nname = \"a%d\"\npassword = \"secret\"\nnumbers = [\"1555%07d\"]\n", i, i)
	}
	r := rig.Start(b, rig.Setup{Rest: tables.String()})
	r.Carrier.Handle(func(s *rig.Submit) { s.Accept("") })
	configured(r, http.StatusCreated, "PUT /v1/accounts/new", `{"password": "secret"}`)
	app := r.Bind()

	var (
		sender         sync.WaitGroup
		changes, waits []time.Duration
	)
	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	sender.Go(func() {
		for ctx.Err() == nil {
			began := time.Now()
			if err := app.Call(b.Context(), rig.SMS(handset, "Your code is 481516.")).Err; err != nil {
				b.Error(err)
				return
			}
			waits = append(waits, time.Since(began))
		}
	})
	for b.Loop() {
		began := time.Now()
		configured(r, http.StatusOK, "PATCH /v1/accounts/new", fmt.Sprintf(`{"rate": %d}`, len(changes)+1))
		changes = append(changes, time.Since(began))
	}
	stop()
	sender.Wait()
	b.ReportMetric(slices.Max(changes).Seconds()*1000, "worst-change-ms")
	b.ReportMetric(slices.Max(waits).Seconds()*1000, "worst-submit-ms")
	if slices.Max(changes) > time.Second {
		b.Errorf("the slowest change took %v, want at most a second", slices.Max(changes))
	}
}
