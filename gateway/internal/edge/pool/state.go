package pool

import (
	"math/rand/v2"
	"sync"
	"time"
)

const (
	// StableAfter is how long a bind must last to have ended the run of failures before it.
	StableAfter = 2 * time.Second
	// DrainFor bounds the wait for answers when a bind is let go.
	DrainFor = 10 * time.Second

	maxDelay = 30 * time.Second
)

// RebindDelay returns the wait before the next try, after so many failures in a row.
func RebindDelay(first time.Duration, failures int) time.Duration {
	delay := max(first, min(first<<min(failures, 16), maxDelay))
	return delay + rand.N(delay/4+1)
}

// BindState is one bind at one moment.
type BindState struct {
	Number    int       `json:"number" doc:"Counts from 1. The two binds of a pair share it."`
	ID        uint64    `json:"id,omitempty" doc:"Its latest connection in /v1/binds."`
	Mode      string    `json:"mode" doc:"The kind of bind or, for a carrier over HTTP, the carrier's kind."`
	Address   string    `json:"address"`
	Bound     bool      `json:"bound"`
	Since     time.Time `json:"since,omitzero"`
	LastError string    `json:"last_error,omitempty"`
}

// A Tracker knows how a bind stands. It is safe for concurrent use.
type Tracker struct {
	mu  sync.Mutex
	now BindState
}

// NewTracker returns that of a bind which is not up yet. Its number counts from zero.
func NewTracker(number int, mode string) *Tracker {
	return &Tracker{now: BindState{Number: number + 1, Mode: mode}}
}

// State implements [Bind].
func (t *Tracker) State() BindState {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.now
}

// Note records that the bind is up, or why it is not, and reports whether that is news.
func (t *Tracker) Note(address string, err error) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	was := t.now
	t.now.Address, t.now.Bound = address, err == nil
	if err != nil {
		t.now.LastError = err.Error()
	}
	if t.now.Bound != was.Bound || was.Since.IsZero() {
		t.now.Since = time.Now()
	}
	return t.now != was
}

// NoteCapture records which capture has the bind's latest traffic.
func (t *Tracker) NoteCapture(id uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.now.ID = id
}
