package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/smpp"
)

// The guard's period of learning ends with its hundredth message.
const guarded = "pumping_learning = \"1ms\"\nrecipient_limit = 2\n"

const (
	usualNumbers  = 447700900100
	pumpedNumbers = 33639980000
	pumpedRange   = "+33639980"
)

// postRun sends one request to n consecutive numbers. No carrier gets them, since they are scheduled.
func postRun(r *rig.Rig, first, n int) []index.Message {
	r.T.Helper()
	to := make([]string, n)
	for i := range to {
		to[i] = fmt.Sprint(first + i)
	}
	list, err := json.Marshal(to)
	rig.Must(r.T, err)
	return post(r, "", fmt.Sprintf(`{"to": %s, "text": "Your code"%s}`, list, later())).Messages
}

func codeFor(r *rig.Rig, to int) string {
	r.T.Helper()
	return postRun(r, to, 1)[0].Code
}

func onlyIncident(r *rig.Rig) string {
	r.T.Helper()
	list := fetch[gateway.Incidents](r, rig.Operator, "/v1/pumping/incidents")
	var all []string
	for _, in := range list.Incidents {
		all = append(all, fmt.Sprintf("%s %s: %d marked for %s, %d blocked for %s", in.Signal, in.Range, in.Marked, in.Spent, in.Blocked, in.Saved))
	}
	return strings.Join(all, "; ") + list.Incomplete
}

func TestPumpingIsMarkedThenBlockedAndRememberedAcrossAKillAndAStop(t *testing.T) {
	t.Parallel()
	e := newEndpoint(t)
	setup := func(mode string) rig.Setup {
		return rig.Setup{
			Account: guarded + e.keys() + fmt.Sprintf("webhook_events = [\"pumping\"]\npumping = %q\n", mode),
			Carrier: `price_list = "cost"`, Rest: settingstest.PriceList(t, "cost", "Country,Price\nFR,0.10\n"),
		}
	}
	r := rig.Start(t, setup("monitor"))
	const customer = pumpedNumbers + 999
	postRun(r, customer, 1)
	postRun(r, usualNumbers, 400)
	attack := postRun(r, pumpedNumbers, 100)
	passed := slices.IndexFunc(attack, func(m index.Message) bool { return m.Pumping != nil })
	rig.Equal(t, "how many passed unmarked", passed, 55)
	rig.Equal(t, "the state of a marked message", attack[99].State, "scheduled")
	rig.Contains(t, attack[99].Timeline[0].Reason, "the pumping guard would have blocked it, for a run of numbers")
	rig.Contains(t, e.next(http.StatusOK).body, `"type":"pumping.detected"`, `"mode":"monitor"`, `"range":"`+pumpedRange+`"`)

	r.Kill()
	r.Configure(setup("block"))
	r.Start()
	refused := postRun(r, pumpedNumbers+100, 1)[0]
	rig.Equal(t, "the code after a kill", refused.Code, "pumping")
	rig.Contains(t, r.Get(refused.ID).Summary, "1,000 numbers of "+pumpedRange+": 101 messages to new handsets")
	r.Bind().Expect(rig.SMS(fmt.Sprint(pumpedNumbers+101), "Your code"), smpp.StatusSubmitFailed)
	rig.Equal(t, "the metric", r.Metric(`smsgw_pumping_suspect_total{account="app",action="blocked"}`), 2)

	r.Stop()
	r.Start()
	rig.Equal(t, "the incident", onlyIncident(r), "run "+pumpedRange+": 45 marked for 4.50, 2 blocked for 0.20")
	rig.Equal(t, "a customer in the range", codeFor(r, customer), "")
	rig.Equal(t, "that customer's third", codeFor(r, customer), "recipient_limit")
	printed(r, "erase", "--force", fmt.Sprint("+", customer))
	r.Kill()
	r.Start()
	rig.Equal(t, "an erased customer", codeFor(r, customer), "pumping")

	printed(r, "pumping", "allow", rig.App, pumpedRange)
	rig.Equal(t, "once it is allowed", codeFor(r, pumpedNumbers+200), "")
	printed(r, "pumping", "block", rig.App, "fr")
	rig.Equal(t, "the narrower range", codeFor(r, pumpedNumbers+201), "")
	printed(r, "pumping", "clear", rig.App, pumpedRange)
	rig.Equal(t, "the country", codeFor(r, pumpedNumbers+201), "destination_blocked")
	rig.Contains(t, printed(r, "pumping", "incidents"), "3 messages blocked, 0.30 saved")

	export := r.Write("export.csv", printed(r, "search", "--csv"))
	rig.Contains(t, printed(r, "pumping", "replay", "--learning", "1ms", export), ",text,price,cost,verdict\n", ",Your code,,,block\n", ",Your code,,,allow\n")
}

func TestProtectionHoldsThroughEveryNodeAndATakeover(t *testing.T) {
	t.Parallel()
	cluster := rig.StartCluster(t, rig.Setup{Account: guarded + `pumping = "block"`})
	a, b, c := cluster.Nodes[0], cluster.Nodes[1], cluster.Nodes[2]
	awaitRefusal := func(r *rig.Rig, to int, code string) {
		t.Helper()
		rig.Eventually(t, "node "+r.Node+" to refuse with "+code, func() bool {
			return post(r, "?dry_run=true", fmt.Sprintf(`{"to": "%d", "text": "x"}`, to)).Preview[0].Code == code
		})
	}
	postRun(a, usualNumbers, 400)
	postRun(a, usualNumbers, 1)
	awaitRefusal(b, usualNumbers, "recipient_limit")
	rig.Equal(t, "an attack through a node that has sent nothing", postRun(b, pumpedNumbers, 100)[99].Code, "pumping")
	awaitRefusal(c, pumpedNumbers+100, "pumping")
	rig.Equal(t, "through the third", codeFor(c, pumpedNumbers+100), "pumping")
	before := onlyIncident(a)
	rig.Contains(t, before, "run "+pumpedRange+": 0 marked for , 46 blocked")
	rig.Eventually(t, "the guard to be saved", func() bool { return b.Metric(`smsgw_events_total{event="learned"}`) > 0 })
	printed(c, "pumping", "block", rig.App, "IE")
	rig.Equal(t, "a range that another node has blocked", codeFor(a, 353850000000), "destination_blocked")

	b.Kill()
	rig.Eventually(t, "the incident to be whole after the takeover", func() bool { return onlyIncident(a) == before })
	b.Start()
	b.AwaitReady()
	awaitRefusal(b, usualNumbers, "recipient_limit")
	awaitRefusal(b, pumpedNumbers+101, "pumping")
}
