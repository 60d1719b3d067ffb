package console

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/auth"
	"github.com/smsgw/smsgw/gateway/internal/edge/sso"
)

const (
	// attemptCookie holds a sign-in's secret, and the page to go on to, while the browser is at the provider.
	attemptCookie = "smsgw_sso"
	attemptLife   = 15 * time.Minute
	// maxNext keeps that cookie within what browsers store.
	maxNext = 2048
)

var errNoSignOn = &refusal{http.StatusNotFound, "there is no single sign-on at this address"}

// signOnSettings returns nil unless operators can use single sign-on at this listener.
func (v *visit) signOnSettings() *config.SSO {
	if v.caller().AccountsOnly {
		return nil
	}
	return v.verifier.SSO()
}

// SignOnAddress is where single sign-on begins, or empty if it is not offered.
// It is on the host to which the provider will send the browser back, since the attempt's cookie must be there.
func (v *visit) SignOnAddress() string {
	s := v.signOnSettings()
	if s == nil {
		return ""
	}
	return address(strings.TrimSuffix(s.RedirectURL, "/callback"), v.params("next"))
}

func endsAtTLS(s *config.SSO) bool {
	return strings.HasPrefix(strings.ToLower(s.RedirectURL), "https:")
}

func startSignOn(v *visit) error {
	s := v.signOnSettings()
	if s == nil {
		return errNoSignOn
	}
	attempt, provider, err := v.provider.Start(v.r.Context(), s)
	if err != nil {
		return v.failSignOn(err)
	}
	next := url.QueryEscape(v.Param("next"))
	if len(next) > maxNext {
		next = ""
	}
	v.setCookie(attemptCookie, string(attempt)+":"+next, attemptLife, endsAtTLS(s))
	return v.redirect(provider)
}

func finishSignOn(v *visit) error {
	s := v.signOnSettings()
	if s == nil {
		return errNoSignOn
	}
	secure := endsAtTLS(s)
	attempt, escaped, _ := strings.Cut(v.cookie(cookieName(attemptCookie, secure)), ":")
	person, err := v.provider.Finish(v.r.Context(), s, sso.Attempt(attempt), v.r.URL.Query())
	if err != nil {
		return v.failSignOn(err)
	}
	user := auth.SignedOn(s, person.Name, person.Role, person.HideText)
	v.log.Info("signed on", "operator", user.Operator.Name, "subject", person.Subject, "role", person.Role, "peer", v.r.RemoteAddr)
	v.beginSession(user, secure)
	v.setCookie(attemptCookie, "", 0, secure)
	next, _ := url.QueryUnescape(escaped) // in doubt, the first page
	return v.redirect(local(next))
}

// failSignOn shows the form for a password, which still works.
func (v *visit) failSignOn(err error) error {
	v.log.Warn("single sign-on failed", "peer", v.r.RemoteAddr, "reason", err)
	v.session, v.user = nil, auth.User{}
	switch {
	case errors.Is(err, sso.ErrStale):
		return renderAs(v, http.StatusForbidden, "login", "This sign-in took too long, or was begun elsewhere. Try again.")
	case errors.Is(err, sso.ErrDenied):
		return renderAs(v, http.StatusForbidden, "login", "The provider did not sign you in.")
	case errors.Is(err, sso.ErrNoRole):
		return renderAs(v, http.StatusForbidden, "login", "The provider knows you, but gives you no role in this gateway. Ask its admin.")
	default:
		return renderAs(v, http.StatusBadGateway, "login", "Single sign-on does not work at present; the gateway's log has the cause. A password still works.")
	}
}
