package monitor

import (
	"context"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/price"
)

// balancesWithin keeps a scrape well inside Prometheus's default timeout.
const balancesWithin = 3 * time.Second

// collectBalances gives the whole gateway's balances, so every node has the same. It leaves them out while a journal does not answer.
func (rt *Routes) collectBalances(out scrape) {
	s := rt.Engine.Settings()
	if !s.Priced {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), balancesWithin)
	defer cancel()
	balances, err := rt.Engine.Credit.Balances(ctx)
	out.gauge("balances_known", "Whether every journal has answered for the accounts' balances.", number(err == nil))
	inUnits := func(a price.Amount) float64 { return float64(a) / float64(price.Unit) }
	for name, b := range balances {
		out.gauge("account_balance", "Credits less prices plus refunds, in the gateway's currency.", inUnits(b.Amount()), "account", name)
	}
	for _, a := range s.Accounts {
		if a.Prepaid && a.LowBalance > 0 {
			out.gauge("account_low_balance", "The balance below which a prepaid account counts as low.", inUnits(a.LowBalance), "account", a.Name)
		}
	}
}
