package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

const signingKey = "whsec_MDEyMzQ1Njc4OWFiY2RlZmdoaWprbG1ub3BxcnN0dXY="

// A hookCall is a verified webhook that awaits its answer.
type hookCall struct {
	id, body string
	Type     string
	Data     struct {
		ID, State, Text, Reference, Outcome string
		ReplyTo                             string `json:"reply_to"`
	}
	answer chan int
}

type endpoint struct {
	t     *testing.T
	url   string
	calls chan *hookCall
}

func newEndpoint(t *testing.T) *endpoint {
	verifier, err := standardwebhooks.NewWebhook(signingKey)
	rig.Must(t, err)
	e := &endpoint{t: t, calls: make(chan *hookCall, 1000)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		call := &hookCall{id: r.Header.Get("webhook-id"), body: string(body), answer: make(chan int, 1)}
		if err == nil && (verifier.Verify(body, r.Header) != nil || json.Unmarshal(body, call) != nil) {
			t.Errorf("a call is not signed JSON: %s", body)
		}
		e.calls <- call
		select {
		case status := <-call.answer:
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(server.Close)
	e.url = server.URL
	return e
}

func (e *endpoint) next(status int) *hookCall {
	e.t.Helper()
	call := rig.Receive(e.t, "a webhook", e.calls)
	call.answer <- status
	return call
}

func (e *endpoint) keys() string {
	return fmt.Sprintf("webhook = %q\nwebhook_secret = %q\n", e.url+"/?token="+rig.Password, signingKey)
}

func TestWebhookIsRetriedAcrossAKillAndToldOnce(t *testing.T) {
	t.Parallel()
	e := newEndpoint(t)
	r := rig.Start(t, rig.Setup{Account: e.keys()})
	m := postOne(r, handset, "x", `, "reference": "order 7"`)
	got := r.Carrier.Take()
	got.Report(smpp.StateUndeliverable)
	refused := e.next(http.StatusTemporaryRedirect)
	rig.Equal(t, "owner", r.Await(m.ID, "undeliverable", "not_notified").Owner, "application")
	got.Report(smpp.StateDelivered)
	r.Kill()
	r.Start()
	var taken *hookCall
	rig.Eventually(t, "the retry to be taken", func() bool {
		for len(e.calls) > 0 { // one may have been under way at the kill
			taken = e.next(http.StatusNoContent)
		}
		return len(rig.Named(r.Get(m.ID), "notified")) > 0
	})
	rig.Equal(t, "the retry", taken.id+taken.body, refused.id+refused.body)
	rig.Equal(t, "what it says", fmt.Sprintln(taken.Type, taken.Data.ID, taken.Data.State, taken.Data.Reference), "message.status "+m.ID+" undeliverable order 7\n")
	done := r.Await(m.ID, "undeliverable", "notified", "suppressed")
	rig.Equal(t, "owner and first try", done.Owner+": "+rig.Named(done, "not_notified")[0].Reason, "none: the endpoint answered 307")
}

func TestWebhookGetsRepliesAndOutcomes(t *testing.T) {
	t.Parallel()
	e := newEndpoint(t)
	r := rig.Start(t, rig.Setup{Account: e.keys()})
	m := ask(r, "x", `, "respond_by": "1h"`)
	r.Carrier.Inbound(handset, rig.Number, `"mine" <b>`)
	for range 2 {
		if call := e.next(http.StatusOK); call.Type == "group.concluded" {
			rig.Equal(t, "outcome", call.Data.ID+" "+call.Data.Outcome, m.Group+" answered")
			rig.Contains(t, call.body, `"to":"`+handset+`","answer":"accepted"`)
		} else {
			rig.Equal(t, "reply", fmt.Sprintln(call.Type, call.Data.Text, call.Data.ReplyTo), `message.received "mine" <b> `+m.ID+"\n")
			r.Await(call.Data.ID, "delivered")
		}
	}
}

func TestEndpointThatHangsHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	hanging, working := newEndpoint(t), newEndpoint(t)
	r := rig.Start(t, rig.Setup{Account: hanging.keys() + `webhook_timeout = "5m"`})
	r.Carrier.Handle(func(s *rig.Submit) { s.Refuse(smpp.StatusInvalidDest) })
	post(r, "?wait=final", `{"to": `+numbers(200)+`, "text": "x"}`)
	m := postOne(r, handset, "x", fmt.Sprintf(`, "callback_url": %q`, working.url))
	rig.Equal(t, "the message told of", working.next(http.StatusOK).Data.ID, m.ID)
	rig.Eventually(t, "the calls that hang", func() bool { return len(hanging.calls) >= 32 })
	rig.Equal(t, "calls at once", len(hanging.calls), 32)
}

func TestWebhookIsGivenUpOnWithoutShowingItsURL(t *testing.T) {
	t.Parallel()
	e := newEndpoint(t)
	r := rig.Start(t, rig.Setup{Account: e.keys() + "webhook_timeout = \"20ms\"\nwebhook_retry = \"1ms\""})
	m := postOne(r, handset, "x", "")
	r.Carrier.Take().Report(smpp.StateDelivered)
	rig.Equal(t, "owner", r.Await(m.ID, "delivered", "not_notified", "given_up").Owner, "none")
	if shown := r.Do(rig.App, http.MethodGet, "/v1/messages/"+m.ID, "").Body; strings.Contains(shown, rig.Password) {
		t.Errorf("the timeline shows the URL: %s", shown)
	}
}

func TestCallbackIsHeldToWhatTheAccountMayCall(t *testing.T) {
	t.Parallel()
	e := newEndpoint(t)
	setup := rig.Setup{Account: e.keys() + `callback_allow = ["public"]`}
	r := rig.Start(t, setup)
	for _, url := range []string{e.url, "file:///tmp/x", "//localhost/x", "http://"} {
		answer := r.Do(rig.App, http.MethodPost, "/v1/messages", fmt.Sprintf(`{"to": "447700900123", "text": "x", "callback_url": %q}`, url))
		rig.Equal(t, url, answer.Status, http.StatusUnprocessableEntity)
		rig.Contains(t, answer.Body, "body.callback_url")
	}
	// A name shows its address only when it is called.
	m := postOne(r, handset, "x", fmt.Sprintf(`, "callback_url": %q`, strings.Replace(e.url, "127.0.0.1", "localhost", 1)))
	r.Carrier.Take().Report(smpp.StateDelivered)
	rig.Contains(t, rig.Named(r.Await(m.ID, "delivered", "not_notified"), "not_notified")[0].Reason, "callback_allow")
	rig.Equal(t, "calls", len(e.calls), 0)

	setup.Account = e.keys() + `callback_allow = ["LocalHost"]`
	r.Configure(setup)
	_, err := r.Run("reload")
	rig.Must(t, err)
	rig.Equal(t, "the message told of once it is allowed", e.next(http.StatusOK).Data.ID, m.ID)
}

func TestWebhookIsSignedWithThePreviousSecretTooAndGivenUpWhenItIsGone(t *testing.T) {
	t.Parallel()
	e := newEndpoint(t) // it knows only the previous secret
	keys := strings.Replace(e.keys(), "webhook_secret", "webhook_previous_secret", 1) + `webhook_secret = "whsec_` + strings.Repeat("A", 32) + `"`
	r := rig.Start(t, rig.Setup{Account: keys})
	m := postOne(r, handset, "x", "")
	r.Carrier.Take().Report(smpp.StateDelivered)
	e.next(http.StatusGone)
	rig.Equal(t, "the reason", rig.Named(r.Await(m.ID, "delivered", "given_up"), "given_up")[0].Reason, "the endpoint answered 410")
	rig.Eventually(t, "the warning", func() bool { return strings.Contains(r.Log(), "a webhook answers 410 Gone") })
}
