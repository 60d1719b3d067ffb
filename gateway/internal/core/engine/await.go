package engine

import (
	"context"
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// waiters are those who wait for a message to change. They are used only in transactions.
type waiters map[timeline.ID][]chan struct{}

// changed has those who wait for a message look at it again.
func (w waiters) changed(id timeline.ID) {
	if len(w) == 0 {
		return
	}
	for _, signal := range w[id] {
		close(signal)
	}
	delete(w, id)
}

func (w waiters) remove(id timeline.ID, signal chan struct{}) {
	w[id] = slices.DeleteFunc(w[id], func(other chan struct{}) bool { return other == signal })
	if len(w[id]) == 0 {
		delete(w, id)
	}
}

// Await reports, once that is on the disk, that something holds of each of the
// messages; or false when ctx ends first. It needs only their ids, so any caller can take up a wait.
func (ms *Messages) Await(ctx context.Context, ids []timeline.ID, holds func(*timeline.Message) bool) bool {
	for _, id := range ids {
		if !ms.awaitOne(ctx, id, holds) {
			return false
		}
	}
	synced := make(chan struct{})
	ms.db.Do(func(tx *db.Tx) { tx.AfterSync(func() { close(synced) }) })
	select {
	case <-synced:
	case <-ctx.Done():
	}
	return true
}

// awaitOne takes a message that is gone for one of which it holds.
func (ms *Messages) awaitOne(ctx context.Context, id timeline.ID, holds func(*timeline.Message) bool) bool {
	for {
		var changed chan struct{}
		p := ms.db.Prefetch()
		p.Load(id)
		p.Do(func(tx *db.Tx) {
			if r := tx.Message(id); tx.Ended() || (r != nil && !holds(r.Message)) {
				changed = make(chan struct{})
				ms.waiters[id] = append(ms.waiters[id], changed)
			}
		})
		if changed == nil {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
			ms.db.Do(func(*db.Tx) { ms.waiters.remove(id, changed) })
			return false
		}
	}
}
