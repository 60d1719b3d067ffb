package console

import (
	"crypto/tls"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/auth"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

// alone returns a function that posts the login form to a console without a gateway.
func alone() func(password string, change func(*http.Request)) *httptest.ResponseRecorder {
	mux := http.NewServeMux()
	Mount(mux, auth.New(&config.Config{Operators: []config.Operator{{Name: "ops", Password: "right"}}}), slog.New(slog.DiscardHandler))
	return func(password string, change func(*http.Request)) *httptest.ResponseRecorder {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/login", strings.NewReader("name=ops&password="+password))
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		change(r)
		mux.ServeHTTP(w, r)
		return w
	}
}

func TestCookieIsHiddenFromScriptsAndFromPlainHTTP(t *testing.T) {
	post := alone()
	for how, change := range map[string]func(*http.Request){
		"plain":          func(*http.Request) {},
		"TLS":            func(r *http.Request) { r.TLS = new(tls.ConnectionState) },
		"TLS at a proxy": func(r *http.Request) { r.Header.Set("Origin", "https://"+r.Host) },
	} {
		c, err := http.ParseSetCookie(post("right", change).Header().Get("Set-Cookie"))
		rig.Must(t, err)
		secure := how != "plain"
		if !c.HttpOnly || c.SameSite != http.SameSiteLaxMode || len(c.Value) < 26 || c.Secure != secure || strings.HasPrefix(c.Name, "__Host-") != secure {
			t.Errorf("%s: the cookie is %v", how, c)
		}
	}
}

func TestGuessesAreSlowedAndGetNoCookie(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		post := alone()
		for range 5 {
			w := post("wrong", func(*http.Request) {})
			rig.Equal(t, "the status", w.Code, http.StatusForbidden)
			rig.Equal(t, "the cookie", w.Header().Get("Set-Cookie"), "")
		}
		var guesses sync.WaitGroup
		var turnedAway atomic.Int64
		for range 20 {
			guesses.Go(func() {
				if post("wrong", func(*http.Request) {}).Code == http.StatusTooManyRequests {
					turnedAway.Add(1)
				}
			})
		}
		if guesses.Wait(); turnedAway.Load() < 10 {
			t.Errorf("only %d of 20 guesses at once were turned away", turnedAway.Load())
		}
	})
}

func FuzzLoginLeadsToNoOtherSite(f *testing.F) {
	for _, next := range []string{"/messages?q=1", "//example.com", `/\example.com`, "https://example.com", "/\t/example.com", "/.//example.com", "javascript:1"} {
		f.Add(next)
	}
	f.Fuzz(func(t *testing.T, next string) {
		w := httptest.NewRecorder()
		http.Redirect(w, httptest.NewRequest(http.MethodPost, "/login", nil), local(next), http.StatusSeeOther)
		// A browser drops these characters, and takes a backslash for a slash.
		read := strings.NewReplacer("\t", "", "\n", "", "\r", "", `\`, "/").Replace(w.Header().Get("Location"))
		if !strings.HasPrefix(read, "/") || strings.HasPrefix(read, "//") {
			t.Errorf("%q leads to %q", next, read)
		}
	})
}

func TestSessionEndsWithLogoutAndWithAReloadThatChangesItsUser(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Rest: withViewer})
	admin, leaving, promoted, account := logIn(r, rig.Operator), logIn(r, rig.Operator), logIn(r, viewer), logIn(r, rig.App)
	leaving.post("/logout", nil)
	r.Configure(rig.Setup{Account: `allow_from = ["192.0.2.0/24"]`, Rest: strings.Replace(withViewer, `"viewer"`, `"admin"`, 1)})
	_, err := r.Run("reload")
	rig.Must(t, err)
	rig.Equal(t, "the status for the one who stays", admin.get("/messages").Status, http.StatusOK)
	for _, ended := range []tab{leaving, promoted, account} {
		rig.Equal(t, "where an ended session leads", ended.get("/messages?q=1").Header.Get("Location"), "/login?next=%2Fmessages%3Fq%3D1")
	}
	again := account.post("/login", url.Values{"name": {rig.App}, "password": {rig.Password}})
	rig.Equal(t, "the status of a login from outside allow_from", again.Status, http.StatusForbidden)
}

func TestNoFormIsTakenWithoutItsSessionsTokenOrFromAnotherOrigin(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	admin, form := logIn(r, rig.Operator), url.Values{"name": {"a"}}
	for pattern := range pages() {
		path, posted := strings.CutPrefix(strings.Replace(pattern, "{action}", "pause-carrier", 1), "POST ")
		if !posted {
			continue
		}
		for _, answer := range []rig.Answer{
			tab{r, admin.cookie, ""}.post(path, form),
			tab{r, admin.cookie, logIn(r, rig.Operator).csrf}.post(path, form),
			admin.post(path, form, "Sec-Fetch-Site", "same-site"),
			admin.post(path, form, "Origin", "http://example.com"),
		} {
			rig.Equal(t, "the status of a forged "+pattern, answer.Status, http.StatusForbidden)
		}
	}
	forged := tab{r: r}.post("/login", url.Values{"name": {rig.App}, "password": {rig.Password}}, "Sec-Fetch-Site", "cross-site")
	rig.Equal(t, "the status of a forged login", forged.Status, http.StatusForbidden)
	rig.Equal(t, "the status of the API for a cookie", admin.post("/v1/carriers/a/pause", nil).Status, http.StatusUnauthorized)
	admin.get("/act/pause-carrier?name=a&csrf=" + admin.csrf)
	admin.get("/download/v1/carriers/a/pause")
	rig.Equal(t, "the hold", status(r).Carriers[0].Hold, "")
	admin.post("/act/pause-carrier", form)
	rig.Equal(t, "the hold after a true form", status(r).Carriers[0].Hold, "paused")
}

func TestEveryPageIsGuardedByItsHeadersAndLoadsNothingFromOutside(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	admin, id := logIn(r, rig.Operator), send(r, rig.App, handset, "Hello", "").ID
	foreign := regexp.MustCompile(`(?i)(href|src|action)="(\w+:|//)|\s(style|on\w+)=|<style|<script[^>]*>[^<]|ZgotmplZ`)
	check := func(b tab, path string, status int) {
		page := b.get(path)
		rig.Equal(t, "the status of "+path, page.Status, status)
		rig.Contains(t, page.Header.Get("Content-Security-Policy"), "default-src 'none'", "script-src 'self';", "style-src 'self';", "frame-ancestors 'none'")
		for name, value := range map[string]string{"X-Frame-Options": "DENY", "X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin", "Cache-Control": "no-store"} {
			rig.Equal(t, name+" of "+path, page.Header.Get(name), value)
		}
		rig.Equal(t, "what is inline or foreign in "+path, foreign.FindString(page.Body), "")
	}
	fill := strings.NewReplacer("{$}", "", "binds/{id}", "binds/"+carriersBind(r), "{id}", id, "{action}", "drop-bind?name=1", "{route...}", "messages.csv",
		"accounts/{name}", "accounts/"+rig.App, "carriers/{name}", "carriers/a", "operators/{name}", "operators/"+rig.Operator, "routes/{name}", "routes/all",
		"price-lists/{name}", "price-lists/retail")
	rig.Decode[struct{}](t, r.Do(rig.Operator, http.MethodPut, "/v1/routes/all", `{"carriers": ["a"]}`))
	rig.Decode[struct{}](t, r.Do(rig.Operator, http.MethodPut, "/v1/price-lists/retail", "Country,Price\nGB,0.04\n", "Content-Type", "text/csv"))
	rig.Decode[struct{}](t, r.Do(rig.Operator, http.MethodPut, "/v1/accounts/shop", `{"password": "`+rig.Password+`", "price_list": "retail"}`))
	account := logIn(r, "shop")
	for pattern := range pages() {
		if path, ok := strings.CutPrefix(fill.Replace(pattern), "GET "); ok && path != "/cluster" && !strings.HasSuffix(path, "/revoke") {
			if strings.HasPrefix(path+"/", "/account/") {
				check(account, path, http.StatusOK)
			} else {
				check(admin, path, http.StatusOK)
			}
			check(tab{r: r}, path, http.StatusSeeOther)
		}
	}
	check(tab{r: r}, "/login", http.StatusOK)
	for path, status := range map[string]int{
		"/cluster": 404, "/messages/none": 404, "/assets/old.css": 404, "/download/v1/%2e%2e/metrics": 404, "/act/none?name=a": 404,
		"/messages?since=noon": 422, "/messages?state=lost": 422, "/?tz=Mars": 422, "/?last=1y": 422, "/usage?zone=Mars": 422, "/binds/x": 422,
	} {
		check(admin, path, status)
	}
}
