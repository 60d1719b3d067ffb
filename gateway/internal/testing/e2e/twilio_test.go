package e2e

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/edge/twilio"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

// The official SDK is run against the same routes in package outside.

const (
	appSID    = "AC00000000000000000000000000000001"
	appTwilio = "twilio.sid = \"" + appSID + "\"\n"
)

// A twilioClient calls as an application that was written for Twilio.
type twilioClient struct {
	*rig.Rig
	sid string
}

func (c twilioClient) call(method, path, form string, header ...string) rig.Answer {
	c.T.Helper()
	return c.Do(c.sid, method, path, form, append(header, "Content-Type", "application/x-www-form-urlencoded")...)
}

func (c twilioClient) create(form string, header ...string) rig.Answer {
	c.T.Helper()
	return c.call(http.MethodPost, twilio.MessagesPath(c.sid), form, header...)
}

func (c twilioClient) message(a rig.Answer) twilio.Message {
	c.T.Helper()
	return rig.Decode[twilio.Message](c.T, a)
}

// list follows the links from a first page, and returns each message's sid.
func (c twilioClient) list(query string) (sids []string) {
	c.T.Helper()
	for next := new(twilio.MessagesPath(c.sid) + "?" + query); next != nil; {
		page := rig.Decode[twilio.Page](c.T, c.call(http.MethodGet, *next, ""))
		for _, m := range page.Messages {
			sids = append(sids, m.SID)
		}
		next = page.Next
	}
	return sids
}

func (c twilioClient) expectError(a rig.Answer, status int, code twilio.Code) {
	c.T.Helper()
	expectRefusal(c.Rig, a, status, fmt.Sprintf(`{"code":%d,`, code), fmt.Sprintf(`"status":%d}`, status))
}

func scheduled() string {
	return "&ScheduleType=fixed&SendAt=" + time.Now().Add(time.Hour).UTC().Format(time.RFC3339)
}

// newTwilioApp returns an address, and the forms that arrive there with a good signature. It answers each with two replies.
func newTwilioApp(t *testing.T) (string, chan url.Values) {
	calls := make(chan url.Values, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ParseForm() != nil || !twilio.Verify(rig.Password, "http://"+r.Host+r.RequestURI, r.PostForm, r.Header.Get(twilio.SignatureHeader)) {
			t.Errorf("the call of %s with %v is not signed", r.RequestURI, r.PostForm)
		}
		calls <- r.Form
		w.Header().Set("Content-Type", "text/xml")
		_, _ = io.WriteString(w, "<Response><Message>Thanks &amp; bye</Message><Message>P.S.</Message></Response>")
	}))
	t.Cleanup(server.Close)
	return server.URL + "/sms?own=1", calls
}

// The steps share a gateway.
func TestApplicationForTwilioWorksUnchanged(t *testing.T) {
	t.Parallel()
	address, calls := newTwilioApp(t)
	const strangerSID = "AC00000000000000000000000000000002"
	r := rig.Start(t, rig.Setup{Account: appTwilio + fmt.Sprintf("twilio.inbound_url = %q\ntwilio.inbound_method = \"get\"\nopt_out = true", address)})
	made := r.Do(rig.Operator, http.MethodPut, "/v1/accounts/stranger",
		fmt.Sprintf(`{"password": %q, "hide_carriers": true, "twilio": {"sid": %q, "status_url": %q}}`, rig.Password, strangerSID, address))
	rig.Equal(t, "the status of "+made.Body, made.Status, http.StatusCreated)
	app, stranger := twilioClient{r, appSID}, twilioClient{r, strangerSID}
	const hello = "To=%2B" + handset + "&From=%2B" + rig.Number + "&Body=a%26b;c"
	nextStatus := func() string {
		form := rig.Receive(t, "a callback", calls)
		return strings.TrimSpace(form.Get("MessageSid") + " " + form.Get("MessageStatus") + " " + form.Get("ErrorCode"))
	}

	withCallback := hello + "&StatusCallback=" + url.QueryEscape(address)
	created := app.create(withCallback, "Idempotency-Key", "k")
	first := app.message(created)
	rig.Equal(t, "the answer", fmt.Sprint(created.Status, first.Status, *first.From, first.DateSent), "201queued+"+rig.Number+"<nil>")
	got := r.Carrier.Take()
	rig.Equal(t, "the text", got.Text(), "a&b;c")
	rig.Equal(t, "the first callback", nextStatus(), first.SID+" sent")
	got.Report(smpp.StateUndeliverable)
	rig.Equal(t, "the last", nextStatus(), first.SID+" undelivered 30003")
	rig.Equal(t, "the status", app.message(app.call(http.MethodGet, first.URI, "")).Status, twilio.Undelivered)
	rig.Equal(t, "the state under its sid", r.Get(first.SID).State, "undeliverable")
	rig.Equal(t, "a repeat", app.message(app.create(withCallback, "Idempotency-Key", "k")).SID, first.SID)
	app.expectError(app.create(hello, "Idempotency-Key", "k"), http.StatusConflict, 20409)
	app.expectError(app.call(http.MethodPost, first.URI, "Status=canceled"), http.StatusConflict, 30409)

	later := app.message(app.create(withCallback + scheduled()))
	rig.Equal(t, "a scheduled one", later.Status, twilio.Scheduled)
	stranger.expectError(stranger.call(http.MethodPost, twilio.MessagePath(strangerSID, later.SID), "Status=canceled"), http.StatusNotFound, 20404)
	stranger.expectError(stranger.call(http.MethodGet, later.URI, ""), http.StatusUnauthorized, 20003)
	rig.Equal(t, "once it is canceled", app.message(app.call(http.MethodPost, later.URI, "Status=canceled")).Status, twilio.Canceled)
	rig.Equal(t, "its callback", nextStatus(), later.SID+" canceled")
	own := stranger.message(stranger.create(hello + scheduled()))
	rig.Equal(t, "the stranger's list", stranger.list("To=%2B"+handset+"&DateSent%3E=2025-01-01"), []string{own.SID})
	stranger.message(stranger.call(http.MethodPost, own.URI, "Status=canceled"))
	rig.Equal(t, "a callback of an account whose password is stored as a hash", nextStatus(), own.SID+" canceled")
	rig.Equal(t, "the list", app.list("PageSize=1"), []string{later.SID, first.SID})
	rig.Equal(t, "a page by its number", app.list("PageSize=1&Page=1"), []string{first.SID})

	key := rig.Decode[struct{ Secret string }](t, r.Do(rig.App, http.MethodPost, "/v1/accounts/app/keys", `{"scope": "read"}`))
	withKey := []string{"Authorization", "Basic " + base64.StdEncoding.EncodeToString([]byte("SKany:"+key.Secret))}
	rig.Equal(t, "what a key reads", app.message(app.call(http.MethodGet, first.URI, "", withKey...)).SID, first.SID)
	app.expectError(app.create(hello, withKey...), http.StatusForbidden, 20403)
	stranger.expectError(stranger.call(http.MethodGet, own.URI, "", withKey...), http.StatusUnauthorized, 20003)

	r.Carrier.Inbound(handset, rig.Number, "Hi & 😀")
	form := rig.Receive(t, "the inbound message", calls)
	rig.Equal(t, "its fields", []string{form.Get("From"), form.Get("Body"), form.Get("own")}, []string{"+" + handset, "Hi & 😀", "1"})
	rig.Equal(t, "the replies", []string{r.Carrier.Take().Text(), r.Carrier.Take().Text()}, []string{"Thanks & bye", "P.S."})
	rig.Equal(t, "its status", app.message(app.call(http.MethodGet, twilio.MessagePath(appSID, form.Get("MessageSid")), "")).Status, twilio.Received)

	r.Carrier.Inbound(handset, rig.Number, "STOP")
	app.expectError(app.create(hello), http.StatusBadRequest, 21610)
	app.expectError(app.create(hello+"&MediaUrl=a.png"), http.StatusBadRequest, 21620)
	app.expectError(app.create("To=nobody&From=Shop&Body=Hi"), http.StatusBadRequest, 21211)
	app.expectError(app.create(hello+"&ScheduleType=fixed&SendAt=2025-01-01T00:00:00Z"), http.StatusBadRequest, 35114)
	app.expectError(app.create(hello+strings.Repeat("a", 128<<10)), http.StatusRequestEntityTooLarge, 20001)
	app.expectError(app.create(hello, "Sec-Fetch-Site", "cross-site"), http.StatusForbidden, 20403)
	app.expectError(app.call(http.MethodDelete, first.URI, ""), http.StatusMethodNotAllowed, 20004)
	app.expectError(r.Do(rig.App, http.MethodGet, first.URI, ""), http.StatusUnauthorized, 20003)
}

func (n trio) twilioRoutesSpanTheCluster() {
	const to = "To=%2B447700900301"
	when := scheduled()
	var answers [3]rig.Answer
	var wg sync.WaitGroup
	for i, r := range n.Nodes {
		wg.Go(func() {
			answers[i] = twilioClient{r, appSID}.create(to+"&From=Shop&Body=once"+when, "Idempotency-Key", "twilio")
		})
	}
	wg.Wait()
	var sids []string
	for i, r := range n.Nodes {
		here, next := twilioClient{r, appSID}, twilioClient{n.Nodes[(i+1)%3], appSID}
		m := here.message(here.create(to + "&From=Shop&Body=each" + scheduled()))
		rig.Equal(n.T, "canceled through another node", next.message(next.call(http.MethodPost, m.URI, "Status=canceled")).Status, twilio.Canceled)
		sids = append(sids, m.SID, here.message(answers[i]).SID)
	}
	sids = slices.Compact(slices.Sorted(slices.Values(sids)))
	slices.Reverse(sids)
	rig.Equal(n.T, "the messages", len(sids), 4)
	rig.Equal(n.T, "the list", twilioClient{n.b, appSID}.list(to+"&PageSize=3"), sids)
}
