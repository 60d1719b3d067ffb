package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

// BenchmarkCPUWithPrices compares the gateway's CPU for a round trip without prices, and with a prepaid account
// and a carrier that have a thousand each. The two take turns, so that a busy machine slows both alike.
func BenchmarkCPUWithPrices(b *testing.B) {
	const turns, each = 6, 20_000
	sheet := []byte("Prefix,Price\n")
	for i := range 1000 {
		sheet = fmt.Appendf(sheet, "447700900%03d,0.0%d\n", i, 100+i)
	}
	file := filepath.Join(b.TempDir(), "prices.csv")
	rig.Must(b, os.WriteFile(file, sheet, 0o600))
	const window, list = "window = 1000\n", "price_list = \"all\"\n"
	plain := rig.Start(b, rig.Setup{Carrier: window})
	priced := rig.Start(b, rig.Setup{Account: list + "prepaid = true", Carrier: window + list, Rest: fmt.Sprintf("[[price_list]]\nname = \"all\"\nfile = %q", file)})
	printed(priced, "credit", "add", rig.App, "1000000")

	gateways := []*rig.Rig{plain, priced}
	ledgers := []*rig.Ledger{rig.NewLedger(plain), rig.NewLedger(priced)}
	seconds := make([]float64, len(gateways))
	for range turns * b.N {
		for i, r := range gateways {
			before := r.Metric("process_cpu_seconds_total")
			stop := ledgers[i].Load()
			ledgers[i].AwaitMore(each)
			stop()
			seconds[i] += r.Metric("process_cpu_seconds_total") - before
		}
	}
	micros := func(i int) float64 {
		accepted, _ := ledgers[i].Counts()
		return seconds[i] * 1e6 / float64(accepted)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(micros(0), "plain-µs")
	b.ReportMetric(micros(1), "priced-µs")
	if more := 100 * (micros(1)/micros(0) - 1); more > 10 {
		b.Errorf("prices cost %.1f%% more CPU, want at most 10%%", more)
	}
}
