// Package capture keeps the recent PDUs of every SMPP connection, and the recent requests
// and answers of every supplier over HTTP, as proof of what was said.
//
// Passwords are masked before a PDU is kept, and so is any text that may belong
// to an account with drop_text. Captures are in memory only, and bounded for
// each connection and for all together.
package capture

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// Connections that have ended are kept up to these bounds, in each side's list of closed ones and of refused ones.
const (
	maxEnded      = 64
	maxEndedBytes = 2 << 20
)

// Store holds the captures. It is safe for concurrent use.
type Store struct {
	policy                 atomic.Pointer[policy]
	applications, carriers side

	mu     sync.Mutex // never taken while a Bind's is held
	lastID uint64
	open   map[*smpp.Session]*Bind

	suppliers map[string]*Bind
}

// A side has its own memory, so that applications cannot crowd out what carriers said.
type side struct {
	name     string
	borrowed atomic.Int64 // by open connections, beyond what each is always given
	// Those that never bound are apart, so that a peer in a loop pushes out only its like.
	closed, refused []*Bind
}

// policy is what captures need of the configuration.
type policy struct {
	accounts, carriers map[string]text.Alphabet
	dropsText          map[string]bool
}

// New returns an empty store.
func New(c *config.Config) *Store {
	s := &Store{open: make(map[*smpp.Session]*Bind), suppliers: make(map[string]*Bind)}
	s.applications.name, s.carriers.name = "application", "carrier"
	s.Configure(c)
	return s
}

// Configure applies a configuration, also to what has been kept so far.
func (s *Store) Configure(c *config.Config) {
	p := &policy{make(map[string]text.Alphabet), make(map[string]text.Alphabet), make(map[string]bool)}
	for i := range c.Accounts {
		a := &c.Accounts[i]
		p.accounts[a.Name] = a.Alphabet
		if a.DropText {
			p.dropsText[a.Name] = true
		}
	}
	overHTTP := make(map[string]bool)
	for i := range c.Carriers {
		overHTTP[c.Carriers[i].Name] = c.Carriers[i].OverHTTP()
		p.carriers[c.Carriers[i].Name] = c.Carriers[i].Alphabet
	}
	if old := s.policy.Load(); old != nil {
		for name := range old.dropsText {
			if _, remains := p.accounts[name]; !remains {
				p.dropsText[name] = true // its messages outlive it
			}
		}
	}
	s.policy.Store(p)
	s.mu.Lock()
	maps.DeleteFunc(s.suppliers, func(name string, _ *Bind) bool { return !overHTTP[name] })
	s.mu.Unlock()
	for _, b := range s.all() {
		b.mu.Lock()
		if b.hidesText() {
			b.log.edit(func(r record) bool { r.hideText(); return true })
			b.http.hideText()
		}
		b.mu.Unlock()
	}
}

// Application begins the capture of a connection from an application.
func (s *Store) Application(session *smpp.Session) *Bind {
	return s.begin(&s.applications, "", session)
}

// Carrier begins the capture of a connection to a carrier.
func (s *Store) Carrier(name string, session *smpp.Session) *Bind {
	return s.begin(&s.carriers, name, session)
}

func (s *Store) begin(side *side, name string, session *smpp.Session) *Bind {
	b := &Bind{
		store: s, side: side, name: name, session: session, opened: time.Now(),
		local: endOf(session.Conn().LocalAddr()), peer: endOf(session.Conn().RemoteAddr()),
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	b.ID = s.nextID(b.opened)
	s.open[session] = b
	context.AfterFunc(session.Context(), func() { s.end(session, b) })
	return b
}

// idEpoch is the start of 2026. Milliseconds since then leave room in a JSON number for a journal's four digits.
const idEpoch = 1_767_225_600_000

// nextID follows the clock, so that a link from before a restart leads to no other connection.
func (s *Store) nextID(now time.Time) uint64 {
	s.lastID = max(s.lastID+1, uint64(max(now.UnixMilli()-idEpoch, 0)))
	return s.lastID
}

// Admit says which account an application has proved to be.
func (s *Store) Admit(session *smpp.Session, account string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if b := s.open[session]; b != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.name, b.admitted = account, true
	}
}

// Refuse says why an application's login is about to be refused.
func (s *Store) Refuse(session *smpp.Session, cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if b := s.open[session]; b != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.refusal = cause.Error()
	}
}

func (s *Store) end(session *smpp.Session, b *Bind) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open[session] == nil {
		return // Drop does not wait to be told
	}
	delete(s.open, session)
	b.close(context.Cause(session.Context()))
	ended := &b.side.closed
	if !b.bound {
		ended = &b.side.refused
	}
	if b.pdus > 0 { // a port scan or a health check leaves nothing to show
		*ended = append(*ended, b)
	}
	size := 0
	for i, kept := range slices.Backward(*ended) {
		size += kept.size
		if size > maxEndedBytes || len(*ended)-i > maxEnded {
			*ended = slices.Delete(*ended, 0, i+1)
			break
		}
	}
}

// all returns every capture, newest first.
func (s *Store) all() []*Bind {
	s.mu.Lock()
	all := slices.Concat(slices.Collect(maps.Values(s.open)), s.applications.closed, s.applications.refused, s.carriers.closed, s.carriers.refused)
	all = slices.AppendSeq(all, maps.Values(s.suppliers))
	s.mu.Unlock()
	slices.SortFunc(all, func(a, b *Bind) int { return cmp.Compare(b.ID, a.ID) })
	return all
}

// List describes every connection that is open or still kept, newest first.
func (s *Store) List() (list []Connection) {
	for _, b := range s.all() {
		list = append(list, b.Describe())
	}
	return list
}

// Get returns a capture, or nil.
func (s *Store) Get(id uint64) *Bind {
	for _, b := range s.all() {
		if b.ID == id {
			return b
		}
	}
	return nil
}
