package engine

import (
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/dispatch"
	"github.com/smsgw/smsgw/gateway/internal/core/receipt"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

type eventCounts struct {
	Events [64]uint64 // by timeline.Kind
	Finals [32]uint64 // by timeline.State
}

func (c *eventCounts) add(m *timeline.Message, change db.Change) {
	c.Events[change.Kind]++
	if change.BecameFinal {
		c.Finals[m.State]++
	}
}

// Status is the engine at one moment. Its counts are since the start.
type Status struct {
	db.Health
	Accepting bool // whether a submit would be taken
	Carriers  []dispatch.CarrierStatus
	Accounts  []AccountStatus

	eventCounts
	receipt.Stats
	Refusals map[refusal.Code]uint64 // whether or not they were recorded
	Purged   uint64
}

// AccountStatus is one account at one moment.
type AccountStatus struct {
	Name      string
	Backlog   int64
	Receivers int
	Hold      shared.Hold
	Removed   bool // it is no longer configured
}

// Status returns how things stand.
func (e *Engine) Status() (s Status) {
	e.db.Do(func(tx *db.Tx) {
		s = Status{
			Health: tx.Health(), Carriers: e.carriers.Status(tx),
			eventCounts: e.counts, Stats: e.receipts.Stats, Refusals: e.gate.Refusals(), Purged: e.Retention.Purged(),
		}
		s.Accepting = e.whyClosed(s.Writable) == nil
		for _, a := range e.settings.Load().Accounts {
			s.Accounts = append(s.Accounts, AccountStatus{
				Name: a.Name, Backlog: tx.Count(store.Counter{Account: a.Name}),
				Receivers: e.notifier.Binds.Count(a.Name), Hold: e.carriers.Holds.On(shared.Account(a.Name)),
			})
		}
		s.Accounts = append(s.Accounts, e.removed.status(tx, &e.carriers.Holds)...)
	})
	return s
}

// Carriers returns how the carriers stand, at a cost that does not grow with the accounts.
func (e *Engine) Carriers() (carriers []dispatch.CarrierStatus) {
	e.db.Do(func(tx *db.Tx) { carriers = e.carriers.Status(tx) })
	return carriers
}

// Awaited is [dispatch.Dispatcher.Awaited].
func (e *Engine) Awaited(m *timeline.Message) (carriers []string) {
	e.db.Do(func(tx *db.Tx) { carriers = e.dispatcher.Awaited(tx, m) })
	return carriers
}

// Obstacles is [dispatch.Dispatcher.Obstacles].
func (e *Engine) Obstacles(m *timeline.Message) (all []dispatch.Obstacle) {
	e.db.Do(func(tx *db.Tx) { all = e.dispatcher.Obstacles(tx, m) })
	return all
}
