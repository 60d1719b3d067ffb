package e2e

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"testing"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

func fetch[T any](r *rig.Rig, user, path string) T {
	r.T.Helper()
	return rig.Decode[T](r.T, r.Do(user, http.MethodGet, path, ""))
}

// squeezed is what a command printed, without the padding of its columns.
func squeezed(r *rig.Rig, args ...string) string {
	r.T.Helper()
	return regexp.MustCompile(` +`).ReplaceAllString(printed(r, args...), " ")
}

func TestTrafficShowsASilentCarrierAndAnAccountOnlyItsOwn(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carriers: []string{"a", "b"}, Rest: "[[route]]\nname = \"uk\"\nprefixes = [\"44\"]\ncarriers = [\"a\"]\n[[route]]\nname = \"rest\"\ncarriers = [\"b\"]\n"})
	app := r.Bind()
	for _, state := range []smpp.MessageState{smpp.StateDelivered, smpp.StateUndeliverable} {
		id := app.Submit(rig.SMS(handset, "hello"))
		r.Carrier.Take().Report(state)
		app.ExpectReceipt(id, state)
	}
	id := r.BindAs(smpp.Bind{SystemID: rig.Other}).Submit(rig.SMS("14165550100", "hello"))
	r.Carriers["b"].Take()
	r.Await(id, "sent")

	rig.Contains(t, squeezed(r, "traffic"), "\na 2 1 1 50.0% 0 ", "\nb 1 0 0 - 1 - - -\n", "\nall 3 1 1 50.0% 1 ")
	rig.Contains(t, squeezed(r, "traffic", "--by", "country", "--carrier", "b"), "\nCA 1 0 0 - 1 ", "\nall 1 ")
	rig.Contains(t, squeezed(r, "traffic", "--by", "time", "--country", "gb"), "\nall 2 ")
	for by, want := range map[string]string{"account": rig.Other, "carrier": "b", "country": "CA"} {
		own := fetch[gateway.Traffic](r, rig.Other, "/v1/traffic?by="+by)
		rig.Equal(t, "by "+by, fmt.Sprint(len(own.Lines), own.Lines[0].Name, own.All.Total.Submitted, len(own.All.Points)), fmt.Sprint(1, want, 1, 60))
	}
	rig.Equal(t, "another's traffic", r.Do(rig.Other, http.MethodGet, "/v1/traffic?account=app", "").Status, http.StatusForbidden)
	for _, query := range []string{"last=25h", "last=soon", "step=90s", "step=0s", "last=24h&step=1m", "step=2000000h", "by=colour", "country=44"} {
		rig.Equal(t, query, r.Do(rig.Operator, http.MethodGet, "/v1/traffic?"+query, "").Status, http.StatusUnprocessableEntity)
	}
	for series, want := range map[string]float64{
		`sent_total{carrier="a"}`: 2, `receipts_total{carrier="a"}`: 2, `final_total{carrier="a",outcome="failed"}`: 1,
		`receipt_delay_seconds_bucket{carrier="a",le="3600"}`: 2, `sent_total{carrier="b"}`: 1, `receipts_total{carrier="b"}`: 0,
	} {
		rig.Equal(t, series, r.Metric("smsgw_carrier_"+series), want)
	}
}

func awaitLimit(r *rig.Rig, limit string) {
	r.T.Helper()
	rig.Eventually(r.T, "the link's limit to be "+limit, func() bool {
		return string(fetch[gateway.Status](r, rig.Operator, "/v1/status").Carriers[0].Binds[0].Limit) == limit
	})
}

func TestStatusNamesWhatLimitsALink(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carrier: "window = 2\nmode = \"pair\""})
	awaitLimit(r, "idle")
	app := r.Bind()
	app.Flood(20, func(int) *smpp.SubmitSM { return rig.SMS(handset, "hello") })
	first, second := r.Carrier.Next(), r.Carrier.Next()
	awaitLimit(r, "window")
	first.Refuse(smpp.StatusThrottled)
	awaitLimit(r, "throttling")
	rig.Contains(t, squeezed(r, "status"), "\na 1 1 of 1 throttling ", "ESME_RTHROTTLED")

	r.Carrier.Handle(func(s *rig.Submit) { s.Refuse(smpp.StatusSubmitFailed) })
	second.Refuse(smpp.StatusSubmitFailed)
	awaitLimit(r, "failing")
	rig.Equal(t, "the metric", r.Metric(`smsgw_carrier_failing{carrier="a"}`), 1)
	r.Carrier.SetDown(true)
	awaitLimit(r, "down")
	r.AwaitMetric(`smsgw_carrier_connections_down{carrier="a"}`, 2)
	rig.Equal(t, "readiness without a carrier", r.Do("", http.MethodGet, "/readyz", "").Status, http.StatusOK)
}

func TestStatusNamesTheRateAndAPauseAsLimits(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carrier: "rate = 0.001\nburst = 1"})
	r.Bind().Flood(2, func(int) *smpp.SubmitSM { return rig.SMS(handset, "hello") })
	awaitLimit(r, "rate")
	r.Do(rig.Operator, http.MethodPost, "/v1/carriers/a/pause", "")
	awaitLimit(r, "paused")
}

func TestGatewayThatRefusesSubmitsIsHealthyButNotReady(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Rest: "[storage]\nmin_free = \"1000TiB\""})
	rig.Equal(t, "health", r.Do("", http.MethodGet, "/healthz", "").Status, http.StatusOK)
	rig.Equal(t, "readiness", r.Do("", http.MethodGet, "/readyz", "").Status, http.StatusServiceUnavailable)
}

func TestEveryMetricInTheAlertRulesAndTheManualExists(t *testing.T) {
	t.Parallel()
	cluster := rig.NewCarrier(t).Address // it need only be a port of ours
	r := rig.Start(t, rig.Setup{
		Account: "price_list = \"retail\"\nprepaid = true\nlow_balance = \"5.00\"",
		Rest:    settingstest.PriceList(t, "retail", "Country,Price\nGB,0.04\n") + fmt.Sprintf("[elasticsearch]\naddresses = [\"http://%s\"]", cluster),
	})
	node := rig.NewCluster(t, rig.Setup{}).Nodes[0]
	node.Start()
	metrics := r.Do("", http.MethodGet, "/metrics", "").Body + node.Do("", http.MethodGet, "/metrics", "").Body
	rig.Contains(t, metrics, "\ngo_goroutines ", "\nsmsgw_go_goroutines ", "\nprocess_open_fds ", "\nsmsgw_process_open_fds ")
	for _, file := range []string{"../../../../systemd/smsgw.rules.yml", "../../../../docs/monitoring.md"} {
		text, err := os.ReadFile(file)
		rig.Must(t, err)
		names := regexp.MustCompile(`smsgw_\w*[a-z]\b`).FindAllString(string(text), -1)
		rig.Equal(t, file+" names metrics", len(names) > 0, true)
		for _, name := range names {
			rig.Contains(t, metrics, "# TYPE "+name+" ")
		}
	}
}
