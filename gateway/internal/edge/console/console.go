// Package console is the web console: pages that are rendered here, and a little script.
//
// It has no ability and no access rule of its own. A page asks the JSON API, in
// process and as the user of the session, and shows the answer or the refusal. So
// who may see and do what, the hiding of text and the audit are decided in one place.
package console

import (
	"crypto/subtle"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/edge/auth"
	"github.com/smsgw/smsgw/gateway/internal/edge/sso"
)

// Bounds on the body of a form. An admin's may hold a route with thousands of prefixes.
const (
	maxForm      = 16 << 10
	maxAdminForm = 1 << 20
)

// Nothing is inline, and nothing comes from elsewhere.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

type console struct {
	api      http.Handler
	verifier *auth.Verifier
	log      *slog.Logger
	site     *site

	provider sso.Client
}

// A page answers a visit, or returns the error to show instead.
type page func(*visit) error

// pages are the routes that need a session.
func pages() map[string]page {
	all := map[string]page{
		"GET /{$}":                        overview,
		"GET /messages":                   search,
		"GET /messages/{id}":              message,
		"GET /groups/{id}":                group,
		"GET /binds":                      listBinds,
		"GET /binds/{id}":                 bind,
		"GET /carriers/{name}/callbacks":  carrierCallbacks,
		"GET /unmatched":                  unmatched,
		"GET /protection":                 protection,
		"POST /protection/ranges":         decideRange,
		"GET /cluster":                    clusterPage,
		"POST /cluster/ping":              ping,
		"GET /usage":                      usage,
		"GET /money":                      money,
		"GET /accounts/{name}/credit":     accountCredit,
		"POST /accounts/{name}/credit":    addCredit,
		"GET /account/credit":             accountCredit,
		"GET /price-lists":                listPriceLists,
		"POST /price-lists":               uploadPrices,
		"GET /price-lists/{name}":         priceList,
		"POST /price-lists/{name}/remove": removePriceList,
		"GET /account/prices":             ownPrices,
		"GET /audit":                      listAudit,
		"GET /download/v1/{route...}":     download,
		"GET /act":                        actions,
		"GET /act/{action}":               confirm,
		"POST /act/{action}":              act,
		"POST /act/cancel":                cancelMany.page,
		"POST /act/replay":                replayMany.page,
		"POST /act/erase":                 erase,
		"POST /act/verify":                verify,
		"POST /logout":                    logout,
	}
	maps.Copy(all, objectPages())
	maps.Copy(all, accountPages())
	return all
}

// Mount adds the console to the handler that has the API, and returns the handler for both.
func Mount(mux *http.ServeMux, verifier *auth.Verifier, log *slog.Logger) http.Handler {
	c := &console{api: mux, verifier: verifier, log: log, site: loadSite()}
	for pattern, p := range pages() {
		mux.Handle(pattern, c.serve(loggedIn(p)))
	}
	mux.Handle("GET /login", c.serve(loginForm))
	mux.Handle("POST /login", c.serve(login))
	mux.Handle("GET /login/sso", c.serve(startSignOn))
	mux.Handle("GET "+config.SSOCallbackPath, c.serve(finishSignOn))
	mux.Handle("GET /assets/{name}", c.serve(asset))
	notFound := c.serve(func(*visit) error { return &refusal{http.StatusNotFound, "there is no page at this address"} })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if wantsUnknownPage(mux, r) {
			notFound.ServeHTTP(w, r)
		} else {
			mux.ServeHTTP(w, r)
		}
	})
}

// wantsUnknownPage reports whether a browser asks for an address that only the API's last resort would answer.
func wantsUnknownPage(mux *http.ServeMux, r *http.Request) bool {
	if !strings.Contains(r.Header.Get("Accept"), "text/html") || strings.HasPrefix(r.URL.Path, "/openapi") {
		return false
	}
	_, pattern := mux.Handler(r)
	return pattern == "/"
}

func (c *console) serve(p page) http.Handler {
	sameOrigin := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if access.AudienceOf(r.Context()) == access.Applications {
			problem.Write(w, http.StatusNotFound, "the console is not served at this address")
			return
		}
		h := w.Header()
		h.Set("Content-Security-Policy", policy)
		h.Set("X-Frame-Options", "DENY")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Referrer-Policy", "same-origin") // under no-referrer, our own forms would come without their origin
		h.Set("Cache-Control", "no-store")
		v := &visit{console: c, w: w, r: r, used: make(map[string]bool)}
		err := v.read()
		if sameOrigin.Check(r) != nil {
			err = &refusal{http.StatusForbidden, "a page from another origin may not do this"}
		}
		if err == nil {
			err = p(v)
		}
		if err != nil {
			v.fail(err)
		}
	})
}

// loggedIn requires a session and, of a form, that session's token.
func loggedIn(p page) page {
	return func(v *visit) error {
		posted := v.r.Method == http.MethodPost
		switch {
		case v.session == nil && (posted || v.r.URL.RequestURI() == "/"):
			return v.redirect("/login")
		case v.session == nil:
			return v.redirect("/login?next=" + url.QueryEscape(v.r.URL.RequestURI()))
		case posted && subtle.ConstantTimeCompare([]byte(v.r.PostFormValue("csrf")), []byte(v.session.CSRF)) != 1:
			return &refusal{http.StatusForbidden, "this form is not from your session; go back, reload the page and try again"}
		}
		return p(v)
	}
}
