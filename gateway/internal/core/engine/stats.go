package engine

import (
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// Stats count what has happened since the start.
type Stats struct {
	Events      [64]uint64 // by timeline.Kind
	Finals      [32]uint64 // by timeline.State
	Matches     [sources]uint64
	Refusals    uint64 // whether or not they were recorded
	Filed       uint64 // parts put into the correlation table
	TableErrors uint64
	Purged      uint64
}

// Status is the engine at one moment.
type Status struct {
	Stats
	Accepting bool      // whether a submit would be taken
	Writable  bool      // whether the journal takes frames
	Progress  time.Time // when the journal's writer last came round
	Carriers  []CarrierStatus
	Accounts  []AccountStatus
}

// CarrierStatus is one carrier at one moment.
type CarrierStatus struct {
	Name     string
	Health   route.Health
	Hold     Hold
	Binds    int // that can transmit
	InFlight int
	Links    map[int]LinkStatus // by the bind's number, from zero
}

// AccountStatus is one account at one moment.
type AccountStatus struct {
	Name      string
	Backlog   int64
	Receivers int
	Hold      Hold
}

// Status returns how things stand.
func (e *Engine) Status() Status {
	e.book.Lock()
	defer e.book.Unlock()
	clock := time.Now()
	s := Status{Stats: e.stats, Writable: e.book.Writable(), Progress: e.book.Progress()}
	s.Accepting = s.Writable && !e.draining && e.room() == disk.Ample
	for i := range e.config.Carriers {
		c := e.carriers[e.config.Carriers[i].Name]
		status := CarrierStatus{Name: c.Name, Hold: e.holds[Subject{true, c.Name}], Health: c.health(&turn{clock: clock, now: timeline.At(clock)}, "")}
		if c.failing() && status.Health != route.Down {
			status.Health = route.Failing
		}
		status.Links = c.linkStatus(clock, e.holds[Subject{true, c.Name}])
		for _, l := range c.links {
			if status.InFlight += len(l.flights); !l.down {
				status.Binds++
			}
		}
		s.Carriers = append(s.Carriers, status)
	}
	for i := range e.config.Accounts {
		a := e.accounts[e.config.Accounts[i].Name]
		s.Accounts = append(s.Accounts, AccountStatus{a.Name, e.book.Count(store.Counter{Account: a.Name}), len(a.receivers), e.holds[Subject{Name: a.Name}]})
	}
	return s
}

// Config returns the configuration in force, which must not be changed.
func (e *Engine) Config() *config.Config {
	e.book.Lock()
	defer e.book.Unlock()
	return e.config
}
