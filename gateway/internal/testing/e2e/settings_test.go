package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

// configured makes a request as the admin, and requires a status and pieces of the answer.
func configured(r *rig.Rig, status int, request, body string, pieces ...string) rig.Answer {
	r.T.Helper()
	method, path, _ := strings.Cut(request, " ")
	a := r.Do(rig.Operator, method, path, body)
	rig.Equal(r.T, request+": "+a.Body, a.Status, status)
	rig.Contains(r.T, a.Body, pieces...)
	return a
}

// carrierKeys returns those of a carrier, as JSON without its closing brace.
func carrierKeys(c *rig.Carrier) string {
	return fmt.Sprintf(`{"address": %q, "system_id": "gw", "password": "hunter2"`, c.Address)
}

func TestEmptyGatewayIsSetUpWithoutAFileAndKeepsItAll(t *testing.T) {
	t.Parallel()
	newEmpty := func() *rig.Rig {
		r := rig.New(t, rig.Setup{})
		r.Write("smsgw.toml", "data_dir = \"data\"\nsmpp.listen = \"127.0.0.1:0\"\nhttp.listen = \"127.0.0.1:0\"\n")
		return r
	}
	r := newEmpty()
	r.Start()
	a, b := r.Carrier, rig.NewCarrier(t)
	printed(r, "config", "add", "operator", rig.Operator, "password="+rig.Password)
	configured(r, http.StatusCreated, "PUT /v1/carriers/a", carrierKeys(a)+"}")
	configured(r, http.StatusCreated, "PUT /v1/accounts/app", `{"password": "secret", "numbers": ["15555550100"]}`)
	app := r.Bind()
	app.ExpectNothingElse(a)
	session := a.Binds()[0].Session

	t.Log("a route is previewed and made, and the rest keeps its way")
	configured(r, http.StatusCreated, "PUT /v1/carriers/b", carrierKeys(b)+"}")
	addRoute := []string{"config", "add", "route", "us", "prefixes=1", "carriers=b"}
	rig.Contains(t, squeezed(r, append(addRoute, "--preview", "+1 555 555 0123")...), "Now:\nRoute default matches", "After the change:\nRoute us matches")
	configured(r, http.StatusNotFound, "GET /v1/routes/us", "")
	printed(r, addRoute...)
	app.Submit(rig.SMS("15555550123", "to b"))
	rig.Equal(t, "what the route's carrier gets", b.Take().Text(), "to b")
	configured(r, http.StatusConflict, "DELETE /v1/carriers/b", "", "us")
	configured(r, http.StatusNoContent, "POST /v1/carriers/b/drain", "")
	app.ExpectNothingElse(a)

	t.Log("an object is read, edited and sent back")
	read := configured(r, http.StatusOK, "GET /v1/carriers/a", "", `"hidden_keys":["password"]`)
	edited := strings.Replace(read.Body, "{", `{"rate": 500,`, 1)
	for _, status := range []int{http.StatusOK, http.StatusPreconditionFailed} {
		rig.Equal(t, "the answer", r.Do(rig.Operator, http.MethodPut, "/v1/carriers/a", edited, "If-Match", read.Header.Get("ETag")).Status, status)
	}
	configured(r, http.StatusUnprocessableEntity, "PATCH /v1/carriers/a", `{"address": "127.0.0.1:1"}`, `"body.password"`)
	configured(r, http.StatusUnprocessableEntity, "PATCH /v1/carriers/a", `{"window": 0}`, `"body.window"`)
	configured(r, http.StatusOK, "PUT /v1/accounts/app", `{"password": "secret", "senders": ["Shop"]}`)
	app.Expect(rig.SMS(handset, "from another sender"), smpp.StatusInvalidSource)
	printed(r, "config", "restore", "account", "app", "1")
	app.ExpectNothingElse(a)
	rig.Equal(t, "whether the carrier kept its bind", a.Binds()[0].Session == session, true)

	t.Log("it all outlasts a kill, and is in a backup")
	expectSentBy := func(r *rig.Rig, words string) {
		t.Helper()
		r.Bind().Submit(rig.SMS(handset, words))
		rig.Eventually(t, "the message, after any that was in doubt", func() bool { return a.Take().Text() == words })
	}
	r.Crash()
	expectSentBy(r, "after the kill")
	for _, bind := range a.Binds() {
		rig.Equal(t, "the carrier's password", bind.Password, "hunter2")
	}
	shown := printed(r, "audit") + printed(r, "config", "history", "carrier", "a") + printed(r, "config", "list", "carriers") +
		printed(r, "config", "show", "account", "app") + printed(r, "config", "export") + read.Body + r.Log()
	rig.Contains(t, shown, "rate: set to 500", `senders: removed, was ["Shop"]`, "[[route]]")
	rig.Equal(t, "whether a secret is shown", strings.Contains(shown, "hunter2") || strings.Contains(shown, `"secret"`), false)
	backup, restored := filepath.Join(t.TempDir(), "backup"), newEmpty()
	printed(r, "backup", backup)
	r.Kill()
	printed(restored, "restore", backup)
	restored.Start()
	expectSentBy(restored, "after the restore")
	configured(restored, http.StatusOK, "GET /v1/carriers?limit=1&q=GW", "", `"total":2`, `"cursor":"a"`, `"rate":500`)
	configured(restored, http.StatusOK, "GET /v1/carriers?cursor=a", "", `"name":"b"`)
}

func TestNamesOfTheFileAndOfRunTimeNeverMix(t *testing.T) {
	t.Parallel()
	table := func(name string) string { return fmt.Sprintf("[[account]]\nname = %q\npassword = \"secret\"\n", name) }
	const login = `{"password": "another"}`
	r := rig.Start(t, rig.Setup{Rest: table("sender") + table("lister") + "opt_out = true\n" + table("idle") +
		table("payer") + "prepaid = true\nprice_list = \"retail\"\n"})
	configured(r, http.StatusOK, "GET /v1/accounts/app", "", `"read_only":true`, rig.Number)
	configured(r, http.StatusConflict, "PUT /v1/accounts/app", login, "read-only")
	configured(r, http.StatusConflict, "DELETE /v1/carriers/a", "", "read-only")
	rig.Equal(t, "an account's own request", r.Do(rig.App, http.MethodGet, "/v1/accounts/app", "").Status, http.StatusForbidden)

	t.Log("names that only the file had")
	r.BindAs(smpp.Bind{SystemID: "sender"}).Submit(rig.SMS(handset, "history"))
	configured(r, http.StatusNoContent, "PUT /v1/opt-outs/"+handset+"?account=lister", "")
	rig.Decode[struct{}](t, r.Do(rig.Operator, http.MethodPost, "/v1/accounts/payer/credits", `{"amount": "10.00"}`))
	r.Configure(rig.Setup{})
	r.Crash()
	for _, name := range []string{"sender", "lister", "payer"} {
		configured(r, http.StatusConflict, "PUT /v1/accounts/"+name, login, "has had the name")
	}
	configured(r, http.StatusCreated, "PUT /v1/accounts/idle", login)

	t.Log("the file takes a name of run time")
	r.Configure(rig.Setup{Rest: table("idle")})
	rig.Contains(t, failed(r, 1, "reload"), `account "idle"`, "already taken")
	rig.Contains(t, failed(r, 78, "check"), `account "idle"`, "already taken")
	configured(r, http.StatusNoContent, "DELETE /v1/accounts/idle", "")
	r.Kill()
	rig.Contains(t, failed(r, 78, "check"), "taken by a removed account")
	r.Start()
	rig.Contains(t, r.Log(), "taken by a removed account")
	rig.Contains(t, printed(r, "status"), "taken by a removed account")
	rig.Equal(t, "the settings that are left out", r.Metric("smsgw_settings_problems"), 1)
	rig.Equal(t, "the newcomer's login", r.Do("idle", http.MethodGet, "/v1/messages", "").Status, http.StatusUnauthorized)
	printed(r, "config", "remove", "account", "idle", "--to-file")
	fetch[gateway.Results](r, "idle", "/v1/messages")

	info, err := os.Stat(filepath.Join(r.DataDir, "objects.json"))
	rig.Must(t, err)
	rig.Equal(t, "the mode of the objects' copy", info.Mode(), 0o600)
}
