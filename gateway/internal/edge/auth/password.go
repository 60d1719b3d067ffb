package auth

import (
	"crypto/sha256"
	"crypto/subtle"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/crypto/bcrypt"

	"github.com/smsgw/smsgw/gateway/config"
)

// Hash returns what may stand for a password in the configuration.
func Hash(password string) (string, error) {
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
	return string(hash), err
}

// A user is a [User] with the passwords that prove it: its own and, during a change, the one before.
type user struct {
	User
	passwords []*password
}

type password struct {
	secret config.Secret
	digest atomic.Pointer[[sha256.Size]byte] // of the password, once it is known
}

// newUser takes over each password that the user had before, if there was such a user.
func newUser(who User, before *user, secrets ...config.Secret) *user {
	u := &user{User: who}
	for _, secret := range secrets {
		if secret == "" {
			continue
		}
		p := before.passwordFor(secret)
		if p == nil {
			p = &password{secret: secret}
			if !secret.IsHash() {
				p.digest.Store(new(sha256.Sum256([]byte(secret))))
			}
		}
		u.passwords = append(u.passwords, p)
	}
	return u
}

// passwordFor returns nil unless there is a user who has this one.
func (u *user) passwordFor(secret config.Secret) *password {
	if u == nil {
		return nil
	}
	if i := slices.IndexFunc(u.passwords, func(p *password) bool { return p.secret == secret }); i >= 0 {
		return u.passwords[i]
	}
	return nil
}

// accepts reports whether a configured password is still one of the user's.
func (u *user) accepts(secret config.Secret) bool { return u.passwordFor(secret) != nil }

// prove returns the user if the typed password is known to be one of its own.
func (u *user) prove(typed string) (User, error) {
	digest := sha256.Sum256([]byte(typed))
	for _, p := range u.passwords {
		if known := p.digest.Load(); known != nil && subtle.ConstantTimeCompare(known[:], digest[:]) == 1 {
			proven := u.User
			proven.password = p.secret
			return proven, nil
		}
	}
	return User{}, ErrPassword
}

// mustHash reports whether only bcrypt can tell if the typed password is right.
func (u *user) mustHash(typed string) bool {
	if !slices.ContainsFunc(u.passwords, func(p *password) bool { return p.digest.Load() == nil }) {
		return false
	}
	_, err := u.prove(typed)
	return err != nil
}

// learn remembers a password that fits a hash. bcrypt stops at 72 bytes and repeats
// a password after a NUL, so it would also take variants, which must not displace the real one.
func (u *user) learn(typed string) {
	if len(typed) > 72 || strings.Contains(typed, "\x00") || !u.mustHash(typed) {
		return
	}
	for _, p := range u.passwords {
		if p.digest.Load() == nil && bcrypt.CompareHashAndPassword([]byte(p.secret), []byte(typed)) == nil {
			p.digest.Store(new(sha256.Sum256([]byte(typed))))
			return
		}
	}
}
