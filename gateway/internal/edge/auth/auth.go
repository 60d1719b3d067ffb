// Package auth checks who is calling, for SMPP and HTTP alike: by a password, a key, or a session of the console.
//
// A password may be stored as a bcrypt hash. Once it has been verified its digest
// is remembered, so a hash costs nothing on later requests. Repeated failures
// from one address for one name are made to wait their turn.
//
// Keys and sessions are documents, which every node has in memory. So no check reads the disk or writes
// anything; [Verifier.Run] stores their last use now and then, and removes those that have ended.
package auth

import (
	"context"
	"crypto/tls"
	"errors"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/apikey"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

// The ways in which a login fails. Peers are not told which of the first five; the log is.
var (
	ErrPassword    = errors.New("unknown name or wrong password")
	errKey         = errors.New("the key is unknown, revoked or expired")
	errAddress     = errors.New("the address is not in the account's allow_from")
	errCertificate = errors.New("the client certificate does not have the account's certificate_name")
	errListener    = errors.New("operators log in at the [admin] listener")
	ErrScope       = errors.New("this key's scope does not allow that")
	ErrTooMany     = errors.New("too many failed logins")
	ErrUnavailable = errors.New("this node cannot tell at present whether a key has been revoked")
)

// Login is what a caller presents.
type Login struct {
	Name, Password string // the password may be one of the user's keys
	From           netip.Addr
	TLS            *tls.ConnectionState // nil without TLS
	AccountsOnly   bool                 // the listener does not serve operators
	Need           apikey.Scope         // what a key must cover; without it, only a full key passes
}

// Verifier checks logins. It is safe for concurrent use.
type Verifier struct {
	store     Store
	users     atomic.Pointer[users]
	keys      atomic.Pointer[keyring]
	hashing   chan struct{} // one at a time, so that guesses cannot take every core
	penalties penalties
	sessions  sessions
	due       chan struct{} // wakes [Verifier.Run]

	configuring sync.Mutex
	documents   *shared.Documents // the last that were loaded
}

// New returns a verifier for the accounts and operators of a configuration, with no keys, and with sessions that are only in memory.
func New(c *config.Config) *Verifier { return NewStored(c, noStore{}) }

// NewStored returns a verifier that keeps its keys and sessions in a store. The caller must [Verifier.Load] each change of its documents.
func NewStored(c *config.Config, store Store) *Verifier {
	v := &Verifier{store: store, hashing: make(chan struct{}, 1), due: make(chan struct{}, 1), documents: new(shared.Documents)}
	v.sessions.open = make(map[string]*session)
	v.users.Store(newUsers(c, new(users)))
	v.keys.Store(new(keyring))
	return v
}

// Configure replaces the users. It ends the sessions of those whose password or role has changed,
// and the keys of those who are gone. Neither comes back if the change is undone.
func (v *Verifier) Configure(c *config.Config) {
	v.configuring.Lock()
	defer v.configuring.Unlock()
	old := v.users.Load()
	now := newUsers(c, old)
	v.users.Store(now)
	v.keys.Load().abandon(func(o apikey.Owner) bool { return old.find(o) != nil && now.find(o) == nil })
	v.sessions.endChanged(old, now)
	v.wake()
}

// Load takes the keys and the sessions of the documents. If those also change the users, [Verifier.Configure] comes first.
// It reports whether any key has changed.
func (v *Verifier) Load(d *shared.Documents) (keysChanged bool, err error) {
	v.configuring.Lock()
	defer v.configuring.Unlock()
	keysChanged = apikey.Collection.Changed(v.documents, d)
	if keysChanged {
		var keys *keyring
		keys, err = v.keys.Load().next(d)
		if known := v.users.Load(); !known.clustered { // no other node can have an owner that this one lacks
			keys.abandon(func(o apikey.Owner) bool { return known.find(o) == nil })
		}
		v.keys.Store(keys)
	}
	if storedSessions.Changed(v.documents, d) {
		err = errors.Join(err, v.sessions.load(d))
	}
	v.documents = d
	return keysChanged, err
}

// Has reports whether there is such an account or operator.
func (v *Verifier) Has(o apikey.Owner) bool { return v.users.Load().find(o) != nil }

// Check returns the user that a login proves. After repeated failures it first waits, unless ctx ends.
func (v *Verifier) Check(ctx context.Context, l Login) (User, error) {
	if _, isKey := apikey.IDOf(l.Password); isKey && l.Name != "" {
		if u, err := v.CheckKey(ctx, l); !errors.Is(err, errKey) { // a password may look like a key
			return u, err
		}
	}
	u := v.users.Load().byName[l.Name]
	caller := callerOf(l, u != nil)
	waited, err := v.penalties.wait(ctx, caller)
	if err != nil {
		return User{}, err
	}
	err = ErrPassword
	if u != nil {
		err = u.Admits(l)
	}
	if err == nil && u.mustHash(l.Password) {
		select {
		case v.hashing <- struct{}{}:
			defer func() { <-v.hashing }()
		case <-ctx.Done():
			return User{}, ctx.Err()
		}
		if !waited && v.penalties.due(caller) { // guesses that were made at once got past the wait together
			return User{}, ErrTooMany
		}
		u.learn(l.Password)
	}
	var proven User
	if err == nil {
		proven, err = u.prove(l.Password)
	}
	v.penalties.note(caller, err == nil)
	return proven, err
}

// CheckKey returns the owner of the key in l.Password, who must be l.Name if that is given.
// A key cannot be guessed, so it neither waits for failed passwords nor counts among them.
func (v *Verifier) CheckKey(ctx context.Context, l Login) (User, error) {
	id, isKey := apikey.IDOf(l.Password)
	if !isKey {
		return User{}, errKey
	}
	if v.store.CatchUpIfBehind(ctx) != nil {
		return User{}, ErrUnavailable
	}
	k := v.keys.Load().byID[id]
	if k == nil || !k.Matches(l.Password) || (l.Name != "" && l.Name != k.Owner.Name) {
		return User{}, errKey
	}
	u, err := v.Renew(User{Key: k}, l)
	if err == nil {
		k.Use(time.Now())
	}
	return u, err
}

// Renew returns a user who logged in earlier as now configured, or the error that the same login would get now.
func (v *Verifier) Renew(was User, l Login) (User, error) {
	var u User
	if was.Key != nil {
		k := v.keys.Load().live(was.Key.ID, time.Now())
		owner := v.users.Load().find(was.Key.Owner)
		if k == nil || owner == nil {
			return User{}, errKey
		}
		u = owner.withKey(k)
	} else {
		known := v.users.Load().find(was.Owner())
		if known == nil || !known.accepts(was.password) {
			return User{}, ErrPassword
		}
		u = known.User
		u.password = was.password
	}
	if err := u.Admits(l); err != nil {
		return User{}, err
	}
	if !u.May(l.Need) {
		return User{}, ErrScope
	}
	return u, nil
}
