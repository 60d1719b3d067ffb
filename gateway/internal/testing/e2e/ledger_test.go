package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

const ledgerWindow = 100

var ledgerCarrier = fmt.Sprintf("window = %d\nrebind_delay = \"10ms\"", ledgerWindow)

// surviveFaults ends the gateway again and again under load. Each end may repeat a window of messages, and lose none.
// Each message is paid for once, and a second account that is always short of credit is never overdrawn.
func surviveFaults(t *testing.T, dataDir string, rounds, each int, end func(*rig.Rig)) {
	const credit = 100_000 * price.Unit
	spender, tables := rig.NewSpender(t)
	r := rig.Start(t, rig.Setup{Account: fmt.Sprintf("price_list = %q\nprepaid = true", rig.FlatList), Carrier: ledgerCarrier, Rest: tables, DataDir: dataDir})
	printed(r, "credit", "add", rig.App, credit.String())
	ledger := rig.NewLedger(r)
	for round := range rounds {
		stop, stopSpending := ledger.Load(), spender.Load(r)
		ledger.AwaitMore(each * (1 + round%3))
		end(r)
		stop()
		stopSpending()
		r.Start()
	}
	ledger.Settle(rounds * ledgerWindow)
	spender.Settle(r)
	// A message that was stored just before an end was never acknowledged, but is sent and paid for.
	rig.Eventually(t, "a charge for each message that the carrier got", func() bool {
		balance := rig.Decode[gateway.Balance](t, r.Do(rig.App, http.MethodGet, appMoney+"/balance", "")).Balance
		return balance == credit-rig.PartPrice*price.Amount(ledger.Distinct())
	})
}

func TestKillsUnderLoadLoseNothing(t *testing.T) {
	t.Parallel()
	surviveFaults(t, "", 5, 1500, (*rig.Rig).Kill)
}
