// Package ledger accounts for every message that a journal has ever accepted, and for what each account has used.
package ledger

import (
	"context"
	"errors"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// Ledger has totals that are counted from events as they are journaled, and states that are counted from the messages themselves.
type Ledger struct {
	store.Totals
	States        [timeline.Closed]int64 // the stored messages in each state
	Unreadable    int64                  // records that a recount could not read
	OldestWaiting time.Duration          // of the messages that are due for a carrier
	OldestOwed    time.Duration          // of the notices that are owed to applications
	Charges       map[string]Recounted   // by account, after a recount
}

// Running returns the running counts.
func Running(d *db.DB) (l Ledger) {
	d.Do(func(tx *db.Tx) {
		l.Totals = tx.Totals()
		for state := timeline.Scheduled; state < timeline.Closed; state++ {
			l.States[state] = tx.Count(store.Counter{State: state})
		}
		for q := range tx.Queues() {
			switch q.Task {
			case timeline.Send:
				l.OldestWaiting = max(l.OldestWaiting, ageOfFirst(tx, q))
			case timeline.Notify:
				l.OldestOwed = max(l.OldestOwed, ageOfFirst(tx, q))
			default:
			}
		}
	})
	return l
}

// ageOfFirst returns how long a queue's first message has waited. If that is yet to be read, it goes by when it was due.
func ageOfFirst(tx *db.Tx, q *db.Queue) time.Duration {
	var since timeline.Time
	switch r := q.Peek(db.Forever); {
	case r == nil:
		since = min(q.Due(), tx.Now())
	case q.Task == timeline.Send:
		since = max(r.AcceptedAt, r.SendAt)
	default:
		since = r.Notices[r.Notified].At
	}
	return tx.Now().UTC().Sub(since.UTC())
}

// Recount returns a ledger whose states come from reading every record, as of one frame.
func Recount(ctx context.Context, d *db.DB) (Ledger, error) {
	l := Running(d)
	snapshot, err := d.Snapshot(ctx)
	if err != nil {
		return l, err
	}
	l.Totals = snapshot.Totals
	clear(l.States[:])
	charges := chargesOf(snapshot.Counts)
	l.Charges = charges
	err = snapshot.Records(func(id timeline.ID, log []byte) error {
		m := timeline.Message{ID: id}
		if m.Fold(log) != nil {
			l.Unreadable++
			return ctx.Err()
		}
		if m.Accepted() {
			l.States[m.State]++
		}
		charges.add(&m)
		return ctx.Err()
	})
	if damage.Is(err) { // all else has been counted, so those that are missing are the damaged ones
		l.Unreadable = l.Accepted - l.Removed
		for _, n := range l.States {
			l.Unreadable -= n
		}
		err = nil
	}
	return l, errors.Join(err, snapshot.Close())
}

// Usage passes the rows of a time to visit, in order. They have every event that was recorded before the call.
func Usage(ctx context.Context, d *db.DB, from, until time.Time, visit func(store.UsageKey, *store.Usage) error) error {
	if err := d.WaitStored(ctx, nil); err != nil {
		return err
	}
	return d.Store.Usage(store.SlotOf(timeline.At(from)), store.SlotOf(timeline.At(until)), visit)
}
