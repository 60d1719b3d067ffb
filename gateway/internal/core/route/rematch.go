package route

import (
	"context"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// rematchChunk is how many messages are matched again in one transaction.
const rematchChunk = 256

// Rematch moves a queued message to another queue if its route has changed, and reports whether it did.
func (t *Table) Rematch(tx *db.Tx, r *db.Record) bool {
	if r.State != timeline.Queued {
		return false
	}
	rule, moved := t.For(r.Message)
	if !moved {
		return false
	}
	reason := "the rules have changed, and route " + rule.Label() + " takes it"
	if len(rule.Carriers) == 0 {
		reason = "the rules have changed and none takes it; it waits for one until it expires"
	}
	tx.Record(r, timeline.Event{Kind: timeline.KindRouted, Name: rule.Key, Reason: reason})
	return true
}

// A Rematcher reads through each queue whose key is out of date, and moves the messages whose route has changed.
// A message is also checked as it leaves, but it must not wait for that behind others whose carrier is down.
type Rematcher struct {
	db     *db.DB
	routes *Current
	wake   chan struct{}

	// These are used only in transactions.
	table   *Table // that seen is about
	seen    map[timeline.Lane]bool
	pending []timeline.Lane
}

// NewRematcher returns one. [Rematcher.Run] does its work.
func NewRematcher(d *db.DB, routes *Current) *Rematcher {
	return &Rematcher{db: d, routes: routes, wake: make(chan struct{}, 1)}
}

// Check has a queue read through if it needs that. It is called in a transaction.
func (m *Rematcher) Check(q *db.Queue) {
	table := m.routes.Load()
	if _, current := table.ByKey(q.Route); current {
		return
	}
	if table != m.table {
		m.table = table
		m.seen = make(map[timeline.Lane]bool)
		m.pending = nil
	}
	if m.seen[q.Lane] {
		return
	}
	m.seen[q.Lane] = true
	m.pending = append(m.pending, q.Lane)
	select {
	case m.wake <- struct{}{}:
	default:
	}
}

// Recorded checks a message that comes back into a queue, which may have been read through already.
func (m *Rematcher) Recorded(tx *db.Tx, r *db.Record, e *timeline.Event) {
	switch e.Kind {
	case timeline.KindReleased, timeline.KindReplaced, timeline.KindRerouted, timeline.KindDeferred,
		timeline.KindInDoubt, timeline.KindFailed, timeline.KindReceipt:
		m.routes.Load().Rematch(tx, r)
	default:
	}
}

// Run works until ctx ends.
func (m *Rematcher) Run(ctx context.Context) {
	for {
		select {
		case <-m.wake:
			m.RematchPending(ctx)
		case <-ctx.Done():
			return
		}
	}
}

// RematchPending reads through the queues that [Rematcher.Check] has found.
func (m *Rematcher) RematchPending(ctx context.Context) {
	var lanes []timeline.Lane
	m.db.Do(func(*db.Tx) { lanes, m.pending = m.pending, nil })
	for _, lane := range lanes {
		err := m.db.Queued(ctx, lane, rematchChunk, m.rematch)
		if err != nil && sleep.For(ctx, time.Second) {
			m.db.Logger.Warn("a backlog could not be matched against the new routes; it is tried again", "account", lane.Account, "error", err)
			m.db.Do(func(*db.Tx) { delete(m.seen, lane) })
		}
	}
}

func (m *Rematcher) rematch(ids []timeline.ID) error {
	p := m.db.Prefetch()
	for _, id := range ids {
		p.Message(id)
	}
	return p.Update(func(tx *db.Tx) error {
		for _, id := range ids {
			if r := tx.Message(id); r != nil {
				m.routes.Load().Rematch(tx, r)
			}
		}
		return nil
	})
}
