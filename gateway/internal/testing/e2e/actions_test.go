package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

const viewerTable = "[[operator]]\nname = \"viewer\"\npassword = \"" + rig.Password + "\"\nrole = \"viewer\"\nhide_text = true\n"

func TestPausedCarrierHoldsItsMessagesAndADrainedOneGivesThemUp(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carriers: []string{"a", "b"}, Rest: `
		[[route]]
		prefixes = ["33"]
		carriers = ["b"]
		[[route]]
		carriers = ["a", {name = "b", tier = 2}]`})
	a, b := r.Carriers["a"], r.Carriers["b"]
	r.AwaitLinks("a", 1)
	before := ask(r, "before", "")
	printed(r, "pause", "carrier", "a")
	r.Kill()
	r.Start()
	r.AwaitLinks("a", 1)
	held := postOne(r, handset, "held", "")
	postOne(r, "33612345678", "passes", "")
	rig.Equal(t, "what the second tier gets", b.Take().Text(), "passes")
	rig.Equal(t, "state", r.Get(held.ID).State, "queued")
	rig.Contains(t, printed(r, "status"), "paused")

	printed(r, "drain", "a")
	rig.Equal(t, "what the second tier gets", b.Take().Text(), "held")
	a.Deliver(sim.Receipt(rig.SMS(handset, ""), before.CarrierIDs[0], smpp.StateDelivered, 0))
	r.Await(before.ID, "delivered")
	printed(r, "resume", "carrier", "a")
	postOne(r, handset, "back", "")
	rig.Equal(t, "what the first tier gets", a.Take().Text(), "back")
	out, _ := r.Run("pause", "carrier", "c")
	rig.Contains(t, out, "there is no carrier c")
}

func TestCancelByFilterNeedsItsCountAndTakesOnlyWhatWaits(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	sent := ask(r, "gone already", `, "reference": "sale"`)
	printed(r, "pause", "account", rig.App)
	post(r, "", `{"to": `+numbers(1500)+`, "text": "x", "reference": "sale"}`)
	postOne(r, handset, "x", `, "reference": "sale"`+later())
	postOne(r, handset, "kept", "")
	r.BindAs(smpp.Bind{SystemID: rig.Other}).Submit(rig.SMS(handset, "not paused"))
	rig.Equal(t, "what the carrier gets", r.Carrier.Take().Text(), "not paused")
	if l := rig.Decode[gateway.Ledger](t, r.Do(rig.Operator, http.MethodGet, "/v1/ledger", "")); l.OldestWaiting <= 0 {
		t.Errorf("nothing seems to wait: %+v", l)
	}

	cancel := func(user, more string) rig.Answer {
		return r.Do(user, http.MethodPost, "/v1/messages/cancel?reference=sale"+more, "")
	}
	count := rig.Decode[gateway.Selection](t, cancel(rig.Operator, ""))
	rig.Equal(t, "matching and done", [2]int{count.Matching, count.Done}, [2]int{1501, 0})
	rig.Equal(t, "another account's count", rig.Decode[gateway.Selection](t, cancel(rig.Other, "&count=2000")).Matching, 0)
	rig.Equal(t, "too low a count", cancel(rig.Operator, "&count=1500").Status, http.StatusConflict)
	rig.Contains(t, printed(r, "cancel", "--reference", "sale", "--count", "1501", "--until", count.Until.Format(time.RFC3339Nano)), "cancelled: 1501")
	printed(r, "resume", "account", rig.App)
	rig.Equal(t, "what the carrier gets", r.Carrier.Take().Text(), "kept")
	rig.Equal(t, "the one that had left", r.Get(sent.ID).State, "sent")
}

func TestReplayTellsTheSameAgain(t *testing.T) {
	t.Parallel()
	e := newEndpoint(t)
	r := rig.Start(t, rig.Setup{Account: e.keys()})
	app := r.Bind()
	early := app.Submit(rig.SMS(handset, "too early"))
	r.Carrier.Take().Report(smpp.StateDelivered)
	app.ExpectReceipt(early, smpp.StateDelivered)
	accepted := r.Await(early, "delivered", "notified").AcceptedAt
	rig.Eventually(t, "the clock to move on", func() bool { return time.Since(accepted) > 2*time.Millisecond })

	id := app.Submit(rig.SMS(handset, "x"))
	r.Carrier.Take().Report(smpp.StateUndeliverable)
	receipt := app.ExpectReceipt(id, smpp.StateUndeliverable)
	hooked := postOne(r, handset, "y", "")
	r.Carrier.Take().Report(smpp.StateDelivered)
	call := e.next(http.StatusOK)
	since := r.Await(id, "undeliverable", "notified").AcceptedAt.Format(time.RFC3339Nano)
	r.Await(hooked.ID, "delivered", "notified")

	rig.Contains(t, printed(r, "replay", "--since", since), "would be replayed: 2")
	printed(r, "replay", "--since", since, "--count", "2")
	rig.Equal(t, "the receipt", string(app.Next().ShortMessage), string(receipt.ShortMessage))
	again := e.next(http.StatusOK)
	rig.Equal(t, "the webhook", again.id+again.body, call.id+call.body)
	rig.Equal(t, "an account's own try", r.Do(rig.App, http.MethodPost, "/v1/messages/replay?since="+url.QueryEscape(since), "").Status, http.StatusForbidden)
}

func TestOperatorsActionsAreAuditedWithoutTheirNumbers(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Account: "opt_out = true", Rest: viewerTable})
	r.Do(rig.Operator, http.MethodPut, "/v1/opt-outs/+44%207700%20900123?account=app", "")
	r.Do(rig.Operator, http.MethodPost, "/v1/messages/cancel?to="+handset, "")
	r.Do("viewer", http.MethodPost, "/v1/carriers/a/pause", "")
	postOne(r, first, "an account is not audited", "")
	printed(r, "reload")
	printed(r, "erase", handset)
	r.Stop()
	r.Start()
	var got []string
	for _, e := range rig.Decode[gateway.AuditLog](t, r.Do("viewer", http.MethodGet, "/v1/audit", "")).Entries {
		got = append(got, fmt.Sprintln(e.Operator, e.Status, e.Action))
	}
	rig.Equal(t, "the audit", strings.Join(got, ""), `control socket 200 POST /v1/erase
control socket 200 POST /reload
viewer 403 POST /v1/carriers/a/pause
ops 200 POST /v1/messages/cancel to=…123
ops 204 PUT /v1/opt-outs/…123 account=app
`)
	rig.Equal(t, "an account's view", r.Do(rig.App, http.MethodGet, "/v1/audit", "").Status, http.StatusForbidden)
	rig.Equal(t, "records that a search finds", len(r.Search("")), 1)
}
