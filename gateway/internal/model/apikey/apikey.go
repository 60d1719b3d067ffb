// Package apikey is the keys of accounts and operators, as they are stored.
//
// A key's secret is 130 random bits, so one round of SHA-256 keeps it safe and costs a request nothing. Only that hash is stored.
package apikey

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"strings"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

// Collection has each key under its [Owner.Path].
const Collection shared.Collection[Key] = "keys"

// MaxEach is the most keys that one owner may have, with those that have expired.
const MaxEach = 100

// A secret is the prefix, the id and the random part. The prefix lets a scanner find one that has leaked.
// It has only letters and digits, since some clients, such as Twilio's for Go, take nothing else for a password.
const (
	prefix   = "smsgw"
	idLength = 12
)

// Scope is what a key may do, within what its owner may.
type Scope string

// The scopes.
const (
	Full Scope = "full"
	Send Scope = "send"
	Read Scope = "read"
)

// Covers reports whether a key of this scope may do what needs another. Only Full covers a need that is not stated.
func (s Scope) Covers(need Scope) bool { return s == Full || s == need }

// Owner is an account or an operator.
type Owner struct {
	Name     string `json:"name"`
	Operator bool   `json:"operator,omitempty"`
}

// Path returns the name of the document of one of the owner's keys. No account's name has a colon.
func (o Owner) Path(id string) string {
	if o.Operator {
		return "operator:" + o.Name + "/" + id
	}
	return o.Name + "/" + id
}

// Paths returns the names of the documents of all its keys.
func (o Owner) Paths(d *shared.Documents) (paths []string) {
	folder := o.Path("")
	for path := range Collection.Names(d) {
		if id, ok := strings.CutPrefix(path, folder); ok && len(id) == idLength { // a name may have a slash too
			paths = append(paths, path)
		}
	}
	return paths
}

// RemoveAll returns the changes that revoke all of an owner's keys.
func RemoveAll(d *shared.Documents, o Owner) (changes []shared.Document) {
	for _, path := range o.Paths(d) {
		changes = append(changes, Collection.Remove(path))
	}
	return changes
}

// Key is one key.
type Key struct {
	ID        string    `json:"id"`
	Owner     Owner     `json:"owner"`
	Name      string    `json:"name,omitempty"`
	Scope     Scope     `json:"scope"`
	Hash      []byte    `json:"hash"`
	CreatedAt time.Time `json:"created_at"`
	CreatedBy string    `json:"created_by"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	UsedAt    time.Time `json:"used_at,omitzero"` // it lags behind the latest use

	// OwnerStored says that the owner was made at run time. The edit that removes it then removes the key, whatever the nodes have in force.
	OwnerStored bool `json:"owner_stored,omitempty"`
}

// Generate gives the key a new id and the hash of a new secret, which it returns.
func (k *Key) Generate() (secret string) {
	k.ID = strings.ToLower(rand.Text()[:idLength])
	secret = prefix + k.ID + strings.ToLower(rand.Text())
	hash := sha256.Sum256([]byte(secret))
	k.Hash = hash[:]
	return secret
}

// IDOf returns the id within what has the form of a key's secret.
func IDOf(secret string) (id string, ok bool) {
	rest, ok := strings.CutPrefix(secret, prefix)
	if !ok || len(rest) <= idLength {
		return "", false
	}
	return rest[:idLength], true
}

// Path is the name of the key's document.
func (k *Key) Path() string { return k.Owner.Path(k.ID) }

// Matches reports whether a secret is this key's.
func (k *Key) Matches(secret string) bool {
	hash := sha256.Sum256([]byte(secret))
	return subtle.ConstantTimeCompare(hash[:], k.Hash) == 1
}

// Expired reports whether the key's time is over.
func (k *Key) Expired(now time.Time) bool { return !k.ExpiresAt.IsZero() && !now.Before(k.ExpiresAt) }
