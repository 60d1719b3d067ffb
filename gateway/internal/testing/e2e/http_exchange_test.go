package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/smpp"
)

func TestOnlyTheOwnerMayCancelOrReplace(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	act := func(user, id, verb, body string) rig.Answer {
		return r.Do(user, http.MethodPost, "/v1/messages/"+id+"/"+verb, body)
	}
	expectOwner := func(id, owner string) {
		t.Helper()
		for _, verb := range []string{"cancel", "replace"} {
			answer := act(rig.App, id, verb, `{"text": "too late"}`)
			rig.Equal(t, verb, answer.Status, http.StatusConflict)
			rig.Contains(t, answer.Body, `"owner":"`+owner+`"`, "illegal state")
		}
	}
	held := postOne(r, handset, "old", later())
	rig.Equal(t, "another account's cancel", act(rig.Other, held.ID, "cancel", "").Status, http.StatusNotFound)
	rig.Equal(t, "a bad replacement", act(rig.App, held.ID, "replace", `{"send_at": "soon"}`).Status, http.StatusUnprocessableEntity)
	rig.Decode[index.Message](t, act(rig.App, held.ID, "replace", `{"text": "новый", "send_at": "2020-01-01T00:00:00Z"}`))
	got := r.Carrier.Next()
	rig.Equal(t, "text", got.Text(), "новый")
	expectOwner(held.ID, "carrier") // it has left, though the carrier has not answered

	withdrawn := postOne(r, handset, "never", later())
	rig.Equal(t, "state", rig.Decode[index.Message](t, act(rig.App, withdrawn.ID, "cancel", "")).State, "cancelled")
	expectOwner(withdrawn.ID, "none")

	id := r.BindAs(smpp.Bind{SystemID: rig.App, Mode: smpp.Transmitter}).Submit(rig.SMS(handset, "x"))
	r.Carrier.Take().Report(smpp.StateDelivered)
	expectOwner(id, "application")
}

func TestWaitTimesOutWithTheCurrentStateAndIsResumedAfterARestart(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	sent := post(r, "?wait=sent&timeout=50ms", `{"to": "447700900123", "text": "Ready?"}`)
	rig.Equal(t, "the wait", fmt.Sprint(sent.TimedOut, " ", sent.Messages[0].State), "true queued")
	wait := func(until string) <-chan index.Message {
		result := make(chan index.Message, 1)
		go func() {
			result <- rig.Decode[index.Message](t, r.Do(rig.App, http.MethodGet, "/v1/messages/"+sent.Messages[0].ID+"?timeout=2m&wait="+until, ""))
		}()
		return result
	}
	waiting := wait("sent")
	got := r.Carrier.Take()
	rig.Equal(t, "state", rig.Receive(t, "the wait", waiting).State, "sent")

	r.Kill()
	r.Start()
	waiting, replied := wait("final"), wait("reply")
	got.Report(smpp.StateDelivered)
	rig.Equal(t, "state", rig.Receive(t, "the wait", waiting).State, "delivered")
	r.Carrier.Inbound(handset, rig.Number, "Yes")
	rig.Equal(t, "reply", rig.Receive(t, "the wait", replied).Replies[0].Text, "Yes")
}

func TestFailureEndsAWaitForAReply(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	r.Carrier.Handle(func(s *rig.Submit) { s.Refuse(smpp.StatusInvalidDest) })
	sent := post(r, "?wait=reply&timeout=2m", `{"to": ["447700900123", "447700900124"], "text": "x"}`)
	rig.Equal(t, "the wait", fmt.Sprintln(sent.TimedOut, sent.Messages[0].State, sent.Messages[1].State), "false rejected rejected\n")
}

// inbound delivers a handset's message, and returns it as it was routed.
func inbound(r *rig.Rig, from, to, words string) index.Message {
	r.T.Helper()
	r.Carrier.Inbound(from, to, words)
	return r.Search("from=" + from + "&limit=1")[0]
}

// ask sends a text and has the carrier take it.
func ask(r *rig.Rig, words, more string) index.Message {
	r.T.Helper()
	m := postOne(r, handset, words, more)
	r.Carrier.Take()
	return r.Await(m.ID, "sent")
}

func TestReplyGoesToTheAccountThatLastWroteFromThatNumber(t *testing.T) {
	t.Parallel()
	const shared = "15555550199"
	r := rig.Start(t, rig.Setup{Rest: "[[account]]\nname = \"club\"\npassword = \"p\"\nkeywords = [\"join\"]"})
	ask(r, "first", `, "from": "`+shared+`"`)
	theirs := r.BindAs(smpp.Bind{SystemID: rig.Other})
	m := rig.SMS(handset, "second")
	m.Source.Addr = shared
	id := theirs.Submit(m)
	r.Carrier.Take()
	ask(r, "from another number", "")
	postOne(r, handset, "not sent yet", `, "from": "`+shared+`"`+later())
	r.Stop() // so that they are found in the store
	r.Start()

	reply := inbound(r, handset, shared, "Thanks")
	rig.Equal(t, "the reply", [2]string{reply.Account, reply.ReplyTo}, [2]string{rig.Other, id})
	rig.Equal(t, "what the application gets", r.BindAs(smpp.Bind{SystemID: rig.Other}).NextText(), "Thanks")
	rig.Equal(t, "the original's replies", r.Get(id).Replies[0].ID, reply.ID)
	keyword := inbound(r, handset, shared, "Join")
	rig.Equal(t, "a keyword", [2]string{keyword.Account, keyword.ReplyTo}, [2]string{"club", ""})
	rig.Equal(t, "a stranger's message answers", inbound(r, "447700900999", rig.Number, "Hello").ReplyTo, "")
}

func TestReplyPrefersAnOpenQuestionAndItsCode(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	const coded = `, "respond_by": "1h", "reply_code": true`
	pump, valve := ask(r, "Pump? Reply {code}", coded), ask(r, "Valve? Reply {code}", coded)
	news := ask(r, "Lunch is ready", "")
	rig.Equal(t, "text", pump.Text, "Pump? Reply "+pump.ReplyCode)
	if len(pump.ReplyCode) != 4 || pump.ReplyCode == valve.ReplyCode {
		t.Fatalf("the codes are %q and %q", pump.ReplyCode, valve.ReplyCode)
	}
	for _, step := range [][2]string{{"ok #" + pump.ReplyCode + ".", pump.ID}, {pump.ReplyCode, pump.ID}, {"mine", valve.ID}, {"thanks", news.ID}} {
		rig.Equal(t, "what "+step[0]+" answers", inbound(r, handset, rig.Number, step[0]).ReplyTo, step[1])
	}
}

func TestOptOutSuppressesUntilItIsLifted(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Account: "opt_out = true", Rest: "[retention]\nhistory = \"1s\"\npurge_every = \"50ms\""})
	optedOut := func() bool {
		return r.Do(rig.App, http.MethodGet, "/v1/opt-outs/+44%207700%20900123", "").Status == http.StatusOK
	}
	r.Carrier.Inbound(handset, rig.Number, "Stop the pump")
	rig.Equal(t, "opted out by a sentence", optedOut(), false)
	waiting := postOne(r, handset, "queued before", later())
	r.Carrier.Inbound(handset, rig.Number, " stop! ")
	r.Do(rig.App, http.MethodPost, "/v1/messages/"+waiting.ID+"/replace", `{"send_at": "2020-01-01T00:00:00Z"}`)
	r.AwaitMetric(`smsgw_final_total{state="refused"}`, 1)
	r.Stop()
	r.Start()
	rig.Eventually(t, "a purge", func() bool {
		return r.Do(rig.App, http.MethodGet, "/v1/messages/"+waiting.ID, "").Status == http.StatusNotFound
	})

	sent := post(r, "", `{"to": ["447700900123", "447700900124"], "text": "Sale"}`).Messages
	rig.Equal(t, "state and reason", sent[0].State+": "+sent[0].Timeline[0].Reason, "refused: the recipient has opted out")
	rig.Equal(t, "what the carrier gets", r.Carrier.Take().Dest.Addr, "447700900124")
	r.Bind().Expect(rig.SMS(handset, "Sale"), smpp.StatusSubmitFailed)
	r.BindAs(smpp.Bind{SystemID: rig.Other}).Submit(rig.SMS(handset, "another account"))
	rig.Equal(t, "what the carrier gets", r.Carrier.Take().Text(), "another account")
	rig.Equal(t, "another account's list", r.Do(rig.Other, http.MethodGet, "/v1/opt-outs", "").Body, `{"opt_outs":[]}`+"\n")
	out, err := r.Run("opt-outs")
	rig.Must(t, err)
	rig.Contains(t, out, handset, "the handset sent STOP")

	r.Do(rig.App, http.MethodDelete, "/v1/opt-outs/"+handset, "")
	rig.Equal(t, "opted out after removal", optedOut(), false)
	r.Do(rig.App, http.MethodPut, "/v1/opt-outs/"+handset, "")
	rig.Equal(t, "opted out after adding", optedOut(), true)
	rig.Equal(t, "adding without opt_out", r.Do(rig.Other, http.MethodPut, "/v1/opt-outs/"+handset, "").Status, http.StatusConflict)
	r.Carrier.Inbound(handset, rig.Number, "Start")
	postOne(r, handset, "Welcome back", "")
	rig.Equal(t, "what the carrier gets", r.Carrier.Take().Text(), "Welcome back")
}
