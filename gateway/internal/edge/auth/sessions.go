package auth

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/apikey"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

// The bounds of a session.
const (
	SessionLife = 12 * time.Hour
	sessionIdle = 2 * time.Hour
	// A further login ends that user's least recently used session, and never another user's.
	sessionsEach = 32
)

// Session is a login to the console.
type Session struct {
	// CSRF must come back with each form.
	CSRF string
	// Notice is for the next page to show, once.
	Notice *atomic.Pointer[Notice]
}

// Notice says what an action has come to.
type Notice struct {
	Text  string
	Warns bool // it did not do all that was asked
}

// storedSessions has each under [sessionID] of its token, so neither a backup nor the time of a lookup gives a token away.
const storedSessions shared.Collection[storedSession] = "sessions"

type storedSession struct {
	User apikey.Owner `json:"user"`
	Key  string       `json:"key,omitempty"` // the id of the one that it was begun with
	// Role and HideText are those of a person from single sign-on, whom no settings list.
	Role     string `json:"role,omitempty"`
	HideText bool   `json:"hide_text,omitempty"`
	// Seal is the user's identity, signed with the token. Without the token, no password can be guessed from it.
	Seal  string    `json:"seal"`
	Began time.Time `json:"began"`
	Used  time.Time `json:"used"`
}

func sessionID(token string) string {
	digest := sha256.Sum256([]byte(token))
	return hex.EncodeToString(digest[:])
}

func sign(token, text string) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}

// Begin starts a session for a user that [Verifier.Check] or [SignedOn] returned, and returns its token.
// An operator needs the console most when nothing can be stored. So the token works in spite
// of an error, but only on this node and until it stops, as every session does under format 1.
func (v *Verifier) Begin(ctx context.Context, u User) (token string, notStored error) {
	token = rand.Text()
	id := sessionID(token)
	now := time.Now().UTC()
	begun := storedSession{User: u.Owner(), Seal: sign(token, u.identity()), Began: now, Used: now}
	if u.Key != nil {
		begun.Key = u.Key.ID
	}
	if u.SignedOn() {
		begun.Role, begun.HideText = u.Operator.Role, u.Operator.HideText
	}
	v.sessions.add(id, begun)
	return token, v.edit(ctx, func(d *shared.Documents) ([]shared.Document, error) {
		document, err := storedSessions.Put(id, begun)
		return append(v.sessions.removals(d, time.Now()), document), err
	})
}

// Resume returns a token's session and its user as now configured, or nil. Of
// the login, only what its connection tells counts. An account may only read.
func (v *Verifier) Resume(token string, l Login) (*Session, User) {
	now := time.Now()
	s, stored := v.sessions.find(sessionID(token), now)
	if s == nil {
		return nil, User{}
	}
	u, known := v.users.Load().holder(stored)
	if !known || !hmac.Equal([]byte(stored.Seal), []byte(sign(token, u.identity()))) || u.Admits(l) != nil {
		return nil, User{}
	}
	if stored.Key != "" {
		k := v.keys.Load().live(stored.Key, now)
		if k == nil {
			return nil, User{}
		}
		k.Use(now)
		u = u.withKey(k)
	}
	v.sessions.use(s, now)
	u.ReadOnly = u.ReadOnly || u.Account != nil
	return &Session{CSRF: sign(token, "csrf"), Notice: &s.notice}, u
}

// End ends a token's session, if it has one. After an error it has ended on this node, and [Verifier.Run] goes on trying for the others.
func (v *Verifier) End(ctx context.Context, token string) error {
	if stored := v.sessions.end(sessionID(token)); !stored {
		return nil
	}
	return v.edit(ctx, func(d *shared.Documents) ([]shared.Document, error) { return v.sessions.removals(d, time.Now()), nil })
}

// edit gives up soon, since a person is waiting. Under format 1 there is nothing to store, which is no failure.
func (v *Verifier) edit(ctx context.Context, decide func(*shared.Documents) ([]shared.Document, error)) error {
	ctx, cancel := context.WithTimeout(ctx, editWithin)
	defer cancel()
	if err := v.store.Edit(ctx, decide); !errors.Is(err, shared.ErrOldFormat) {
		return err
	}
	return nil
}

// holder returns a session's user, and reports whether there still is one.
func (us *users) holder(s storedSession) (User, bool) {
	if name, signedOn := strings.CutPrefix(s.User.Name, signedOnPrefix); signedOn {
		return SignedOn(us.sso, name, s.Role, s.HideText), us.sso != nil
	}
	if u := us.find(s.User); u != nil {
		return u.User, true
	}
	return User{}, false
}
