package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

const (
	first, second, backup = "447700900001", "447700900002", "447700900003"

	followUps = `, "on_no_response": [{"to": "447700900003", "text": "nobody"}], "on_partial_response": [{"to": "447700900003", "text": "some"}]`
)

// page asks two handsets, one of them twice, and returns the group and what the carrier took.
func page(r *rig.Rig, more string) (string, []*rig.Submit) {
	r.T.Helper()
	sent := post(r, "", `{"to": ["447700900001", "447700900002", "+447700900001"], "text": "Pump 4 stopped."`+more+`}`).Messages
	taken := []*rig.Submit{r.Carrier.Take(), r.Carrier.Take(), r.Carrier.Take()}
	r.Await(sent[2].ID, "sent")
	return sent[0].Group, taken
}

func groupOf(r *rig.Rig, id string) gateway.Group {
	r.T.Helper()
	return rig.Decode[gateway.Group](r.T, r.Do(rig.App, http.MethodGet, "/v1/groups/"+id, ""))
}

func concluded(r *rig.Rig, id string) (g gateway.Group) {
	r.T.Helper()
	rig.Eventually(r.T, "the group to end", func() bool { g = groupOf(r, id); return g.Outcome != "pending" })
	return g
}

func answersOf(g gateway.Group) string { return g.Recipients[0].Answer + " " + g.Recipients[1].Answer }

func TestDeadlineThatPassedWhileDownFiresOnce(t *testing.T) {
	t.Parallel()
	for outcome, want := range map[string]struct {
		replies       []string
		answers, text string
	}{
		"no_response":      {nil, "none none", "nobody"},
		"partial_response": {[]string{first, first}, "accepted none", "some"},
	} {
		t.Run(outcome, func(t *testing.T) {
			t.Parallel()
			r := rig.Start(t, rig.Setup{})
			id, _ := page(r, `, "respond_by": "10s"`+followUps)
			for _, from := range want.replies {
				r.Carrier.Inbound(from, rig.Number, "mine")
			}
			deadline := groupOf(r, id).RespondBy
			r.Sync()
			r.Kill()
			rig.Eventually(t, "the deadline", func() bool { return time.Now().After(deadline) })
			r.Start()
			rig.Equal(t, "follow-up", r.Carrier.Take().Text(), want.text)
			r.Kill()
			r.Start()

			g, found := groupOf(r, id), r.Search("to="+backup)
			rig.Equal(t, "outcome and answers", g.Outcome+": "+answersOf(g), outcome+": "+want.answers)
			rig.Equal(t, "follow-ups", len(found), 1)
			rig.Equal(t, "links", [4]string{found[0].EscalatedFrom, found[0].ReplyTo, found[0].Group, found[0].From}, [4]string{id, "", g.FollowUps[0], rig.Number})
			rig.Equal(t, "another account's view", r.Do(rig.Other, http.MethodGet, "/v1/groups/"+id, "").Status, http.StatusNotFound)
		})
	}
}

func TestGroupEndsAtOnceWhenAllHaveAnswered(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	id, _ := page(r, `, "respond_by": "1h", "accept": ["yes", "on it", "no problem", "👍"], "decline": ["no"]`+followUps)
	for _, step := range [][3]string{
		{first, "What pump?", "none none"}, {first, "Yesterday", "none none"}, {first, "no, sorry", "declined none"},
		{first, "No problem!", "accepted none"}, {first, "no", "accepted none"}, {second, "👍️", "accepted accepted"},
	} {
		rig.Equal(t, "outcome", groupOf(r, id).Outcome, "pending")
		r.Carrier.Inbound(step[0], rig.Number, step[1])
		rig.Equal(t, "answers after "+step[1], answersOf(groupOf(r, id)), step[2])
	}
	g := concluded(r, id)
	rig.Equal(t, "outcome and follow-ups", fmt.Sprint(g.Outcome, g.FollowUps), "answered[]")
}

func TestEscalatesAtOnceWhenNobodyIsLeftAndGoesOnDownTheChain(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Account: "rate = 0.001\nburst = 3"}) // which must not hold a page back
	id, taken := page(r, `, "respond_by": "1h", "decline": ["no"], "on_no_response": [
		{"to": "447700900003", "text": "second line", "respond_by": "50ms", "on_no_response": [{"to": "447700900004", "text": "third line"}]}]`)
	r.Carrier.Inbound(first, rig.Number, "NO")
	taken[1].Report(smpp.StateUndeliverable)
	rig.Equal(t, "follow-ups", r.Carrier.Take().Text()+", "+r.Carrier.Take().Text(), "second line, third line")
	g := groupOf(r, id)
	rig.Equal(t, "outcome and answers", g.Outcome+": "+answersOf(g), "no_response: declined undeliverable")
	rig.Equal(t, "what the third line follows", r.Search("to=447700900004")[0].EscalatedFrom, g.FollowUps[0])
}

func TestAcknowledgingOrCallingOffStopsTheChain(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	act := func(user, id, verb string) int {
		return r.Do(user, http.MethodPost, "/v1/groups/"+id+"/"+verb, "").Status
	}
	id := postOne(r, first, "x", `, "respond_by": "1ms", "on_no_response": [{"to": "447700900002", "text": "y", "respond_by": "1h"`+followUps+`}]`).Group
	next := concluded(r, id).FollowUps[0]
	rig.Equal(t, "another account's try", act(rig.Other, id, "acknowledge"), http.StatusNotFound)
	rig.Equal(t, "acknowledging", act(rig.App, id, "acknowledge"), http.StatusOK)
	rig.Equal(t, "the follow-up's outcome", groupOf(r, next).Outcome, "acknowledged")
	rig.Equal(t, "acknowledging again", act(rig.App, id, "acknowledge"), http.StatusConflict)

	held := postOne(r, first, "x", `, "respond_by": "1ms"`+later()+followUps)
	out, err := r.Run("group", held.Group, "--cancel")
	rig.Must(t, err)
	rig.Contains(t, out, ": cancelled", first+"  cancelled")

	withdrawn := postOne(r, first, "x", `, "respond_by": "1ms"`+later()+followUps)
	r.Do(rig.App, http.MethodPost, "/v1/messages/"+withdrawn.ID+"/cancel", "")
	rig.Equal(t, "outcome once its only message is cancelled", concluded(r, withdrawn.Group).Outcome, "cancelled")
	rig.Equal(t, "follow-ups sent", len(r.Search("to="+backup)), 0)
}

func TestSMPPApplicationEscalatesThroughAPolicy(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Account: `escalation = "rota"`, Rest: `
		[[escalation]]
		name = "rota"
		accounts = ["app"]
		respond_by = "50ms"
		on_no_response = [{to = ["447700900002"], text = "{to} missed: {text}", escalation = "boss"}]
		[[escalation]]
		name = "boss"
		respond_by = "50ms"
		[[escalation.on_no_response]]
		to = ["447700900003"]`})
	with := func(policy string) *smpp.SubmitSM {
		m := rig.SMS(first, "Pump 4")
		m.TLVs = smpp.TLVs{{Tag: 0x3F02, Value: []byte(policy)}}
		return m
	}
	app, other := r.Bind(), r.BindAs(smpp.Bind{SystemID: rig.Other})
	id := app.Submit(rig.SMS(first, "Pump 4"))
	original := r.Carrier.Take()
	for _, want := range []string{second + " " + first + " missed: Pump 4", backup + " Pump 4"} {
		got := r.Carrier.Take()
		rig.Equal(t, "follow-up", got.Source.Addr+" "+got.Dest.Addr+" "+got.Text(), rig.Number+" "+want)
	}
	original.Report(smpp.StateDelivered)
	app.ExpectReceipt(id, smpp.StateDelivered)

	rig.Equal(t, "a deadline with the policy turned off", r.Get(app.Submit(with("none"))).RespondBy.IsZero(), true)
	rig.Equal(t, "TLVs at the carrier", len(r.Carrier.Take().TLVs), 0)
	other.Expect(with("rota"), smpp.StatusInvalidTLVValue)
	other.Submit(with("boss"))
	rig.Equal(t, "recipients", r.Carrier.Take().Dest.Addr+" "+r.Carrier.Take().Dest.Addr, first+" "+backup)
}

func TestPolicyThatLoopsIsRefused(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Setup{Rest: "[[escalation]]\nname = \"a\"\nrespond_by = \"1m\"\non_no_response = [{to = [\"123\"], escalation = \"a\"}]"})
	out, _ := r.Run("check")
	rig.Contains(t, out, "leads back to itself")
}

// BenchmarkDeadlines has 100,000 deadlines pending at once, due over twenty
// seconds, and measures how late each one's follow-up reaches the carrier.
func BenchmarkDeadlines(b *testing.B) {
	const deadlines, spread, senders = 100_000, 20 * time.Second, 32
	for b.Loop() {
		r := rig.Start(b, rig.Setup{Carrier: "window = 1000"})
		late := make(chan time.Duration, deadlines)
		r.Carrier.Handle(func(s *rig.Submit) {
			s.Accept("")
			if due, err := time.Parse(time.RFC3339Nano, s.Text()); err == nil {
				late <- time.Since(due)
			}
		})
		http.DefaultTransport.(*http.Transport).MaxIdleConnsPerHost = senders
		begin, sent := time.Now().Add(time.Minute), make(chan struct{})
		for sender := range senders {
			go func() {
				defer func() { sent <- struct{}{} }()
				for i := sender; i < deadlines; i += senders {
					due := begin.Add(spread / deadlines * time.Duration(i)).Truncate(time.Millisecond).Format(time.RFC3339Nano)
					postOne(r, fmt.Sprintf("4477%08d", i), "Page", strings.ReplaceAll(`, "respond_by": "DUE", "on_no_response": [{"to": "447700900003", "text": "DUE"}]`, "DUE", due))
				}
			}()
		}
		for range senders {
			<-sent
		}
		var worst time.Duration
		for range deadlines {
			worst = max(worst, rig.Receive(b, "a follow-up", late))
		}
		if b.ReportMetric(float64(worst.Milliseconds()), "ms-latest"); worst > time.Second {
			b.Errorf("a follow-up was %v late", worst)
		}
	}
}
