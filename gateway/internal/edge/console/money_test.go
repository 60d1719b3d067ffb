package console

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/accounting"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func TestCreditIsAddedOnceAndShownToItsAccountWithoutCosts(t *testing.T) {
	t.Parallel()
	_, tables := rig.NewSpender(t)
	r := rig.Start(t, rig.Setup{Carrier: `price_list = "` + rig.FlatList + `"`, Rest: tables})
	admin, path := logIn(r, rig.Operator), "/accounts/"+rig.Thrifty+"/credit"
	mistyped := admin.post(path, url.Values{"amount": {"12,50"}, "key": {"k"}})
	rig.Equal(t, "the status of a mistyped amount", mistyped.Status, http.StatusUnprocessableEntity)
	rig.Contains(t, mistyped.Body, `value="12,50"`, "is not an amount")
	for range 2 {
		rig.Equal(t, "the status", admin.post(path, url.Values{"amount": {"12.50"}, "note": {"<b>Invoice"}, "key": {"k"}}).Status, http.StatusSeeOther)
	}
	sent := send(r, rig.Thrifty, handset, "Hello", "")
	r.Carrier.Take()
	r.Await(sent.ID, "sent")
	rig.Contains(t, admin.get(path).Body, "A credit of 12.50 is entered.", "12.47", "&lt;b&gt;Invoice", "by "+rig.Operator, "Messages to GB")
	rig.Contains(t, admin.get("/money").Body, "Margin", "12.47")
	rig.Contains(t, admin.get("/messages/"+sent.ID).Body, "<dt>Price</dt><dd>0.03", "<dt>Cost</dt><dd>0.03")

	customer := logIn(r, rig.Thrifty)
	for page, want := range map[string]string{"/account/credit": "12.47", "/usage": "0.03", "/messages/" + sent.ID: "0.03"} {
		body := customer.get(page).Body
		rig.Contains(t, body, want)
		for _, hidden := range []string{"Cost", "Margin", "Add credit", "by " + rig.Operator} {
			if strings.Contains(body, hidden) {
				t.Errorf("%s shows the account %q", page, hidden)
			}
		}
	}
}

func TestMoneyPageListsAnAccountThatOnlyCosts(t *testing.T) {
	usage := make([]accounting.UsageRow, 2)
	usage[0].Account, usage[0].Cost = "free", new(price.Unit)
	usage[1].Account, usage[1].Cost = "paying", new(price.Unit)
	rig.Equal(t, "the rows", moneyRows([]accounting.Balance{{Account: "paying"}}, usage), []moneyRow{
		{Balance: accounting.Balance{Account: "paying"}, Usage: usage[1]},
		{Balance: accounting.Balance{Account: "free"}, Usage: usage[0], Unpriced: true},
	})
}
