package console

import (
	"fmt"
	"net/http"
	"net/url"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/accounting"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/customer"
)

// accountPages returns the pages about one account. Each has an address for operators, and one for the account itself.
func accountPages() map[string]page {
	accounts := keyOwners("accounts")
	operators := keyOwners("operators")
	all := map[string]page{
		"GET /account":                       ownAccount(accountOverview),
		"GET /accounts/{name}/overview":      accountOverview,
		"GET /operators/{name}/keys":         operators.list,
		"POST /operators/{name}/keys":        operators.create,
		"GET /operators/{name}/keys/revoke":  operators.confirmRevoke,
		"POST /operators/{name}/keys/revoke": operators.revoke,
	}
	for pattern, p := range map[string]page{
		"GET %s/keys": accounts.list, "POST %s/keys": accounts.create,
		"GET %s/keys/revoke": accounts.confirmRevoke, "POST %s/keys/revoke": accounts.revoke,
		"GET %s/webhook": webhookForm, "POST %s/webhook": setWebhook,
		"GET %s/webhook/remove": confirmRemoveWebhook, "POST %s/webhook/remove": removeWebhook,
		"GET %s/send": sendForm, "POST %s/send": sendTest,
	} {
		all[fmt.Sprintf(pattern, "/accounts/{name}")] = p
		all[fmt.Sprintf(pattern, "/account")] = ownAccount(p)
	}
	return all
}

// ownAccount serves a page about an account, at an address without its name, to that account.
func ownAccount(p page) page {
	return func(v *visit) error {
		if v.user.Account == nil {
			return &refusal{http.StatusForbidden, "this page is a customer's own; open the account under Settings"}
		}
		v.r.SetPathValue("name", v.user.Account.Name)
		return p(v)
	}
}

// accountRoute returns the API's path for something of the account that the page is about.
func (v *visit) accountRoute(rest string) string {
	return "/v1/accounts/" + url.PathEscape(v.r.PathValue("name")) + rest
}

type accountPage struct {
	customer.AccountOverview
	Month   accounting.UsageRow
	NoUsage string // why
}

func accountOverview(v *visit) (err error) {
	var p accountPage
	if p.AccountOverview, err = get[customer.AccountOverview](v, v.accountRoute("/overview"), nil); err != nil {
		return err
	}
	month, err := get[accounting.Usage](v, "/v1/usage", url.Values{"account": {p.Name}, "by": {"account"}})
	p.NoUsage, err = unavailable(err)
	if err != nil {
		return err
	}
	if len(month.Rows) > 0 {
		p.Month = month.Rows[0]
	}
	return render(v, "account", p)
}
