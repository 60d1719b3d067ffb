// Package auth checks who is calling, for SMPP and HTTP alike.
//
// A password may be stored as a bcrypt hash. Once it has been verified its digest
// is remembered, so a hash costs nothing on later requests. Repeated failures
// from one address for one name are made to wait their turn.
package auth

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/crypto/bcrypt"

	"github.com/smsgw/smsgw/gateway/config"
)

// The ways in which a login fails. Peers are not told which; the log is.
var (
	ErrPassword    = errors.New("unknown name or wrong password")
	errAddress     = errors.New("the address is not in the account's allow_from")
	errCertificate = errors.New("the client certificate does not have the account's certificate_name")
	ErrTooMany     = errors.New("too many failed logins")
)

// Login is what a caller presents.
type Login struct {
	Name, Password string
	From           netip.Addr
	TLS            *tls.ConnectionState // nil without TLS
}

// User is someone who has logged in: an account or an operator.
type User struct {
	Account  *config.Account
	Operator *config.Operator
	ReadOnly bool // an account in the console
}

type user struct {
	User
	secret config.Secret
	digest atomic.Pointer[[sha256.Size]byte] // of the password, once it is known
}

// Gate checks logins. It is safe for concurrent use.
type Gate struct {
	users     atomic.Pointer[map[string]*user]
	hashing   chan struct{} // one at a time, so that guesses cannot take every core
	penalties penalties
	sessions  sessions
}

// New returns a gate for the accounts and operators of a configuration.
func New(c *config.Config) *Gate {
	g := &Gate{hashing: make(chan struct{}, 1), sessions: sessions{open: make(map[digest]*Session)}}
	g.users.Store(new(map[string]*user))
	g.Configure(c)
	return g
}

// Configure replaces the users, and ends the sessions of those whose password or role has changed.
func (g *Gate) Configure(c *config.Config) {
	old, users := *g.users.Load(), make(map[string]*user)
	add := func(name string, secret config.Secret, who User) {
		u := &user{User: who, secret: secret}
		if !secret.IsHash() {
			u.digest.Store(new(sha256.Sum256([]byte(secret))))
		} else if was := old[name]; was != nil && was.secret == secret {
			u.digest.Store(was.digest.Load())
		}
		users[name] = u
	}
	for i, a := range c.Accounts {
		add(a.Name, a.Password, User{Account: &c.Accounts[i]})
	}
	for i, o := range c.Operators {
		add(o.Name, o.Password, User{Operator: &c.Operators[i]})
	}
	g.users.Store(&users)
	g.endStaleSessions()
}

// Hash returns what may stand for a password in the configuration.
func Hash(password string) (string, error) {
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
	return string(hash), err
}

// Check returns the user that a login proves. After repeated failures it first waits, unless ctx ends.
func (g *Gate) Check(ctx context.Context, l Login) (User, error) {
	u := (*g.users.Load())[l.Name]
	caller := callerOf(l, u != nil)
	waited, err := g.penalties.wait(ctx, caller)
	if err != nil {
		return User{}, err
	}
	if err = ErrPassword; u != nil {
		err = u.Admits(l)
	}
	if err == nil && u.digest.Load() == nil {
		select {
		case g.hashing <- struct{}{}:
			defer func() { <-g.hashing }()
		case <-ctx.Done():
			return User{}, ctx.Err()
		}
		if !waited && g.penalties.due(caller) { // guesses that were made at once got past the wait together
			return User{}, ErrTooMany
		}
		u.learn(l.Password)
	}
	if err == nil && !u.knows(l.Password) {
		err = ErrPassword
	}
	if g.penalties.note(caller, err == nil); err != nil {
		return User{}, err
	}
	return u.User, nil
}

// learn remembers a password that fits the hash. bcrypt stops at 72 bytes and repeats
// a password after a NUL, so it would also take variants, which must not displace the real one.
func (u *user) learn(password string) {
	if u.digest.Load() == nil && len(password) <= 72 && !strings.Contains(password, "\x00") &&
		bcrypt.CompareHashAndPassword([]byte(u.secret), []byte(password)) == nil {
		u.digest.Store(new(sha256.Sum256([]byte(password))))
	}
}

func (u *user) knows(password string) bool {
	known, digest := u.digest.Load(), sha256.Sum256([]byte(password))
	return known != nil && subtle.ConstantTimeCompare(known[:], digest[:]) == 1
}

// Admits checks everything but the password.
func (u User) Admits(l Login) error {
	a := u.Account
	switch {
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
