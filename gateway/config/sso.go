package config

import (
	"crypto/x509"
	"fmt"
	"net/url"
	"strings"
)

// SSOCallbackPath is where the console takes the provider's answer.
const SSOCallbackPath = "/login/sso/callback"

// SSO is the [sso] table.
type SSO struct {
	Issuer           string `toml:"issuer" required:"true" doc:"The provider's issuer URL, exactly as it stands in its discovery document."`
	ClientID         string `toml:"client_id" required:"true" doc:"The id under which the gateway is registered with the provider."`
	ClientSecret     Secret `toml:"client_secret" doc:"That client's secret. A public client has none."`
	ClientSecretFile string `toml:"client_secret_file" secret:"ClientSecret" doc:"A file that holds the client's secret."`
	ClientSecretEnv  string `toml:"client_secret_env" secret:"ClientSecret" doc:"An environment variable that holds the client's secret."`
	RedirectURL      string `toml:"redirect_url" required:"true" doc:"The console's address as browsers reach it, followed by /login/sso/callback. Register the same with the provider."`
	CAFile           string `toml:"ca_file" path:"true" doc:"The certificates to trust for the provider, in PEM. The default is the system's."`

	Scopes    []string `toml:"scopes" doc:"What to ask for beside openid. The default is email and profile. Some providers give the groups only with the scope groups."`
	NameClaim string   `toml:"name_claim" doc:"The claim that names a person in the audit. The default is the first of email, preferred_username and sub that the person has."`
	RoleClaim string   `toml:"role_claim" default:"groups" doc:"The claim whose values decide a person's role. Dots lead into an object, as in realm_access.roles."`
	Admins    []string `toml:"admins" doc:"A person whose role_claim has one of these values is an admin."`
	Viewers   []string `toml:"viewers" doc:"A person whose role_claim has one of these values is a viewer, unless also an admin. Anyone else is refused."`
	HideText  []string `toml:"hide_text" doc:"A person whose role_claim has one of these values cannot see the text of messages."`

	// Roots are the certificates in CAFile, or nil.
	Roots *x509.CertPool `toml:"-"`
}

// checkSSO asks nothing of the provider, so that one which is down stops neither a start nor a reload.
func (l *loader) checkSSO(s *SSO, at place) {
	s.Issuer = strings.TrimSpace(s.Issuer)
	s.RedirectURL = strings.TrimSpace(s.RedirectURL)
	switch issuer := plainURL(s.Issuer); {
	case issuer == nil:
		l.fault(at.key("issuer"), `issuer must be a URL, such as "https://login.example.com/realms/staff"`)
	case issuer.Scheme != "https" && !isLoopback(issuer.Hostname()):
		l.fault(at.key("issuer"), "over http:// anyone on the way could sign in as an admin; use https://")
	case strings.Contains(issuer.Path, "/.well-known/"):
		l.fault(at.key("issuer"), "issuer is the URL of the discovery document; leave out /.well-known/ and what follows")
	}
	if redirect := plainURL(s.RedirectURL); redirect == nil || redirect.Path != SSOCallbackPath {
		l.fault(at.key("redirect_url"), fmt.Sprintf(`redirect_url must be the console's address and %s, such as "https://sms.example.com%[1]s"`, SSOCallbackPath))
	}
	if len(s.Admins)+len(s.Viewers) == 0 {
		l.fault(at.key("admins"), fmt.Sprintf("nobody could sign in; list values of the claim %q in admins or viewers", s.RoleClaim))
	}
	if s.Scopes == nil {
		s.Scopes = []string{"email", "profile"}
	}
	if s.CAFile != "" {
		var err error
		s.Roots, _, err = loadPool(s.CAFile)
		l.report(at.key("ca_file"), err)
	}
}

// plainURL returns nil unless text is an HTTP or HTTPS URL without a user, a query or a fragment.
func plainURL(text string) *url.URL {
	u, err := url.Parse(text)
	if err != nil || !IsCallable(text) || u.User != nil || strings.ContainsAny(text, "?#") {
		return nil
	}
	return u
}
