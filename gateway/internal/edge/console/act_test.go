package console

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/audit"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

const tiered = "[[route]]\nname = \"france\"\nprefixes = [\"33\"]\ncarriers = [\"b\"]\n[[route]]\nname = \"rest\"\ncarriers = [\"a\", {name = \"b\", tier = 2}]\n"

func TestEveryPageTellsOfACarrierThatIsDown(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carriers: []string{"a", "b"}, Rest: tiered})
	admin := logIn(r, rig.Operator)
	expectLacks(t, admin.read("/usage"), "Carrier b")
	expectLacks(t, admin.read("/act/drain-carrier?name=a"), "No other carrier")
	rig.Contains(t, admin.read("/act/pause-carrier?name=a"), "No other carrier will take the messages of route rest.")

	r.Carriers["b"].SetDown(true)
	r.AwaitLinks("b", 0)
	for range 3 {
		send(r, rig.App, "33639980001", "Bonjour", "")
	}
	for _, path := range []string{"/", "/messages", "/usage", "/accounts", "/audit", "/messages/none"} {
		rig.Contains(t, admin.read(path), "Carrier b is down since 20", "3 messages wait for it.")
	}
	rig.Contains(t, admin.read("/messages?carrier=b&state=queued"), "3 messages match")
	expectLacks(t, logIn(r, rig.App).read("/messages"), "Carrier b")
	printed, err := r.Run("status")
	rig.Must(t, err)
	rig.Contains(t, printed, "Carrier b is down since 20", "Messages that wait for it: 3.")

	rig.Contains(t, admin.read("/act/drain-carrier?name=a"), "No other carrier will take the messages of route rest.")
	printed, err = r.Run("drain", "a")
	rig.Must(t, err)
	rig.Contains(t, printed, "warning: no other carrier takes the messages of these routes", "rest")
}

func TestCancelShowsWhatItTakesAndTakesNothingElse(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carriers: []string{"a", "b"}, Rest: tiered})
	admin := logIn(r, rig.Operator)
	admin.post("/act/pause-carrier?name=a", nil)
	for i := range 8 {
		send(r, rig.App, fmt.Sprint(447700900200+i), "Big sale today", `, "reference": "sale"`)
	}
	send(r, rig.App, handset, "Your code is 4815", "")
	send(r, rig.App, handset, "Your code is 1623", "")
	count := func(filter string) rig.Answer { return admin.post("/act/cancel", must(url.ParseQuery(filter))) }
	rig.Contains(t, spoken(count("carrier=a")), "Cancel 10 messages?", "8 × Big sale today", "2 × Your code is #", "8 × sale", "Your code is 1623")
	rig.Contains(t, spoken(count("carrier=b")), "No waiting message matches")
	for _, filter := range []string{"reference=sale", "text=big+SALE", "q=sale&last=1h&state=queued&state=scheduled"} {
		rig.Contains(t, spoken(count(filter)), "Cancel 8 messages?")
	}

	counted := count("reference=sale&until=2099-01-01")
	r.Do(rig.App, http.MethodPost, "/v1/messages/"+r.Search("reference=sale")[0].ID+"/cancel", "") // which leaves room in the count
	late := send(r, rig.App, handset, "After the count", `, "reference": "sale"`)
	rig.Contains(t, admin.confirm("/act/cancel", counted), "Cancelled 7 messages.")
	rig.Equal(t, "the state of the late one", r.Get(late.ID).State, "queued")

	found := admin.read("/audit?q=cancel+sale&operator=ops&last=1h")
	rig.Contains(t, found, "ops Cancel waiting messages count=8 reference=sale", "done 7 cancelled", "8 counted, and nothing changed")
	expectLacks(t, found, "Pause carrier a", "POST")
	rig.Contains(t, admin.read("/audit?q=pause"), "ops Pause carrier a done")
}

func TestReplayThatIsPostedTwiceIsMadeOnce(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	admin, app := logIn(r, rig.Operator), r.Bind()
	id := app.Submit(rig.SMS(handset, "Hello"))
	r.Carrier.Take().Report(smpp.StateDelivered)
	app.ExpectReceipt(id, smpp.StateDelivered)
	r.Await(id, "delivered", "notified")
	counted := admin.post("/act/replay", url.Values{"last": {"1h"}})
	r.Sync() // a replay within the count's own millisecond would pass for an earlier one
	rig.Contains(t, admin.confirm("/act/replay", counted), "Replaying the receipts of 1 message.")
	app.ExpectReceipt(id, smpp.StateDelivered)
	rig.Eventually(t, "the second receipt to be acknowledged", func() bool { return r.Get(id).Owner == "none" })
	rig.Contains(t, admin.confirm("/act/replay", counted), "Nothing was left to do")
	rig.Equal(t, "the replays", len(rig.Named(r.Get(id), "replayed")), 1)

	nobody := admin.post("/act/erase", url.Values{"number": {"447700900999"}})
	rig.Contains(t, admin.confirm("/act/erase", nobody), "No message to or from this number was found")
}

func TestAuditHasWordsForEveryRoute(t *testing.T) {
	t.Parallel()
	for _, c := range newScene(t).calls() {
		request, _, _ := strings.Cut(c.method+" "+c.target, "?")
		if summary, _ := audit.Words(request); c.method != http.MethodGet && summary == request {
			t.Errorf("the audit has no words for %s; add them to its phrases", request)
		}
	}
}
