package e2e

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

const (
	appKeys  = "/v1/accounts/" + rig.App + "/keys"
	greeting = `{"to": "447700900123", "text": "Hello"}`
)

func makeKey(r *rig.Rig, path, body string) gateway.NewKey {
	r.T.Helper()
	return rig.Decode[gateway.NewKey](r.T, r.Do(rig.Operator, http.MethodPost, path, body))
}

// expectWithKey makes a request such as "GET /v1/messages" with a bearer token.
func expectWithKey(r *rig.Rig, secret, request string, status int) {
	r.T.Helper()
	method, path, _ := strings.Cut(request, " ")
	body := ""
	if path == "/v1/messages" && method == http.MethodPost {
		body = greeting
	}
	rig.Equal(r.T, "the status of "+request, r.Do("", method, path, body, "Authorization", "Bearer "+secret).Status, status)
}

func reloadWith(r *rig.Rig, s rig.Setup) {
	r.T.Helper()
	r.Configure(s)
	_, err := r.Run("reload")
	rig.Must(r.T, err)
}

func TestKeysWorkEveryWayInWithinTheirScopeUntilTheyEnd(t *testing.T) {
	t.Parallel()
	const leaving = "[[account]]\nname = \"leaving\"\npassword = \"x\"\n"
	r := rig.Start(t, rig.Setup{Rest: leaving})
	full, send, read := makeKey(r, appKeys, ""), makeKey(r, appKeys, `{"scope": "send"}`), makeKey(r, appKeys, `{"scope": "read"}`)
	watching, left := makeKey(r, "/v1/operators/"+rig.Operator+"/keys", `{"scope": "read"}`), makeKey(r, "/v1/accounts/leaving/keys", "")
	r.Crash()
	sendsms := "GET /cgi-bin/sendsms?to=447700900123&text=Hi&username=app&password="
	for request, statuses := range map[string][4]int{
		"POST /v1/messages":                 {202, 202, 403, 403},
		"GET /v1/messages":                  {200, 403, 200, 200},
		"GET " + appKeys:                    {200, 403, 200, 200},
		"POST " + appKeys:                   {201, 403, 403, 403},
		"DELETE " + appKeys + "/none":       {404, 403, 403, 403},
		"POST /v1/accounts/other/keys":      {403, 403, 403, 403},
		"POST /v1/operators/app/keys":       {403, 403, 403, 403},
		"GET /v1/accounts/nobody/keys":      {403, 403, 403, 404},
		"POST /v1/carriers/a/pause":         {403, 403, 403, 403},
		"DELETE /v1/opt-outs/4477009001234": {204, 403, 403, 403},
	} {
		for i, key := range []gateway.NewKey{full, send, read, watching} {
			expectWithKey(r, key.Secret, request, statuses[i])
		}
	}
	expectWithKey(r, "", sendsms+send.Secret, http.StatusAccepted)
	expectWithKey(r, "", sendsms+read.Secret, http.StatusForbidden)

	if _, err := r.Dial(r.SMPP, smpp.Client{Bind: smpp.Bind{Mode: smpp.Transceiver, SystemID: rig.App, Password: send.Secret}}); err == nil {
		t.Error("a key that may only send can receive")
	}
	byKey, byPassword := r.BindAs(smpp.Bind{Mode: smpp.Transmitter, SystemID: rig.App, Password: send.Secret}), r.Bind()
	byKey.Expect(&smpp.QuerySM{MessageID: byKey.Submit(rig.SMS("447700900123", "Hi"))}, smpp.StatusInvalidBindState)
	listed, err := r.Run("keys", "--account", rig.App)
	if !regexp.MustCompile(send.ID+` +send .* never +\d{4}-`).MatchString(listed) || strings.Contains(listed+r.Log(), send.Secret) {
		t.Errorf("the list is\n%s%v", listed, err)
	}
	_, err = r.Run("keys", "revoke", send.ID, "--account", rig.App)
	rig.Must(t, err)
	expectWithKey(r, send.Secret, "POST /v1/messages", http.StatusUnauthorized)
	rig.Receive(t, "the revoked key's bind to end", byKey.Context().Done())
	byPassword.Submit(rig.SMS("447700900123", "Still here"))

	expectWithKey(r, left.Secret, "GET /v1/messages", http.StatusOK)
	reloadWith(r, rig.Setup{})
	reloadWith(r, rig.Setup{Rest: leaving})
	expectWithKey(r, left.Secret, "GET /v1/messages", http.StatusUnauthorized)
	r.Stop()
	r.Start()
	expectWithKey(r, left.Secret, "GET /v1/messages", http.StatusUnauthorized)
	expectWithKey(r, full.Secret, "GET /v1/messages", http.StatusOK)
}

func TestPasswordOfAnAccountMadeAtRunTimeChangesWithoutAnOutage(t *testing.T) {
	t.Parallel()
	const shop = "/v1/accounts/shop"
	r := rig.Start(t, rig.Setup{Rest: "[[operator]]\nname = \"blind\"\npassword = \"" + rig.Password + "\"\nhide_text = true\n"})
	change := func(method, query, body string) {
		t.Helper()
		rig.Decode[gateway.Object](t, r.Do(rig.Operator, method, shop+query, body))
	}
	bind := func(password string) *rig.Application {
		return r.BindAs(smpp.Bind{SystemID: "shop", Password: password})
	}
	change(http.MethodPut, "", `{"password": "old"}`)
	key := makeKey(r, shop+"/keys", "")
	before, byKey := bind("old"), bind(key.Secret)
	change(http.MethodPatch, "?overlap=true", `{"password": "new"}`)
	after := bind("new")
	before.Submit(rig.SMS("447700900123", "Old"))
	change(http.MethodPatch, "", `{"previous_password": null}`)
	rig.Receive(t, "the old password's bind to end", before.Context().Done())
	after.Submit(rig.SMS("447700900123", "New"))
	byKey.Submit(rig.SMS("447700900123", "By key"))

	rig.Equal(t, "the status of a key that would show hidden text", r.Do("blind", http.MethodPost, shop+"/keys", "").Status, http.StatusForbidden)
	rig.Equal(t, "the status of the removal", r.Do(rig.Operator, http.MethodDelete, shop, "").Status, http.StatusNoContent)
	change(http.MethodPut, "?reuse_name=true", `{"password": "new"}`)
	expectWithKey(r, key.Secret, "GET /v1/messages", http.StatusUnauthorized)
}

func TestApplicationsPortServesNothingOfOperatorsOnceTheyHaveTheirOwn(t *testing.T) {
	t.Parallel()
	const admin = "[admin]\nlisten = \"127.0.0.1:0\"\n"
	r := rig.Start(t, rig.Setup{Rest: admin})
	logIn := func(r *rig.Rig, name string) rig.Answer {
		return r.Do("", http.MethodPost, "/login", "name="+name+"&password="+rig.Password, "Content-Type", "application/x-www-form-urlencoded")
	}
	cookieOf := func(a rig.Answer) string { return strings.Split(a.Header.Get("Set-Cookie"), ";")[0] }
	operators := &rig.Rig{T: t, HTTP: regexp.MustCompile(` admin=(\S+)`).FindStringSubmatch(r.Log())[1]}
	key, session := makeKey(operators, "/v1/operators/"+rig.Operator+"/keys", ""), cookieOf(logIn(operators, rig.Operator))
	for path, status := range map[string]int{"/metrics": 404, "/": 404, "/login": 404, "/audit": 404, "/v1/status": 401, "/v1/messages": 401, "/readyz": 200} {
		rig.Equal(t, "the status of "+path, r.Do(rig.Operator, http.MethodGet, path, "", "Cookie", session).Status, status)
		expectWithKey(r, key.Secret, "GET "+path, status)
		if got := operators.Do(rig.Operator, http.MethodGet, path, "", "Cookie", session).Status; got >= http.StatusBadRequest {
			t.Errorf("the admin listener answers %s with %d", path, got)
		}
	}
	rig.Equal(t, "the status of a send", r.Do(rig.App, http.MethodPost, "/v1/messages", greeting).Status, http.StatusAccepted)

	r.Configure(rig.Setup{Rest: admin + "customer_console = true\n"})
	r.Crash()
	customer := cookieOf(logIn(r, rig.App))
	rig.Equal(t, "the status of a customer's page", r.Do("", http.MethodGet, "/messages", "", "Cookie", customer).Status, http.StatusOK)
	rig.Equal(t, "the status of an operator's login", logIn(r, rig.Operator).Status, http.StatusForbidden)
	rig.Equal(t, "the status for an operator's session", r.Do("", http.MethodGet, "/messages", "", "Cookie", session).Status, http.StatusSeeOther)
	rig.Equal(t, "the status of the metrics", r.Do("", http.MethodGet, "/metrics", "").Status, http.StatusNotFound)
}

// expectLoginsToSpanTheCluster makes, uses and ends a key and a session, each step on another node.
func expectLoginsToSpanTheCluster(c *rig.Cluster) {
	c.T.Helper()
	first, second, third := c.Nodes[0], c.Nodes[1], c.Nodes[2]
	key := makeKey(first, appKeys, "")
	bind := second.BindAs(smpp.Bind{Mode: smpp.Transmitter, SystemID: rig.App, Password: key.Secret})
	if keys := rig.Decode[gateway.Keys](c.T, third.Do(rig.App, http.MethodGet, appKeys, "")).Keys; len(keys) != 1 || keys[0].LastUsedAt.IsZero() {
		c.T.Errorf("a third node lists %+v", keys)
	}
	form := []string{"Content-Type", "application/x-www-form-urlencoded"}
	cookie, _, _ := strings.Cut(first.Do("", http.MethodPost, "/login", "name=ops&password="+rig.Password, form...).Header.Get("Set-Cookie"), ";")
	page := second.Do("", http.MethodGet, "/messages", "", "Cookie", cookie)
	rig.Equal(c.T, "the status of a page on another node", page.Status, http.StatusOK)
	csrf := regexp.MustCompile(`name="csrf" value="(\w+)"`).FindStringSubmatch(page.Body)[1]
	third.Do("", http.MethodPost, "/logout", "csrf="+csrf, append(form, "Cookie", cookie)...)
	rig.Equal(c.T, "the status of the revocation", third.Do(rig.App, http.MethodDelete, appKeys+"/"+key.ID, "").Status, http.StatusNoContent)
	rig.Receive(c.T, "the revoked key's bind to end", bind.Context().Done())
	for _, node := range c.Nodes {
		// An overloaded node that misses the notice finds the change at its next poll.
		rig.Eventually(c.T, "the key and the session to end on node "+node.Node, func() bool {
			return node.Do("", http.MethodGet, "/v1/messages", "", "Authorization", "Bearer "+key.Secret).Status == http.StatusUnauthorized &&
				node.Do("", http.MethodGet, "/messages", "", "Cookie", cookie).Status == http.StatusSeeOther
		})
	}
}
