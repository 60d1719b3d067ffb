package console

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

// submit posts a form that must succeed, and returns the page that it leads to.
func (b tab) submit(path string, form url.Values) string {
	b.r.T.Helper()
	answer := b.post(path, form)
	if answer.Status != http.StatusSeeOther {
		b.r.T.Fatalf("%s is answered with %d: %s", path, answer.Status, answer.Body)
	}
	return b.get(answer.Header.Get("Location")).Body
}

// valueOf returns that of a page's input.
func valueOf(t *testing.T, page, name string) string {
	t.Helper()
	found := regexp.MustCompile(`name="` + regexp.QuoteMeta(name) + `" value="([^"]*)"`).FindStringSubmatch(page)
	if found == nil {
		t.Fatalf("there is no field %s in %s", name, page)
	}
	return html.UnescapeString(found[1])
}

func expectNoForm(t *testing.T, page rig.Answer) {
	t.Helper()
	rig.Equal(t, "the status", page.Status, http.StatusOK)
	rig.Equal(t, "the forms that post, with the logout", strings.Count(page.Body, `method="post"`), 1)
}

func TestSettingsAreChangedThroughTheirForms(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Rest: withViewer})
	admin, second := logIn(r, rig.Operator), rig.NewCarrier(t)

	typed := url.Values{"name": {"b"}, "address": {second.Address}, "system_id": {`"><i>`}, "password": {"hunter2"}, "receipts.timeout": {"soon"}}
	for _, ticked := range []string{"receipts.unflagged", "receipts.check_destination", "receipts.extra"} {
		typed.Set(ticked, "on")
	}
	refused := admin.post("/carriers", typed)
	rig.Equal(t, "the status of a bad value", refused.Status, http.StatusUnprocessableEntity)
	rig.Equal(t, "what was typed", []string{valueOf(t, refused.Body, "system_id"), valueOf(t, refused.Body, "receipts.timeout")}, []string{`"><i>`, "soon"})
	rig.Contains(t, refused.Body, `data-key="receipts" open`)
	if !regexp.MustCompile(`name="receipts.timeout"[^>]*aria-invalid[^>]*>\s*<p class="wrong">[^<]*not a duration`).MatchString(refused.Body) {
		t.Errorf("the fault is not at its field: %s", refused.Body)
	}

	typed.Set("receipts.timeout", "1h")
	page := admin.submit("/carriers", typed)
	second.AwaitBinds(1)
	rig.Contains(t, page, "Carrier b is saved", "Leave this empty to keep it")
	rig.Equal(t, "whether the password is shown", strings.Contains(page, "hunter2"), false)
	rig.Contains(t, admin.post("/carriers", typed).Body, "another carrier has this name")

	typed.Del("password")
	typed.Set(etagField, valueOf(t, page, etagField))
	typed.Set("rate", "5")
	admin.submit("/carriers/b", typed)
	typed.Set("rate", "7")
	stale := admin.post("/carriers/b", typed)
	rig.Equal(t, "the status of a form that is out of date", stale.Status, http.StatusPreconditionFailed)
	rig.Contains(t, stale.Body, "changed after you opened the page")
	rig.Contains(t, admin.get("/carriers/b/history").Body, "Version 2", "<code>rate</code> <ins>5</ins>", "restore?revision=1")
	rig.Equal(t, "the rate that was put back", valueOf(t, admin.submit("/carriers/b/restore", url.Values{"revision": {"1"}}), "rate"), "")

	route := func(name, prefix, carrier string) url.Values {
		return url.Values{"name": {name}, "prefixes": {prefix}, "carriers[0]": {""}, "carriers[0].name": {carrier}}
	}
	tried := route("uk", "44", "b")
	tried.Set(previewField, "yes")
	tried.Set("form:to", handset)
	tried.Set("form:account", rig.App)
	rig.Contains(t, admin.post("/routes", tried).Body, "takes 50%", "Once it is saved", "takes 100%")
	rig.Contains(t, admin.get("/routes").Body, "No routes yet")
	admin.submit("/routes", route("uk", "44", "b"))
	admin.submit("/routes", route("mobile", "447", "a"))
	where := "/routes?account=app&to=" + handset
	rig.Contains(t, admin.get(where).Body, "Route mobile matches")
	admin.submit("/routes/uk/move", url.Values{"position": {"1"}})
	rig.Contains(t, admin.get(where).Body, "Route uk matches")

	rig.Equal(t, "the status of removing a carrier that a route has", admin.post("/carriers/b/remove", nil).Status, http.StatusConflict)
	rig.Contains(t, admin.submit("/routes/uk/remove", nil), "Route uk is removed")
	rig.Contains(t, admin.get("/routes?removed=true").Body, "/routes/uk/history")
	rig.Contains(t, admin.get("/carriers?q=nothing").Body, "No carrier matches")

	ofFile := admin.get("/carriers/a")
	expectNoForm(t, ofFile)
	rig.Contains(t, ofFile.Body, "read-only here", r.Carrier.Address)
	looker := logIn(r, viewer)
	for _, path := range []string{"/", "/accounts/app/overview", "/accounts/app/keys", "/accounts/app/webhook", "/accounts/app/send"} {
		expectNoForm(t, looker.get(path))
	}
	for _, path := range []string{"/carriers?new=yes", "/carriers/b/remove", "/act/pause-carrier?name=a"} {
		rig.Equal(t, "a viewer's status at "+path, looker.get(path).Status, http.StatusForbidden)
	}
}
