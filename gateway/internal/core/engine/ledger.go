package engine

import (
	"context"
	"errors"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// Ledger accounts for every message that was ever accepted. Its totals are
// counted from events as they are journaled, and its states from the messages themselves.
type Ledger struct {
	store.Totals
	States        [timeline.Closed]int64 // the stored messages in each state
	Unreadable    int64                  // records that a recount could not fold
	OldestWaiting time.Duration          // of the messages that are due for a carrier
	OldestOwed    time.Duration          // of the notices that are owed to applications
}

// Ledger returns the running counts.
func (e *Engine) Ledger() Ledger {
	e.book.Lock()
	defer e.book.Unlock()
	l, now := Ledger{Totals: e.book.Totals()}, timeline.At(time.Now())
	for state := range l.States[1:] {
		l.States[state+1] = e.book.Count(store.Counter{State: timeline.State(state + 1)})
	}
	for lane := range e.book.Lanes(now) {
		if lane.Task != timeline.Send && lane.Task != timeline.Notify {
			continue
		}
		switch r := lane.Peek(store.End().Due - 1); {
		case r == nil:
		case lane.Task == timeline.Send:
			l.OldestWaiting = max(l.OldestWaiting, now.UTC().Sub(max(r.AcceptedAt, r.SendAt).UTC()))
		default:
			l.OldestOwed = max(l.OldestOwed, now.UTC().Sub(r.Notices[r.Notified].At.UTC()))
		}
	}
	return l
}

// Recount returns a ledger whose states come from reading every record, as of one frame.
func (e *Engine) Recount(ctx context.Context) (Ledger, error) {
	l := e.Ledger()
	cut, err := e.book.Cut(ctx)
	if err != nil {
		return l, err
	}
	l.Totals = cut.Totals
	clear(l.States[:])
	err = cut.Records(func(id timeline.ID, log []byte) error {
		if m := (timeline.Message{ID: id}); m.Fold(log) != nil {
			l.Unreadable++
		} else if m.Accepted() {
			l.States[m.State]++
		}
		return ctx.Err()
	})
	return l, errors.Join(err, cut.Close())
}

// Usage passes the rows of a time to visit, in order. They have every event that was recorded before the call.
func (e *Engine) Usage(ctx context.Context, from, until time.Time, visit func(store.Meter, *store.Usage) error) error {
	if err := e.book.Settle(ctx, nil); err != nil {
		return err
	}
	return e.book.Store.Usage(store.SlotOf(timeline.At(from)), store.SlotOf(timeline.At(until)), visit)
}
