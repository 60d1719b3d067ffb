package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/smpp"
)

const appMoney = "/v1/accounts/" + rig.App

// A shop is a gateway whose account is prepaid, and whose carrier has prices.
type shop struct {
	*rig.Rig
	hooks *endpoint
}

func TestMoneyIsChargedRefundedAndReportedExactly(t *testing.T) {
	t.Parallel()
	s := shop{hooks: newEndpoint(t)}
	setup := rig.Setup{
		Account: s.hooks.keys() + "price_list = \"retail\"\nprepaid = true\nlow_balance = \"0.05\"\n",
		Carrier: `price_list = "wholesale"`,
	}
	for name, sheet := range map[string]string{"retail": "GB,0.04\nFR,0.07", "wholesale": "GB,0.0315\nFR,0.08"} {
		file := filepath.Join(t.TempDir(), "prices.csv")
		rig.Must(t, os.WriteFile(file, []byte("Country,Price\n"+sheet), 0o600))
		setup.Rest += fmt.Sprintf("[[price_list]]\nname = %q\nfile = %q\n", name, file)
	}
	s.Rig = rig.Start(t, setup)
	s.withoutCreditEachEdgeRefuses()
	s.creditIsEnteredOnceByAdmins()
	s.messagesHavePricesAndCosts()

	printed(s.Rig, "erase", handset)
	archive := filepath.Join(s.Dir, "backup")
	printed(s.Rig, "backup", archive)
	restored := shop{Rig: rig.New(t, setup)}
	printed(restored.Rig, "restore", archive)
	restored.Start()
	s.reportsAddUp()
	restored.reportsAddUp()
}

func (s shop) jasmin(path, more string) string {
	a := s.Do("", http.MethodGet, path+"?username=app&password="+rig.Password+more, "")
	return fmt.Sprint(a.Status, " ", a.Body)
}

func (s shop) withoutCreditEachEdgeRefuses() {
	expectRefusal(s.Rig, s.Do(rig.App, http.MethodPost, "/v1/messages", `{"to": "`+handset+`", "text": "x"}`), http.StatusPaymentRequired, `"code":"no_credit"`)
	app := s.Bind()
	app.Expect(rig.SMS(handset, "x"), smpp.StatusSubmitFailed)
	app.Expect(rig.SMS("12025550123", "x"), smpp.StatusInvalidDest)
	rig.Contains(s.T, s.jasmin("/cgi-bin/sendsms", "&text=x&to="+handset), "402 Not enough credit")
	rig.Contains(s.T, s.jasmin("/send", "&content=x&to="+handset), `403 Error "Cannot charge submit_sm`)
	rig.Contains(s.T, s.jasmin("/send", "&content=x&to=12025550123"), "400 ", "no price for this number in US")
	rig.Equal(s.T, "a rate", s.jasmin("/rate", "&to="+handset), `200 {"unit_rate": 0.04, "submit_sm_count": 1}`)
	rig.Equal(s.T, "a long text's", s.jasmin("/rate", "&to=33639981234&content="+strings.Repeat("x", 200)), `200 {"unit_rate": 0.07, "submit_sm_count": 2}`)
	rig.Equal(s.T, "one without a price", s.jasmin("/rate", "&to=12025550123"), `412 "No route found"`)
	rig.Equal(s.T, "a stray argument", s.jasmin("/balance", "&to=1"), `400 "Argument [to] is unknown."`)
	rig.Equal(s.T, "a wrong password", s.jasmin("/balance", "x"), `403 "Authentication failure for username:app"`)
}

func (s shop) creditIsEnteredOnceByAdmins() {
	for _, body := range []string{`{"amount": 1}`, `{"amount": "1,50"}`, `{"amount": "0"}`, `{"amount": "0.0000001"}`, `{"amount": "-1"}`, `{}`} {
		expectRefusal(s.Rig, s.Do(rig.Operator, http.MethodPost, appMoney+"/credits", body), http.StatusUnprocessableEntity, "body.amount")
	}
	expectRefusal(s.Rig, s.Do(rig.App, http.MethodPost, appMoney+"/credits", `{"amount": "1"}`), http.StatusForbidden)
	expectRefusal(s.Rig, s.Do(rig.Other, http.MethodGet, appMoney+"/balance", ""), http.StatusForbidden)
	for range 2 {
		rig.Contains(s.T, printed(s.Rig, "credit", "add", rig.App, "0.30", "--note", "=Invoice 7", "--idempotency-key", "k"), "Entry 1 ", "The balance is 0.30.")
	}
	rig.Contains(s.T, printed(s.Rig, "credit", "deduct", rig.App, "0.04"), "The balance is 0.26.")
	rig.Contains(s.T, printed(s.Rig, "audit"), "entry 1: a credit of 0.30", "repeats entry 1", "entry 2: a correction of -0.04")
	rig.Equal(s.T, "Jasmin's balance", s.jasmin("/balance", ""), `200 {"balance": 0.26, "sms_count": "ND"}`)
}

func (s shop) messagesHavePricesAndCosts() {
	t := s.T
	rig.Equal(t, "a dry run's price", post(s.Rig, "?dry_run=true", `{"to": "33639981234", "text": "x"}`).Preview[0].Price, "0.07")
	sent := post(s.Rig, "", `{"to": ["`+handset+`", "12025550123"], "text": "`+strings.Repeat("x", 200)+`"}`).Messages
	rig.Equal(t, "the prices and codes", sent[0].Price+sent[0].Code+" "+sent[1].Price+sent[1].Code, "0.08 no_price")
	s.Carrier.Take().Report(smpp.StateDelivered)
	s.Carrier.Take().Report(smpp.StateUndeliverable)
	rig.Equal(t, "the cost", s.Await(sent[0].ID, "undeliverable").Cost, "0.063")
	for _, path := range []string{"/v1/messages/" + sent[0].ID, "/v1/messages", "/v1/messages.csv", "/v1/usage", "/v1/usage.csv"} {
		body := s.Do(rig.App, http.MethodGet, path, "").Body
		if !strings.Contains(body, "0.08") || strings.Contains(body, "0.063") || strings.Contains(body, "cost") || strings.Contains(body, "margin") {
			t.Errorf("%s should show the account its price, and no cost: %s", path, body)
		}
	}

	postOne(s.Rig, "33639981234", "x", "")
	s.Carrier.Take()
	refused := postOne(s.Rig, "33639981234", "x", "")
	told := s.hooks.next(http.StatusOK)
	for told.Type == "message.status" {
		told = s.hooks.next(http.StatusOK)
	}
	rig.Contains(t, told.body, `"type":"account.low_balance"`, `"balance":"0.04"`, `"low_balance":"0.05"`)
	s.Carrier.Next().Refuse(smpp.StatusInvalidDest)
	m := s.Await(refused.ID, "rejected")
	rig.Equal(t, "the price and the refund", []string{m.Price, lastEvent(m).Refund}, []string{"0.00", "0.07"})
	rig.Equal(t, "the metric", s.Metric(`smsgw_account_balance{account="app"}`), 0.11)
}

func lastEvent(m index.Message) index.Event { return m.Timeline[len(m.Timeline)-1] }

func (s shop) reportsAddUp() {
	const always = "?from=2020-01-01&to=2099-01-01"
	rig.Contains(s.T, printed(s.Rig, "usage", "--csv", "--from", "2020-01-01", "--by", "country"),
		",inbound,billable_parts,revenue,cost,margin\n,,,FR,2,2,0,1,1,0,0,1,0.07,0.08,-0.01\n,,,GB,1,2,0,1,2,0,0,2,0.08,0.063,0.017\n")
	rig.Contains(s.T, s.Do(rig.App, http.MethodGet, appMoney+"/statement.csv"+always, "").Body,
		"\nopening_balance,2020-01-01,,,0.00,,\ncredit,", ",,,0.30,,'=Invoice 7\ncorrection,",
		",,,-0.04,,\ncharge,,FR,2,-0.14,,\ncharge,,GB,2,-0.08,,\nrefund,,FR,1,0.07,,\nclosing_balance,2099-01-01,,,0.11,,\n")
	for query, want := range map[string]string{"?from=2020-01-01&to=2020-01-31": "0.00 0.00", "?from=2099-01-01&to=2099-01-31": "0.11 0.11"} {
		other := rig.Decode[gateway.Statement](s.T, s.Do(rig.App, http.MethodGet, appMoney+"/statement"+query, ""))
		rig.Equal(s.T, "the balances of "+query, fmt.Sprint(other.OpeningBalance, " ", other.ClosingBalance), want)
	}
	rig.Contains(s.T, printed(s.Rig, "verify"), "The recount confirms 1 balance.")
	rig.Contains(s.T, printed(s.Rig, "credit", "add", rig.App, "0.30", "--note", "=Invoice 7", "--idempotency-key", "k"), "Entry 1 ", "The balance is 0.11.")
}
