package engine

import (
	"time"

	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// wantFor is how long a node counts as wanted after a message last named it.
const wantFor = 2 * time.Second

// Report is what the journals of a cluster tell each other, so that limits hold for
// all of them together. Each may use a whole rate, and is charged for what the others used.
type Report struct {
	Journal  uint16         `json:"journal"`
	Accounts map[string]int `json:"accounts,omitempty"` // parts taken under a rate since the last report
	Carriers map[string]int `json:"carriers,omitempty"`
	Uses     map[string]Use `json:"uses,omitempty"` // of the accounts with a cap or a bounded backlog
	Wants    []Want         `json:"wants,omitempty"`
}

// Use is what counts against an account's limits.
type Use struct {
	Day     store.Day `json:"day"`
	Today   int       `json:"today"`
	Month   int       `json:"month"`
	Backlog int       `json:"backlog"`
}

type shares struct {
	uses  map[uint16]map[string]Use // of the other journals
	wants map[Want]time.Time
}

func (s *shares) want(w Want, clock time.Time) {
	if s.wants == nil {
		s.wants = make(map[Want]time.Time)
	}
	s.wants[w] = clock
}

// add returns u with the other journals' use, leaving out what they counted for a day or a month that is over.
func (s *shares) add(account string, u Use, clock time.Time) Use {
	for _, uses := range s.uses {
		other := uses[account]
		if u.Backlog += other.Backlog; other.Day == u.Day {
			u.Today += other.Today
		}
		if other.Day <= u.Day && int(u.Day-other.Day) < clock.UTC().Day() {
			u.Month += other.Month
		}
	}
	return u
}

// Report returns this journal's news.
func (e *Engine) Report() Report {
	e.book.Lock()
	defer e.book.Unlock()
	clock := time.Now()
	r := Report{Journal: e.book.Number, Accounts: make(map[string]int), Carriers: make(map[string]int), Uses: make(map[string]Use)}
	for name, a := range e.accounts {
		if a.spent > 0 {
			r.Accounts[name], a.spent = a.spent, 0
		}
		if a.counted() {
			r.Uses[name] = e.used(a, clock)
		}
	}
	for name, c := range e.carriers {
		if c.spent > 0 {
			r.Carriers[name], c.spent = c.spent, 0
		}
	}
	for w, last := range e.shares.wants {
		if clock.Sub(last) < wantFor {
			r.Wants = append(r.Wants, w)
		} else {
			delete(e.shares.wants, w)
		}
	}
	return r
}

// Hear takes another journal's report.
func (e *Engine) Hear(r Report) {
	e.book.Lock()
	defer e.book.Unlock()
	if r.Journal == e.book.Number {
		return
	}
	clock := time.Now()
	for name, parts := range r.Accounts {
		if a := e.accounts[name]; a != nil {
			charge(a.rate, parts, clock)
		}
	}
	for name, parts := range r.Carriers {
		if c := e.carriers[name]; c != nil {
			charge(c.rate, parts, clock)
		}
	}
	if e.shares.uses == nil {
		e.shares.uses = make(map[uint16]map[string]Use)
	}
	e.shares.uses[r.Journal] = r.Uses
}
