package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
)

// The bounds of a session.
const (
	SessionLife = 12 * time.Hour
	sessionIdle = 2 * time.Hour
	// A further login ends that user's least recently used session, and never another user's.
	sessionsEach = 32
)

// Session is a login to the console. Sessions are kept in memory, so a restart ends them.
type Session struct {
	// CSRF must come back with each form.
	CSRF string
	// Notice is for the next page to show, once.
	Notice atomic.Pointer[string]

	identity    identity
	began, used time.Time
}

// An identity is what a session rests on. A change to any of it ends the session.
type identity struct {
	name, role string
	secret     config.Secret
}

func (u User) identity() identity {
	if u.Account != nil {
		return identity{u.Account.Name, "", u.Account.Password}
	}
	return identity{u.Operator.Name, u.Operator.Role, u.Operator.Password}
}

// Tokens are kept as digests, so that the time of a lookup tells nothing about them.
type digest = [sha256.Size]byte

type sessions struct {
	mu   sync.Mutex
	open map[digest]*Session
}

// Begin starts a session for a user that [Gate.Check] returned, and returns its token.
func (g *Gate) Begin(u User) string {
	g.endStaleSessions()
	token, now := rand.Text(), time.Now()
	begun := &Session{CSRF: rand.Text(), identity: u.identity(), began: now, used: now}
	g.sessions.mu.Lock()
	defer g.sessions.mu.Unlock()
	var oldest digest
	var own int
	for key, s := range g.sessions.open {
		if s.identity.name == begun.identity.name {
			if own++; own == 1 || s.used.Before(g.sessions.open[oldest].used) {
				oldest = key
			}
		}
	}
	if own >= sessionsEach {
		delete(g.sessions.open, oldest)
	}
	g.sessions.open[sha256.Sum256([]byte(token))] = begun
	return token
}

// Resume returns a token's session and its user as now configured, or nil. Of
// the login, only the address and the certificate count. An account may only read.
func (g *Gate) Resume(token string, l Login) (*Session, User) {
	g.sessions.mu.Lock()
	defer g.sessions.mu.Unlock()
	s := g.sessions.open[sha256.Sum256([]byte(token))]
	if s == nil {
		return nil, User{}
	}
	u, live := g.holder(s)
	if !live || u.Admits(l) != nil {
		return nil, User{}
	}
	s.used, u.ReadOnly = time.Now(), u.Account != nil
	return s, u
}

// End ends a token's session, if it has one.
func (g *Gate) End(token string) {
	g.sessions.mu.Lock()
	defer g.sessions.mu.Unlock()
	delete(g.sessions.open, sha256.Sum256([]byte(token)))
}

// holder returns a session's user, unless the session is over. The lock is held.
func (g *Gate) holder(s *Session) (User, bool) {
	u := (*g.users.Load())[s.identity.name]
	if u == nil || u.identity() != s.identity || time.Since(s.began) > SessionLife || time.Since(s.used) > sessionIdle {
		return User{}, false
	}
	return u.User, true
}

// endStaleSessions also keeps a session from coming back when a change to its user is undone.
func (g *Gate) endStaleSessions() {
	g.sessions.mu.Lock()
	defer g.sessions.mu.Unlock()
	maps.DeleteFunc(g.sessions.open, func(_ digest, s *Session) bool {
		_, live := g.holder(s)
		return !live
	})
}
