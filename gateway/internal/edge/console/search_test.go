package console

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/find"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/sending"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

func TestSearchFindsAllThatWasMeantAndSaysWhatItLeftOut(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Rest: withViewer + "hide_text = true\n"})
	admin := logIn(r, rig.Operator)
	fail := func(text, more, id, reportedAs string, state smpp.MessageState) index.Message {
		m := send(r, rig.App, handset, text, more)
		r.Carrier.Deliver(sim.Receipt(r.Carrier.Next().Accept(id).SubmitSM, reportedAs, state, 0))
		r.Await(m.ID, map[smpp.MessageState]string{smpp.StateExpired: "expired", smpp.StateUndeliverable: "undeliverable"}[state])
		return m
	}
	converted := fail("Hello", `, "reference": "invoice"`, "7F3A9", "0000521129", smpp.StateExpired)
	fail("Your invoice is due", "", "10", "10", smpp.StateUndeliverable)
	admin.post("/act/pause-account?name=app", nil)
	var numbers []string
	for i := range 1100 {
		numbers = append(numbers, strconv.Quote(fmt.Sprint(447700900000+i%100+200)))
	}
	request := `{"to": [` + strings.Join(numbers, ",") + `], "text": "Many"}`
	first := rig.Decode[sending.Sent](t, r.Do(rig.App, http.MethodPost, "/v1/messages", request)).Messages[0]

	for query, want := range map[string]string{
		"state=failed": "2 messages match", "state=expired&state=undeliverable": "2 messages match", "state=expired,delivered&last=1h": "1 message matches",
		"q=invoice": "2 messages match", "q=521129": "1 message matches", "carrier_id=0000521129": "1 message matches", "q=16": "No message matches",
		"q=invoice&state=queued&account=app": "Some would match without any one of these filters: Search: invoice × State: queued × Give",
		"colour=red&state=failed":            "this page has no such filter: colour.",
		"account=gone":                       "gone (not in use)",
	} {
		rig.Contains(t, admin.read("/messages?"+query), want)
	}
	rig.Equal(t, "the count", rig.Decode[find.MessageCount](t, r.Do(rig.App, http.MethodGet, "/v1/messages/count?state=queued&timeout=1m", "")), find.MessageCount{Count: 1100})
	rig.Contains(t, admin.get("/messages?last=1h").Body, `value="1h" selected`, `href="/messages?cursor=`, "&amp;last=1h")
	rig.Equal(t, "where a first message's id leads", admin.get("/messages?q="+first.ID).Header.Get("Location"), "/messages/"+first.ID)
	rig.Equal(t, "what the decimal id finds", r.Search("carrier_id=521129")[0].ID, converted.ID)
	rig.Contains(t, logIn(r, viewer).read("/messages?q=invoice"), "The texts of messages were not searched", "1 message matches")
	rig.Contains(t, admin.read("/usage?account=gone&zone=Asia/Tokyo"), "for account gone.", "midnight in Asia/Tokyo", "Times are in Asia/Tokyo")

	for accept, want := range map[string]string{"text/html,*/*": "There is no page at this address.", "*/*": `"there is no such route`} {
		answer := r.Do("", http.MethodGet, "/nowhere", "", "Accept", accept)
		rig.Equal(t, "the status for "+accept, answer.Status, http.StatusNotFound)
		rig.Contains(t, answer.Body, want)
	}
}
