package auth

import (
	"bytes"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

// sessions are those that this node knows: all that are stored, and its own that could not be.
type sessions struct {
	mu   sync.Mutex
	open map[string]*session // by id
}

// All of a session but its notice is guarded by the lock.
type session struct {
	storedSession           // with this node's latest use
	body          []byte    // of its document, or nil if it has none
	storedUse     time.Time // what that says
	ended         bool      // here, while its document waits to be removed
	notice        atomic.Pointer[Notice]
}

func (s *session) over(now time.Time) bool {
	return s.ended || now.Sub(s.Began) > SessionLife || now.Sub(s.Used) > sessionIdle
}

// add makes room among its user's sessions for a new one.
func (t *sessions) add(id string, begun storedSession) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var oldest string
	var own int
	for other, s := range t.open {
		if s.over(begun.Began) {
			t.drop(other)
		} else if s.User == begun.User {
			own++
			if own == 1 || s.Used.Before(t.open[oldest].Used) {
				oldest = other
			}
		}
	}
	if own >= sessionsEach {
		t.drop(oldest)
	}
	t.open[id] = &session{storedSession: begun}
}

// drop ends a session. The lock is held.
func (t *sessions) drop(id string) {
	s := t.open[id]
	s.ended = true
	if s.body == nil {
		delete(t.open, id)
	}
}

// find returns a session and a copy of its values, or nil if it is over.
func (t *sessions) find(id string, now time.Time) (*session, storedSession) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if s := t.open[id]; s != nil && !s.over(now) {
		return s, s.storedSession
	}
	return nil, storedSession{}
}

func (t *sessions) use(s *session, now time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s.Used = now.UTC()
}

// end reports whether the session has a document.
func (t *sessions) end(id string) (stored bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.open[id] != nil {
		t.drop(id)
	}
	return t.open[id] != nil
}

// endChanged ends the sessions of each user who is no longer the same. One whom only other nodes know is left to them.
func (t *sessions) endChanged(before, after *users) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for id, s := range t.open {
		was, knew := before.holder(s.storedSession)
		is, knows := after.holder(s.storedSession)
		if knew && (!knows || is.identity() != was.identity()) {
			t.drop(id)
		}
	}
}

// load follows the documents. It leaves out any that it cannot read.
func (t *sessions) load(d *shared.Documents) (err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for id, s := range t.open {
		if s.body != nil && storedSessions.Body(d, id) == nil {
			delete(t.open, id)
		}
	}
	for id := range storedSessions.Names(d) {
		s := t.open[id]
		body := storedSessions.Body(d, id)
		if s != nil && bytes.Equal(s.body, body) {
			continue
		}
		stored, readErr := storedSessions.Get(d, id)
		if readErr != nil {
			err = errors.Join(err, readErr)
			continue
		}
		if s == nil {
			s = &session{storedSession: *stored}
			t.open[id] = s
		}
		s.body = body
		s.storedUse = stored.Used
		if stored.Used.After(s.Used) {
			s.Used = stored.Used
		}
	}
	return err
}

// removals returns the changes that remove sessions which are over, up to a batch of them.
func (t *sessions) removals(d *shared.Documents, now time.Time) (changes []shared.Document) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for id, s := range t.open {
		if s.over(now) && storedSessions.Body(d, id) != nil && len(changes) < batch {
			changes = append(changes, storedSessions.Remove(id))
		}
	}
	return changes
}

// uses returns the changes that store each use which is later than the stored one by more than lag, up to a batch of them.
func (t *sessions) uses(d *shared.Documents, now time.Time, lag time.Duration) (changes []shared.Document, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for id, s := range t.open {
		if s.over(now) || s.Used.Sub(s.storedUse) <= lag || storedSessions.Body(d, id) == nil || len(changes) == batch {
			continue
		}
		change, err := storedSessions.Put(id, s.storedSession)
		if err != nil {
			return nil, err
		}
		changes = append(changes, change)
	}
	return changes, nil
}
