package accounting

import (
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/core/credit"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
)

// Balance is how an account's money stands.
type Balance struct {
	Account  string       `json:"account"`
	Balance  price.Amount `json:"balance" doc:"Its credits, less the prices of its messages, plus refunds. If it is negative, the account owes that."`
	Currency string       `json:"currency"`
	Prepaid  bool         `json:"prepaid"`

	Reserved   price.Amount  `json:"reserved,omitzero" doc:"Of the balance, what is set aside for follow-ups that may yet be sent."`
	Overdraft  price.Amount  `json:"overdraft,omitzero"`
	Available  *price.Amount `json:"available,omitempty" doc:"What a prepaid account can still spend: the balance and the overdraft, less what is reserved."`
	LowBalance price.Amount  `json:"low_balance,omitzero"`
	Low        bool          `json:"low,omitempty" doc:"Whether the balance is below low_balance."`
}

// Balances are those of the accounts that have a price list.
type Balances struct {
	Balances []Balance `json:"balances" nullable:"false" doc:"In order of name."`
	Currency string    `json:"currency"`
}

func (rt *Routes) registerBalances(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "get-balance", Method: http.MethodGet, Path: "/v1/accounts/{name}/balance", Summary: "Get an account's balance",
	}, rt.balance)
	huma.Register(api, huma.Operation{
		OperationID: "list-balances", Method: http.MethodGet, Path: "/v1/balances", Summary: "List the balances of the accounts with a price list (operators only)",
	}, rt.balances)
}

func showBalance(s *settings.Snapshot, name string, b credit.Balance) Balance {
	shown := Balance{Account: name, Balance: b.Amount(), Currency: s.Currency, Reserved: b.Reserved}
	if a := s.Account(name); a != nil && a.Prepaid {
		shown.Prepaid, shown.Overdraft, shown.LowBalance = true, a.Overdraft, a.LowBalance
		shown.Available = new(max(b.Available(a.Overdraft), 0))
		shown.Low = a.LowBalance > 0 && b.Amount() < a.LowBalance
	}
	return shown
}

func (rt *Routes) balance(ctx context.Context, in *AccountPath) (*endpoint.Output[Balance], error) {
	if err := rt.mayRead(ctx, in.Name); err != nil {
		return nil, err
	}
	b, err := rt.Engine.Credit.Balance(ctx, in.Name)
	if err != nil {
		return nil, rt.creditProblem(ctx, err)
	}
	return &endpoint.Output[Balance]{Body: showBalance(rt.Engine.Settings(), in.Name, b)}, nil
}

func (rt *Routes) balances(ctx context.Context, _ *struct{}) (*endpoint.Output[Balances], error) {
	if err := access.RequireOperator(ctx); err != nil {
		return nil, err
	}
	all, err := rt.Engine.Credit.Balances(ctx)
	if err != nil {
		return nil, rt.creditProblem(ctx, err)
	}
	s := rt.Engine.Settings()
	list := Balances{Balances: make([]Balance, 0, len(all)), Currency: s.Currency}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		list.Balances = append(list.Balances, showBalance(s, name, all[name]))
	}
	return &endpoint.Output[Balances]{Body: list}, nil
}
