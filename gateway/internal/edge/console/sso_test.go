//go:build integration

package console

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

// startProvider runs npm's oidc-provider, and returns its issuer and what stops it.
func startProvider(t *testing.T, redirect string) (issuer string, stop func()) {
	t.Helper()
	folder := os.Getenv("SMSGW_TEST_NPM_OIDC")
	if folder == "" {
		t.Fatal("SMSGW_TEST_NPM_OIDC must name the folder of npm's oidc-provider; .ci/run installs it")
	}
	var complaints rig.Buffer
	node := exec.Command("node", "testdata/provider.mjs", folder, redirect)
	node.Stderr = &complaints
	out, err := node.StdoutPipe()
	rig.Must(t, err)
	rig.Must(t, node.Start())
	stop = func() { _, _ = node.Process.Kill(), node.Wait() } // it may have been stopped already
	t.Cleanup(stop)
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if issuer, ok := strings.CutPrefix(lines.Text(), "issuer "); ok {
			return issuer, stop
		}
	}
	t.Fatalf("the provider did not start:\n%s", &complaints)
	return "", nil
}

// A landing is where a browser is after all redirects.
type landing struct {
	rig.Answer
	at   *url.URL
	tab  tab    // with the session that it has by then
	back string // the address to which the provider sent it
}

// signOn goes through the provider's own pages, as a new browser would.
func signOn(r *rig.Rig, person, next string) (l landing) {
	r.T.Helper()
	jar := must(cookiejar.New(nil))
	browser := &http.Client{Jar: jar, CheckRedirect: func(to *http.Request, _ []*http.Request) error {
		if to.URL.Path == "/login/sso/callback" {
			l.back = to.URL.RequestURI()
		}
		return nil
	}}
	read := func(response *http.Response, err error) {
		rig.Must(r.T, err)
		defer func() { _ = response.Body.Close() }()
		l.Status, l.Body, l.at = response.StatusCode, string(must(io.ReadAll(response.Body))), response.Request.URL
	}
	read(browser.Get("http://" + r.HTTP + "/login/sso?next=" + url.QueryEscape(next))) //nolint:bodyclose // read does
	for _, prompt := range []string{"login", "consent"} {
		if l.at.Host != r.HTTP {
			read(browser.PostForm(l.at.String(), url.Values{"prompt": {prompt}, "login": {person}, "password": {"any"}})) //nolint:bodyclose // read does
		}
	}
	l.tab.r = r
	for _, c := range jar.Cookies(l.at) {
		if c.Name == plainCookie {
			l.tab.cookie = c.String()
			l.tab.csrf = csrfOf(l.Body)
		}
	}
	return l
}

func TestOutsideOperatorsSignOnThroughARealProvider(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	redirect := "http://" + r.HTTP + "/login/sso/callback"
	issuer, stopProvider := startProvider(t, redirect)
	configure := func(admins string) {
		r.Configure(rig.Setup{Rest: fmt.Sprintf(`[sso]
issuer = %q
client_id = "smsgw"
client_secret = "a+b/c d"
redirect_url = %q
scopes = ["email", "groups"]
admins = [%q]
viewers = ["support"]
hide_text = ["support"]
`, issuer, redirect, cmp.Or(admins, "sms"))})
		_, err := r.Run("reload")
		rig.Must(t, err)
	}
	configure("")
	rig.Contains(t, tab{r: r}.get("/login").Body, `href="http://`+r.HTTP+`/login/sso"`)
	id := send(r, rig.App, handset, "Private words", "").ID

	admin := signOn(r, "staff.sms", "/messages/"+id+"?tz=UTC")
	rig.Equal(t, "where the admin lands", admin.at.RequestURI(), "/messages/"+id+"?tz=UTC")
	rig.Contains(t, admin.Body, "sso:staff.sms@example.com", "Private words")
	admin.tab.post("/act/pause-carrier", url.Values{"name": {"a"}})
	rig.Contains(t, r.Do(rig.Operator, http.MethodGet, "/v1/audit", "").Body, `"operator":"sso:staff.sms@example.com","summary":"Pause carrier a"`)
	rig.Equal(t, "the status of the answer in another browser", tab{r: r}.get(admin.back).Status, http.StatusForbidden)

	support := signOn(r, "support", "/messages/"+id)
	rig.Equal(t, "the status for a viewer", support.Status, http.StatusOK)
	rig.Equal(t, "whether the viewer sees the text", strings.Contains(support.Body, "Private words"), false)
	rig.Equal(t, "the status of the viewer's action", support.tab.post("/act/resume-carrier", url.Values{"name": {"a"}}).Status, http.StatusForbidden)
	stranger := signOn(r, "staff", "/")
	rig.Contains(t, stranger.Body, "no role")
	rig.Equal(t, "the session of somebody without a role", stranger.tab.cookie, "")

	stopProvider()
	r.Crash()
	rig.Equal(t, "the status for the admin after a restart", admin.tab.get("/audit").Status, http.StatusOK)
	rig.Equal(t, "the status of a sign-in without the provider", signOn(r, "sms", "/").Status, http.StatusBadGateway)
	logIn(r, rig.Operator)
	configure("others")
	rig.Equal(t, "the status for the admin under other rules", admin.tab.get("/audit").Status, http.StatusSeeOther)
}
