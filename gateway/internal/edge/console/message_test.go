package console

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

func TestMessageSaysWhoMustReallyAct(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Account: "opt_out = true"})
	admin := logIn(r, rig.Operator)
	asked := send(r, rig.App, handset, "Can you come?", `, "respond_by": "1h", "accept": ["yes"]`)
	r.Carrier.Take().Report(smpp.StateDelivered)
	r.Await(asked.ID, "delivered")
	rig.Contains(t, admin.read("/messages/"+asked.ID+"?tz=Asia/Tokyo"), "its answer is due by "+asked.RespondBy.In(zoneNamed("Asia/Tokyo")).Format(time.DateTime), "begins with YES accepts")

	long := send(r, rig.App, "447700900124", strings.Repeat("Two parts. ", 20), "")
	first, second := r.Carrier.Take(), r.Carrier.Take()
	r.Await(long.ID, "sent")
	first.Report(smpp.StateUndeliverable)
	second.Report(smpp.StateDelivered)
	page := admin.read("/messages/" + long.ID)
	rig.Contains(t, page, "Part 1: undeliverable", "Part 2: delivered.")
	expectLacks(t, page, "A later receipt")

	r.Carrier.Inbound(handset, rig.Number, "STOP")
	rig.Contains(t, admin.read("/messages/"+send(r, rig.App, handset, "Again", "").ID), "texting a start word", "smsgw opt-outs --remove")

	admin.post("/act/pause-carrier?name=a", nil)
	r.Crash()
	held := send(r, rig.App, "447700900124", "Held", "")
	rig.Contains(t, logIn(r, rig.Operator).read("/messages/"+held.ID), "An operator must act next: carrier a was paused by ops at", "Resume carrier a")
	rig.Contains(t, r.Do(rig.App, http.MethodGet, "/v1/messages/"+held.ID, "").Body, "paused by an operator")
}

func TestGroupShowsEachReplyAndWhyItCounts(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Account: "opt_out = true", Rest: withViewer + "hide_text = true\n"})
	admin := logIn(r, rig.Operator)
	for i, c := range []struct {
		terms   string
		replies []string
		says    []string
	}{
		{`, "respond_by": "1h"`, []string{"NO, I am sick"}, []string{"Counts as accepted. The request has no accept words"}},
		{`, "respond_by": "1h", "accept": ["yes"]`, []string{"Who is this?", "Yes, then"}, []string{"Does not count. It begins with none of", "Counts as accepted. It begins with an accept word"}},
		{"", []string{"Stop"}, []string{"Counts as declined. It is a stop word"}},
	} {
		to := fmt.Sprint(447700900200 + i)
		m := send(r, rig.App, to, "Can you come?", c.terms)
		r.Carrier.Take()
		r.Await(m.ID, "sent")
		for _, reply := range c.replies {
			r.Carrier.Inbound(to, rig.Number, reply)
		}
		rig.Contains(t, admin.read("/groups/"+m.ID), append(c.says, c.replies...)...)
		expectLacks(t, logIn(r, viewer).read("/groups/"+m.ID), c.replies...)
	}
}

func TestGroupOffersOnlyWhatCanBeDoneAndKeepsATraceOfIt(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	admin := logIn(r, rig.Operator)
	asked := send(r, rig.App, handset, "Pump 4", `, "respond_by": "1h", "on_no_response": [{"to": "447700900124", "text": "Nobody took it", "respond_by": "1h"}]`)
	r.Carrier.Take().Report(smpp.StateUndeliverable)
	r.Carrier.Take()
	act := "/act/acknowledge-group?name=" + asked.ID
	page := admin.confirm(act, admin.get(act))
	rig.Contains(t, page, "the wait was acknowledged in its follow-up", "at an operator's request")
	expectLacks(t, page, "Acknowledge…", "Cancel…")
	rig.Contains(t, admin.confirm(act, admin.get(act)), "Nothing was changed, because the group has ended")

	later := send(r, rig.App, handset, "Later", `, "send_at": "`+asked.RespondBy.Format(time.RFC3339)+`"`)
	act = "/act/cancel-group?name=" + later.ID
	rig.Contains(t, admin.confirm(act, admin.get(act)), "1 message cancelled")
}
