package engine

import (
	"maps"
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/dispatch"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// removedAccounts are those that the journal has known and the settings no longer have.
// Their messages outlive them, so they can still be seen and paused. It is used only in transactions.
type removedAccounts map[string]struct{}

// findRemoved returns the accounts that earlier runs have left messages of, and that s lacks.
func findRemoved(tx *db.Tx, s *settings.Snapshot) removedAccounts {
	removed := make(removedAccounts)
	for name := range tx.Accounts() {
		if s.Account(name) == nil {
			removed[name] = struct{}{}
		}
	}
	return removed
}

// update follows a change of the settings.
func (removed removedAccounts) update(old, s *settings.Snapshot) {
	maps.DeleteFunc(removed, func(name string, _ struct{}) bool { return s.Account(name) != nil })
	for _, a := range old.Accounts {
		if s.Account(a.Name) == nil {
			removed[a.Name] = struct{}{}
		}
	}
}

// status returns those that have a backlog, are owed a notice or are paused, in order of name.
func (removed removedAccounts) status(tx *db.Tx, holds *dispatch.Holds) (left []AccountStatus) {
	owed := make(map[string]bool)
	for q := range tx.Queues() {
		if _, is := removed[q.Account]; is && q.Task == timeline.Notify {
			owed[q.Account] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(removed)) {
		s := AccountStatus{Name: name, Removed: true, Backlog: tx.Count(store.Counter{Account: name}), Hold: holds.On(shared.Account(name))}
		if s.Backlog > 0 || owed[name] || s.Hold != shared.NoHold {
			left = append(left, s)
		}
	}
	return left
}

// Knows reports whether a carrier is configured, or whether an account is or has been.
// In a cluster, another journal may have the messages of an account that this one has never known.
func (e *Engine) Knows(subject shared.Subject) (known bool) {
	e.db.Do(func(*db.Tx) {
		s := e.settings.Load()
		if subject.Carrier {
			known = s.Carrier(subject.Name) != nil
			return
		}
		_, removed := e.removed[subject.Name]
		known = removed || s.Account(subject.Name) != nil || e.carriers.Holds.On(subject) != shared.NoHold
	})
	return known
}
