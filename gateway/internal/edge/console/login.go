package console

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/auth"
	"github.com/smsgw/smsgw/gateway/internal/model/apikey"
)

const plainCookie = "smsgw_session"

func loginForm(v *visit) error {
	if v.session != nil {
		return v.redirect(local(v.Param("next")))
	}
	return render(v, "login", "")
}

func login(v *visit) error {
	l := v.caller()
	l.Name = strings.TrimSpace(v.r.PostFormValue("name"))
	l.Password = v.r.PostFormValue("password")
	l.Need = apikey.Read
	user, err := v.verifier.Check(v.r.Context(), l)
	if errors.Is(err, auth.ErrTooMany) {
		v.w.Header().Set("Retry-After", "5")
		return renderAs(v, http.StatusTooManyRequests, "login", "Too many failed logins. Wait a few seconds.")
	} else if errors.Is(err, auth.ErrUnavailable) {
		return renderAs(v, http.StatusServiceUnavailable, "login", "Keys cannot be checked at present. Use the password.")
	} else if err != nil {
		v.log.Warn("console login refused", "peer", v.r.RemoteAddr, "reason", err)
		return renderAs(v, http.StatusForbidden, "login", "The name or the password is wrong, or may not be used from here.")
	}
	v.beginSession(user, v.postedOverTLS())
	return v.redirect(local(v.Param("next")))
}

func logout(v *visit) error {
	v.endSession()
	v.setCookie(plainCookie, "", 0, v.postedOverTLS())
	return v.redirect("/login")
}

func (v *visit) beginSession(user auth.User, secure bool) {
	v.endSession()
	token, err := v.verifier.Begin(v.r.Context(), user)
	if err != nil {
		v.log.Warn("a session was not stored, so it works only on this node and until a restart", "error", err)
	}
	v.setCookie(plainCookie, token, auth.SessionLife, secure)
}

func (v *visit) endSession() {
	if err := v.verifier.End(v.r.Context(), v.token()); err != nil {
		v.log.Warn("a session has ended on this node, and will on the others once that can be stored", "error", err)
	}
}

func (v *visit) caller() auth.Login { return access.LoginOf(v.r) }

func (v *visit) token() string {
	if token := v.cookie(cookieName(plainCookie, true)); token != "" || v.r.TLS != nil {
		return token
	}
	return v.cookie(plainCookie)
}

// postedOverTLS is for a form, whose origin tells of TLS that ends at a proxy.
func (v *visit) postedOverTLS() bool {
	return v.r.TLS != nil || strings.HasPrefix(v.r.Header.Get("Origin"), "https://")
}

// cookieName gives a cookie over TLS a name that no other host, and no plain HTTP answer, can set.
func cookieName(plain string, secure bool) string {
	if secure {
		return "__Host-" + plain
	}
	return plain
}

// setCookie removes the cookie if it has no life. Lax lets a link from a ticket open logged in; no GET acts for a session.
func (v *visit) setCookie(name, value string, life time.Duration, secure bool) {
	http.SetCookie(v.w, &http.Cookie{
		Name: cookieName(name, secure), Value: value, Path: "/", MaxAge: cmp.Or(int(life.Seconds()), -1),
		Secure: secure, HttpOnly: true, SameSite: http.SameSiteLaxMode,
	})
}

// local returns an address if it is one of this site's, and otherwise the first page.
// Browsers take a backslash for a slash.
func local(target string) string {
	if _, err := url.Parse(target); err != nil || !strings.HasPrefix(target, "/") || strings.HasPrefix(target, "//") || strings.Contains(target, `\`) {
		return "/"
	}
	return target
}
