package auth

import (
	"fmt"

	"github.com/smsgw/smsgw/gateway/config"
)

// signedOnPrefix begins the name of a person from single sign-on. No configured name has a colon, so nobody can pass for an operator of the gateway's own.
const signedOnPrefix = "sso:"

// SSO returns the settings for single sign-on, or nil.
func (v *Verifier) SSO() *config.SSO { return v.users.Load().sso }

// SignedOn returns the operator that a person is whom the provider of these settings has signed in.
func SignedOn(s *config.SSO, name, role string, hideText bool) User {
	return User{Operator: &config.Operator{Name: signedOnPrefix + name, Role: role, HideText: hideText}, sso: s}
}

// SignedOn reports whether the user came by single sign-on, and so has neither a password nor keys here.
func (u User) SignedOn() bool { return u.sso != nil }

// signOnIdentity has the settings that gave the person a role. Another client secret or address ends no session.
func (u User) signOnIdentity() string {
	s, o := u.sso, u.Operator
	return fmt.Sprintf("%q %q %t %q %q %q %q %q %q", o.Name, o.Role, o.HideText, s.Issuer, s.ClientID, s.RoleClaim, s.Admins, s.Viewers, s.HideText)
}
