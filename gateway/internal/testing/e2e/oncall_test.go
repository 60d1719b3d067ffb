package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

func TestFirstToAcceptTakesItAndTheOthersAreTold(t *testing.T) {
	t.Parallel()
	const policy = "[[escalation]]\nname = \"rota\"\nrespond_by = \"1h\"\nfirst_to_accept = true\ntext_to_others = \"{taker} has {text}\""
	r := rig.Start(t, rig.Setup{Account: "drop_text = true", Rest: policy})
	for _, flags := range [][]string{{"--respond-by", "1h", "--first-to-accept", "--text-to-others", "{taker} has pump 4"}, {"--escalation", "rota"}} {
		out, err := r.Run(append([]string{"send", "--account", rig.App, "--json", "--to", first + "," + second + "," + backup, "pump 4"}, flags...)...)
		rig.Must(t, err)
		sent := rig.Decode[gateway.Sent](t, rig.Answer{Body: out}).Messages
		r.Carrier.Take()
		r.Carrier.Take()
		r.Carrier.Next().Refuse(smpp.StatusInvalidDest)
		r.Await(sent[2].ID, "rejected")

		r.Carrier.Inbound(second, rig.Number, "mine")
		told := r.Carrier.Take()
		rig.Equal(t, "the text to the others", told.Dest.Addr+": "+told.Text(), first+": "+second+" has pump 4")
		g := concluded(r, sent[0].Group)
		rig.Equal(t, "the outcome", g.Outcome+" "+g.TakenBy, "taken "+second)
		rig.Equal(t, "those who are told", len(groupOf(r, g.FollowUps[0]).Recipients), 1)
	}
	for field, more := range map[string]string{
		"respond_by":          `"first_to_accept": true`,
		"first_to_accept":     `"respond_by": "1m", "text_to_others": "x"`,
		"on_partial_response": `"respond_by": "1m", "first_to_accept": true` + followUps,
	} {
		answer := r.Do(rig.App, http.MethodPost, "/v1/messages", `{"to": "447700900001", "text": "x", `+more+`}`)
		rig.Contains(t, answer.Body, "invalid_request", field)
	}
}

func TestAccountSeesAndIsToldOfAnOptOutInAnswerToAQuestion(t *testing.T) {
	t.Parallel()
	hook := newEndpoint(t)
	r := rig.Start(t, rig.Setup{Account: hook.keys() + `
webhook_events = ["opt_out"]
opt_out = true
stop_words = ["stop", "cancel", "end", "quit"]
decline_words = ["end"]`})
	id, _ := page(r, `, "respond_by": "1h", "decline": ["quit"]`)
	r.Carrier.Inbound(first, rig.Number, "Cancel")
	g := groupOf(r, id)
	rig.Equal(t, "the words", g.OptOutWords, []string{"STOP", "CANCEL"})
	rig.Equal(t, "who has opted out", [2]bool{g.Recipients[0].OptedOut, g.Recipients[1].OptedOut}, [2]bool{true, false})
	rig.Contains(t, hook.next(http.StatusOK).body, "handset.opted_out", first, g.Recipients[0].Reply, "CANCEL in answer to an open question")
	r.Carrier.Inbound(first, rig.Number, "start")
	rig.Equal(t, "the next call", hook.next(http.StatusOK).Type, "handset.opted_in")
}

const twoTiers = "[[route]]\ncarriers = [{name = \"a\"}, {name = \"b\", tier = 2}]\nfailover_on = [\"undeliverable\"]"

func TestInvalidNumbersDoNotMoveTrafficToTheNextTier(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carriers: []string{"a", "b"}, Rest: twoTiers})
	r.AwaitLinks("a", 1)
	for i := range 12 {
		m := postOne(r, fmt.Sprintf("4477009003%02d", i), "x", "")
		r.Carrier.Next().Refuse(smpp.StatusInvalidDest)
		r.Await(m.ID, "rejected")
	}
	rig.Equal(t, "whether it is failing", r.Metric(`smsgw_carrier_failing{carrier="a"}`), 0)
}

func TestCodeKeepsItsTextForAFailoverAndLosesItWithItsValidity(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Account: "drop_text = true\nvalidity = \"1h\"", Carriers: []string{"a", "b"}, Rest: twoTiers})
	r.AwaitLinks("a", 1)
	moved := postOne(r, first, "code 1", "")
	taken := r.Carrier.Take()
	rig.Equal(t, "the account's validity is passed on", strings.HasSuffix(taken.ValidityPeriod, "R"), true)
	taken.Report(smpp.StateUndeliverable)
	rig.Equal(t, "at the last carrier", r.Carriers["b"].Take().Text(), "code 1")
	r.Await(moved.ID, "sent", "text_dropped")

	stale := postOne(r, second, "code 2", `, "validity": "5s"`)
	taken = r.Carrier.Take()
	r.Await(stale.ID, "sent")
	r.Stop()
	r.Start()
	rig.Equal(t, "its text", r.Await(stale.ID, "sent", "text_dropped").Text, "")
	taken.Report(smpp.StateDelivered)
	r.Await(stale.ID, "delivered")
}
