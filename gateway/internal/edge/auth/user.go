package auth

import (
	"slices"
	"strings"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/apikey"
)

// User is someone who has logged in: an account or an operator.
type User struct {
	Account  *config.Account
	Operator *config.Operator
	ReadOnly bool // an account in the console, or a key that may only read
	Key      *Key // nil unless the login was by one

	password config.Secret // as it is configured, if the login was by one
	sso      *config.SSO   // if it was by single sign-on
}

// Owner names the user.
func (u User) Owner() apikey.Owner {
	switch {
	case u.Account != nil:
		return apikey.Owner{Name: u.Account.Name}
	case u.Operator != nil:
		return apikey.Owner{Name: u.Operator.Name, Operator: true}
	}
	return apikey.Owner{}
}

// May reports whether the user's key, if there is one, covers a need.
func (u User) May(need apikey.Scope) bool { return u.Key == nil || u.Key.Scope.Covers(need) }

// Limited reports whether the login was by a key that may only send or only read.
func (u User) Limited() bool { return !u.May(apikey.Full) }

func (u User) withKey(k *Key) User {
	u.Key = k
	u.ReadOnly = k.Scope == apikey.Read
	return u
}

// Admits checks everything but the password.
func (u User) Admits(l Login) error {
	a := u.Account
	switch {
	case a == nil && l.AccountsOnly:
		return errListener
	case a == nil:
		return nil
	case !a.Admits(l.From):
		return errAddress
	case a.CertificateName == "":
		return nil
	case l.TLS == nil || len(l.TLS.VerifiedChains) == 0:
		return errCertificate
	}
	if leaf := l.TLS.VerifiedChains[0][0]; leaf.Subject.CommonName != a.CertificateName && !slices.Contains(leaf.DNSNames, a.CertificateName) {
		return errCertificate
	}
	return nil
}

// identity is what the user's sessions rest on. A change to any of it ends them.
func (u User) identity() string {
	if u.SignedOn() {
		return u.signOnIdentity()
	}
	if a := u.Account; a != nil {
		return strings.Join([]string{a.Name, "", string(a.Password), string(a.PreviousPassword)}, "\x00")
	}
	return strings.Join([]string{u.Operator.Name, u.Operator.Role, string(u.Operator.Password)}, "\x00")
}

// users are those of one configuration.
type users struct {
	byName    map[string]*user
	sso       *config.SSO
	clustered bool
}

// newUsers keeps what the old ones had learnt of their passwords.
func newUsers(c *config.Config, old *users) *users {
	all := &users{byName: make(map[string]*user, len(c.Accounts)+len(c.Operators)), sso: c.SSO, clustered: c.Cluster != nil}
	for i := range c.Accounts {
		a := &c.Accounts[i]
		all.byName[a.Name] = newUser(User{Account: a}, old.byName[a.Name], a.Password, a.PreviousPassword)
	}
	for i := range c.Operators {
		o := &c.Operators[i]
		all.byName[o.Name] = newUser(User{Operator: o}, old.byName[o.Name], o.Password)
	}
	return all
}

// find returns nil if there is no such user.
func (us *users) find(o apikey.Owner) *user {
	if u := us.byName[o.Name]; u != nil && u.Owner() == o {
		return u
	}
	return nil
}
