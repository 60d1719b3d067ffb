package gateway

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/accounting"
)

// The bodies about an account's money. docs/credit.md describes the fields.
type (
	CreditRequest = accounting.CreditRequest
	CreditMade    = accounting.CreditMade
	Credit        = accounting.Credit
	Credits       = accounting.Credits
	Balance       = accounting.Balance
	Balances      = accounting.Balances
	Statement     = accounting.Statement
)

func moneyPath(account, subject string) string {
	return "/v1/accounts/" + url.PathEscape(account) + "/" + subject
}

// AddCredit adds credit to an account or, with a negative amount, corrects it. The idempotency key may be empty.
func (c Client) AddCredit(ctx context.Context, account, key string, credit CreditRequest) (CreditMade, error) {
	body, err := json.Marshal(credit)
	if err != nil {
		return CreditMade{}, err
	}
	c.key = key
	return call[CreditMade](ctx, c, http.MethodPost, moneyPath(account, "credits"), body)
}

// Credits takes the parameters of GET /v1/accounts/{name}/credits.
func (c Client) Credits(ctx context.Context, account string, query url.Values) (Credits, error) {
	return call[Credits](ctx, c, http.MethodGet, moneyPath(account, "credits?"+query.Encode()), nil)
}

// Balance returns one account's.
func (c Client) Balance(ctx context.Context, account string) (Balance, error) {
	return call[Balance](ctx, c, http.MethodGet, moneyPath(account, "balance"), nil)
}

// Balances returns those of the accounts that have a price list.
func (c Client) Balances(ctx context.Context) (Balances, error) {
	return call[Balances](ctx, c, http.MethodGet, "/v1/balances", nil)
}

// Statement takes the parameters of GET /v1/accounts/{name}/statement.
func (c Client) Statement(ctx context.Context, account string, query url.Values) (Statement, error) {
	return call[Statement](ctx, c, http.MethodGet, moneyPath(account, "statement?"+query.Encode()), nil)
}

// ExportStatement writes the same as CSV.
func (c Client) ExportStatement(ctx context.Context, account string, query url.Values, w io.Writer) error {
	return c.copy(ctx, http.MethodGet, moneyPath(account, "statement.csv?"+query.Encode()), w)
}
