package console

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/accounting"
)

// maxMoneyRows are shown. The totals cover them all.
const maxMoneyRows = 1000

type moneyPage struct {
	accounting.Usage
	Total   accounting.UsageRow
	Rows    []moneyRow
	Omitted int64
	Fault   string
}

// A moneyRow is an account that has a price list, or whose messages have cost something.
type moneyRow struct {
	accounting.Balance
	Usage    accounting.UsageRow
	Unpriced bool // it has no price list, and so no balance
}

// period returns the days and the zone that the page's form names.
func (v *visit) period() url.Values {
	query := v.params("from", "to")
	query.Set("zone", cmp.Or(v.Param("zone"), v.Zone()))
	return query
}

func money(v *visit) error {
	balances, err := get[accounting.Balances](v, "/v1/balances", nil)
	if err != nil {
		return err
	}
	query := v.period()
	var p moneyPage
	query.Set("by", "account")
	p.Usage, err = get[accounting.Usage](v, "/v1/usage", query)
	var status int
	if status, p.Fault, err = mistyped(err); err != nil {
		return err
	}
	p.Total = p.Usage.Total()
	p.Currency = balances.Currency
	for _, row := range moneyRows(balances.Balances, p.Usage.Rows) {
		switch {
		case !strings.Contains(strings.ToLower(row.Account), strings.ToLower(v.Param("q"))):
		case len(p.Rows) == maxMoneyRows:
			p.Omitted++
		default:
			p.Rows = append(p.Rows, row)
		}
	}
	return renderAs(v, status, "money", p)
}

// moneyRows returns rows that add up to the total of the usage.
func moneyRows(balances []accounting.Balance, usage []accounting.UsageRow) (rows []moneyRow) {
	used := make(map[string]accounting.UsageRow)
	for _, r := range usage {
		used[r.Account] = r
	}
	for _, b := range balances {
		rows = append(rows, moneyRow{Balance: b, Usage: used[b.Account]})
		delete(used, b.Account)
	}
	for _, r := range usage {
		if _, left := used[r.Account]; left && r.Cost != nil {
			rows = append(rows, moneyRow{Balance: accounting.Balance{Account: r.Account}, Usage: r, Unpriced: true})
		}
	}
	return rows
}

type creditPage struct {
	Balance    accounting.Balance
	Statement  accounting.Statement
	CSV        string
	Fault      string // in the period
	EntryFault string
	Key        string // so that a form which is sent twice adds its credit once
}

// creditPath returns the API's path about the money of the account that the address names, or else of the user's own.
func (v *visit) creditPath(subject string) string {
	return "/v1/accounts/" + url.PathEscape(cmp.Or(v.r.PathValue("name"), v.Name())) + "/" + subject
}

func accountCredit(v *visit) error { return showCredit(v, http.StatusOK, "") }

func showCredit(v *visit, status int, entryFault string) (err error) {
	p := creditPage{EntryFault: entryFault, Key: rand.Text(), CSV: address("/download"+v.creditPath("statement.csv"), v.period())}
	if p.Balance, err = get[accounting.Balance](v, v.creditPath("balance"), nil); err != nil {
		return err
	}
	p.Statement, err = get[accounting.Statement](v, v.creditPath("statement"), v.period())
	periodStatus, fault, err := mistyped(err)
	if err != nil {
		return err
	}
	p.Fault = fault
	return renderAs(v, max(status, periodStatus), "credit", p)
}

func addCredit(v *visit) error {
	body, err := json.Marshal(accounting.CreditRequest{Amount: v.Param("amount"), Note: v.Param("note")})
	if err != nil {
		return err
	}
	once := http.Header{"Idempotency-Key": {v.Param("key")}}
	made, err := askWith[accounting.CreditMade](v, apiCall{method: http.MethodPost, target: v.creditPath("credits"), header: once, body: body})
	status, fault, err := mistyped(err)
	switch {
	case err != nil:
		return err
	case fault != "":
		return showCredit(v, status, strings.TrimPrefix(fault, "body."))
	default:
		return v.done(v.Path(), strings.TrimSpace(fmt.Sprintf("A %s of %v %s", made.Kind(), made.Amount, made.Currency))+" is entered.")
	}
}
