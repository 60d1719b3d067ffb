package accounting

import (
	"maps"
	"slices"

	"github.com/smsgw/smsgw/gateway/internal/core/credit"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/report/ledger"
)

// RecountedBalance is an account's balance as its credits and its messages have it.
type RecountedBalance struct {
	Account string       `json:"account"`
	Credits price.Amount `json:"credits" doc:"The sum of its credits and corrections."`
	Charges price.Amount `json:"charges" doc:"The prices of its messages after refunds, also of those that are no longer stored."`
	Balance price.Amount `json:"balance"`
	Agrees  bool         `json:"agrees" doc:"Whether the running sums, which the gateway goes by, say the same."`
}

// recountBalances returns one journal's view of each account that has had credit or a charge, in order of name.
func recountBalances(d *shared.Documents, charges map[string]ledger.Recounted) (balances []RecountedBalance, err error) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(charges)), credit.Accounts(d))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		b := RecountedBalance{Account: name, Charges: charges[name].Counted.Spent}
		for e, err := range credit.Entries(d, name, 0) {
			if err != nil {
				return nil, err
			}
			b.Credits += e.Amount
		}
		credited, err := credit.Credited(d, name)
		if err != nil {
			return nil, err
		}
		b.Balance = b.Credits - b.Charges
		b.Agrees = b.Credits == credited && charges[name].Counted == charges[name].Running
		balances = append(balances, b)
	}
	return balances, nil
}

// mergeBalances adds up the journals' charges. Each journal has all of the credits.
func mergeBalances(ledgers []Ledger) (balances []RecountedBalance) {
	sums := make(map[string]RecountedBalance)
	for _, l := range ledgers {
		for _, b := range l.Balances {
			if sum, seen := sums[b.Account]; seen {
				b.Credits = sum.Credits
				b.Charges += sum.Charges
				b.Balance = b.Credits - b.Charges
				b.Agrees = b.Agrees && sum.Agrees
			}
			sums[b.Account] = b
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sums)) {
		balances = append(balances, sums[name])
	}
	return balances
}

// Disagreeing returns the accounts whose balances a recount does not confirm.
func (l Ledger) Disagreeing() (accounts []string) {
	for _, b := range l.Balances {
		if !b.Agrees {
			accounts = append(accounts, b.Account)
		}
	}
	return accounts
}
