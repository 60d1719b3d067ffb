package console

import (
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

// secretOn returns the one that a page shows once.
func secretOn(t *testing.T, page rig.Answer) string {
	t.Helper()
	found := regexp.MustCompile(`<pre id="secret">([^<]+)`).FindStringSubmatch(page.Body)
	if found == nil {
		t.Fatalf("there is no secret in %s", page.Body)
	}
	return html.UnescapeString(found[1])
}

func TestCustomerLooksAfterItsOwnAccount(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	configure := func(method, keys string) {
		t.Helper()
		rig.Decode[struct{}](t, r.Do(rig.Operator, method, "/v1/accounts/shop", keys))
	}
	configure(http.MethodPut, `{"password": "`+rig.Password+`", "sender": "Shop", "hide_carriers": true, "daily_cap": 100, "callback_allow": ["app.example.com"]}`)
	shop := logIn(r, "shop")
	type hookCall struct {
		header http.Header
		body   []byte
	}
	calls := make(chan hookCall, 10)
	site := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a part would fail the signature
		calls <- hookCall{r.Header, body}
	}))
	defer site.Close()

	hook := url.Values{"url": {site.URL + "/sms?token=t0ken"}, "events": {"status"}}
	refused := shop.post("/account/webhook", hook)
	rig.Equal(t, "the status of an address outside callback_allow", refused.Status, http.StatusUnprocessableEntity)
	rig.Equal(t, "what was typed", valueOf(t, refused.Body, "url"), hook.Get("url"))

	// A name is judged when it is called, by the address that it has then.
	hook.Set("url", strings.Replace(hook.Get("url"), "127.0.0.1", "localhost", 1))
	verifier, err := standardwebhooks.NewWebhook(secretOn(t, shop.post("/account/webhook", hook)))
	rig.Must(t, err)
	if page := shop.get("/account/webhook").Body; strings.Contains(page, "t0ken") || strings.Contains(page, "whsec_") {
		t.Errorf("a secret is shown again: %s", page)
	}

	test := url.Values{"to": {"nobody"}, "text": {"One\r\nTwo"}, "key": {"first"}}
	rig.Contains(t, shop.post("/account/send", test).Body, `aria-invalid`, `value="nobody"`)
	test.Set("to", handset)
	test.Set("key", "second")
	sent := shop.post("/account/send", test).Header.Get("Location")
	rig.Equal(t, "where a double click leads", shop.post("/account/send", test).Header.Get("Location"), sent)
	got := r.Carrier.Next().Accept("")
	rig.Equal(t, "the text", got.Text(), "One\nTwo")
	got.Report(smpp.StateDelivered)
	m := r.Await(strings.TrimPrefix(sent, "/messages/"), "delivered", "not_notified")
	rig.Contains(t, rig.Named(m, "not_notified")[0].Reason, "callback_allow")
	configure(http.MethodPatch, `{"callback_allow": ["127.0.0.1"]}`)
	call := rig.Receive(t, "the webhook", calls)
	rig.Must(t, verifier.Verify(call.body, call.header))

	r.BindAs(smpp.Bind{SystemID: "shop", Mode: smpp.Transmitter})
	rig.Contains(t, shop.get("/account").Body, "1 of 100", "transmitter", "bound")

	key := secretOn(t, shop.post("/account/keys", url.Values{"label": {"till"}, "scope": {"read"}}))
	withKey := func(method, path string) int {
		return r.Do("", method, path, "", "Authorization", "Bearer "+key).Status
	}
	rig.Equal(t, "the status with the key", withKey(http.MethodGet, "/v1/accounts/shop/webhook"), http.StatusOK)
	rig.Equal(t, "the status of a change with it", withKey(http.MethodDelete, "/v1/accounts/shop/webhook"), http.StatusForbidden)
	id := regexp.MustCompile(`revoke\?id=(\w+)`).FindStringSubmatch(shop.get("/account/keys").Body)[1]
	rig.Contains(t, shop.submit("/account/keys/revoke", url.Values{"id": {id}}), "The key is revoked")
	rig.Equal(t, "the status with a revoked key", withKey(http.MethodGet, "/v1/messages"), http.StatusUnauthorized)
	rig.Contains(t, shop.submit("/account/webhook/remove", nil), "The webhook is removed")

	ofFile := logIn(r, rig.App)
	expectNoForm(t, ofFile.get("/account/webhook"))
	rig.Equal(t, "the status for an account of the file", ofFile.post("/account/webhook", hook).Status, http.StatusConflict)
	for _, path := range []string{"/accounts/shop/webhook", "/accounts/shop/keys", "/accounts/shop/send"} {
		rig.Equal(t, "another account's status at "+path, ofFile.post(path, test).Status, http.StatusForbidden)
	}
}
