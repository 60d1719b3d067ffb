package console

import (
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/smsgw/smsgw/gateway/internal/edge/auth"
)

// Over TLS the cookie has a name that no other host, and no plain HTTP answer, can set.
const (
	plainCookie  = "smsgw_session"
	secureCookie = "__Host-smsgw_session"
)

func loginForm(v *visit) error {
	if v.session != nil {
		return v.redirect(local(v.Param("next")))
	}
	return render(v, "login", "")
}

func login(v *visit) error {
	l := v.caller()
	l.Name, l.Password = strings.TrimSpace(v.r.PostFormValue("name")), v.r.PostFormValue("password")
	user, err := v.gate.Check(v.r.Context(), l)
	if errors.Is(err, auth.ErrTooMany) {
		v.w.Header().Set("Retry-After", "5")
		return renderAs(v, http.StatusTooManyRequests, "login", "Too many failed logins. Wait a few seconds.")
	} else if err != nil {
		v.log.Warn("console login refused", "peer", v.r.RemoteAddr, "reason", err)
		return renderAs(v, http.StatusForbidden, "login", "The name or the password is wrong, or may not be used from here.")
	}
	v.gate.End(v.token())
	v.setCookie(v.gate.Begin(user), int(auth.SessionLife.Seconds()))
	return v.redirect(local(v.Param("next")))
}

func logout(v *visit) error {
	v.gate.End(v.token())
	v.setCookie("", -1)
	return v.redirect("/login")
}

func (v *visit) caller() auth.Login {
	peer, _ := netip.ParseAddrPort(v.r.RemoteAddr)
	return auth.Login{From: peer.Addr(), TLS: v.r.TLS}
}

func (v *visit) token() string {
	if token := v.cookie(secureCookie); token != "" || v.r.TLS != nil {
		return token
	}
	return v.cookie(plainCookie)
}

// setCookie answers a form, whose origin tells of TLS that ends at a proxy.
// Lax lets a link from a ticket open logged in; no GET changes anything.
func (v *visit) setCookie(token string, seconds int) {
	cookie := &http.Cookie{Name: plainCookie, Value: token, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if v.r.TLS != nil || strings.HasPrefix(v.r.Header.Get("Origin"), "https://") {
		cookie.Name, cookie.Secure = secureCookie, true
	}
	http.SetCookie(v.w, cookie)
}

// local returns an address if it is one of this site's, and otherwise the first page.
// Browsers take a backslash for a slash.
func local(target string) string {
	if _, err := url.Parse(target); err != nil || !strings.HasPrefix(target, "/") || strings.HasPrefix(target, "//") || strings.Contains(target, `\`) {
		return "/"
	}
	return target
}
