package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/prices"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

// cheapAndDear has a cheap carrier that fails every message, and a dear one that delivers. Their lists have yet to be stored.
func cheapAndDear(t *testing.T) rig.Setup {
	reporting := func(state smpp.MessageState) func(*rig.Submit) {
		return func(s *rig.Submit) {
			receipt := sim.Receipt(s.SubmitSM, s.Accept("").ID, state, 0)
			_ = s.Session.Send(receipt, func(smpp.Result) {}) // a loss fails the test, which waits for each
		}
	}
	cheap, dear := rig.NewCarrier(t), rig.NewCarrier(t)
	cheap.Handle(reporting(smpp.StateUndeliverable))
	dear.Handle(reporting(smpp.StateDelivered))
	return rig.Setup{Account: `price_list = "retail"`, Rest: cheap.Table("cheap") + "price_list = \"cheap\"\nwindow = 100\n" + dear.Table("dear") + "price_list = \"dear\"\n" +
		"[[route]]\ncarriers = [\"dear\", \"cheap\"]\nchoose = \"cheapest\"\nrefuse_loss = true\n"}
}

func putSheet(r *rig.Rig, target, sheet string) rig.Answer {
	return r.Do(rig.Operator, http.MethodPut, "/v1/price-lists/"+target, sheet)
}

func storeSheets(r *rig.Rig) {
	for name, sheet := range map[string]string{
		"retail": "Country,Price\nGB,0.06\nFR,0.01\n", "cheap": "Land;Preis (ct)\nGB;3,125\nFR;2,5\n", "dear": "Prefix,Rate\n+44,0.05\n",
	} {
		rig.Equal(r.T, "the status of storing "+name, putSheet(r, name, sheet).Status, http.StatusCreated)
	}
}

// sendAndWait sends to numbers that follow each other, and returns once each message is final.
func sendAndWait(r *rig.Rig, first, count int) rig.Answer {
	r.AwaitLinks("cheap", 1)
	r.AwaitLinks("dear", 1)
	var numbers []string
	for i := range count {
		numbers = append(numbers, fmt.Sprintf(`"%d"`, first+i))
	}
	return r.Do(rig.App, http.MethodPost, "/v1/messages?wait=final&timeout=60s", `{"from": "Shop", "text": "Hello", "to": [`+strings.Join(numbers, ",")+`]}`)
}

const cheapIsPassedOver = `smsgw_carrier_passed_over_countries{carrier="cheap"}`

func TestUploadedPricesChooseTheCheapestCarrierThatDelivers(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, cheapAndDear(t))
	storeSheets(r)
	rig.Contains(t, putSheet(r, "dear", "Country,Price\nGB,1\nUK,2\n").Body, "line 3")
	rig.Equal(t, "the status of removing a list in use", r.Do(rig.Operator, http.MethodDelete, "/v1/price-lists/dear", "").Status, http.StatusConflict)
	rig.Equal(t, "the status of a carrier's list for an account", r.Do(rig.App, http.MethodGet, "/v1/price-lists/dear", "").Status, http.StatusForbidden)

	r.Kill()
	r.Start()
	rig.Contains(t, sendAndWait(r, 33612345678, 1).Body, `"code":"no_price"`)
	sendAndWait(r, 447700900100, 80)
	rig.Equal(t, "the countries where it is passed over", r.Metric(cheapIsPassedOver), 1)
	rig.Contains(t, printed(r, "route", "447700900999", "--account", rig.App), "pays 0.06", "0.03125", "passed over", "goes to dear")
	sendAndWait(r, 447700900999, 1)
	id := r.AwaitFound("to=447700900999", 1)[0].ID
	rig.Contains(t, r.Do(rig.Operator, http.MethodGet, "/v1/messages/"+id, "").Body, "dear costs 0.05; cheap costs 0.03125, delivers too little")
	if own := r.Do(rig.App, http.MethodGet, "/v1/messages/"+id, "").Body; strings.Contains(own, "cost") {
		t.Errorf("the account sees a cost: %s", own)
	}

	preview := rig.Decode[prices.PriceListUpdate](t, putSheet(r, "cheap?dry_run=true", "Country,Price\nGB,0.04\n"))
	rig.Equal(t, "the changes", []int{preview.Rises.Count, preview.Falls.Count, preview.Added.Count, preview.Removed.Count}, []int{1, 0, 0, 1})
	rig.Equal(t, "last week's cost", fmt.Sprint(preview.LastWeek), "[{carriers 80 2.50 3.20}]")
	exported := r.Do(rig.Operator, http.MethodGet, "/v1/price-lists/cheap/prices.csv", "").Body
	again := rig.Decode[prices.PriceListUpdate](t, putSheet(r, "cheap", exported))
	rig.Equal(t, "the changes that its own export makes", again.Rises.Count+again.Falls.Count+again.Added.Count+again.Removed.Count, 0)
}

func TestClusterSharesPriceListsAndWhatCarriersDeliver(t *testing.T) {
	t.Parallel()
	nodes := rig.StartCluster(t, cheapAndDear(t)).Nodes
	storeSheets(nodes[0])
	for i, r := range nodes { // none of them sees enough failures by itself
		sendAndWait(r, 447700900100+100*i, 40)
	}
	for _, r := range nodes {
		r.AwaitMetric(cheapIsPassedOver, 1)
	}
	preview := rig.Decode[prices.PriceListUpdate](t, putSheet(nodes[1], "retail", "Country,Price\nGB,0.07\n"))
	rig.Equal(t, "last week's revenue", fmt.Sprint(preview.LastWeek), "[{accounts 120 7.20 8.40}]")
	rig.Contains(t, printed(nodes[2], "prices", "show", "retail", "+447700900123"), "costs 0.07")
}
