package e2e

import (
	"fmt"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

const ledgerWindow = 100

var ledgerCarrier = fmt.Sprintf("window = %d\nrebind_delay = \"10ms\"", ledgerWindow)

// surviveFaults ends the gateway again and again under load. Each end may repeat a window of messages, and lose none.
func surviveFaults(r *rig.Rig, rounds, each int, end func()) {
	ledger := rig.NewLedger(r)
	for round := range rounds {
		stop := ledger.Load()
		ledger.AwaitMore(each * (1 + round%3))
		end()
		stop()
		r.Start()
	}
	ledger.Settle(rounds * ledgerWindow)
}

func TestKillsUnderLoadLoseNothing(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carrier: ledgerCarrier})
	surviveFaults(r, 5, 1500, r.Kill)
}
