package book

import (
	"context"
	"fmt"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/journal"
)

// recover brings the store up to the end of the journal, and reads the lanes from it.
func (b *Book) recover(ctx context.Context) error {
	mark, err := b.Store.Mark()
	if err != nil {
		return err
	}
	b.lastID, b.counted, b.totals, b.tainted = mark.LastID, mark.Counted, mark.Totals, mark.Tainted
	err = b.Journal.Replay(ctx, mark.Replay, func(sequence uint64, entries []journal.Entry) error {
		b.sequence = sequence
		var now timeline.Time
		for _, entry := range entries {
			if err := b.replay(entry, &now); err != nil {
				return fmt.Errorf("message %v: %w", entry.Message, err)
			}
		}
		if now == 0 {
			return b.failure
		}
		b.sequence++
		b.storeBehind(now.Add(-Residence))
		return b.storeNow()
	})
	if err != nil {
		return err
	}
	b.sequence = b.Journal.Next()
	// The flush also takes back the claim that the store is whole, before that stops being true.
	if err := b.storeAll(false); err != nil {
		return err
	}
	if err := b.checkpoint(ctx); err != nil {
		return err
	}
	lanes, err := b.Store.Lanes()
	b.lanes = make(map[timeline.Lane]*Lane)
	for key, first := range lanes {
		b.lane(key).stored(first)
	}
	return err
}

// replay applies an event unless the store has it already, and then sets now to its time.
func (b *Book) replay(entry journal.Entry, now *timeline.Time) error {
	b.lastID = max(b.lastID, entry.Message)
	r := b.Get(entry.Message)
	switch {
	case entry.Message == 0:
		return nil // padding
	case r != nil && len(entry.Event) == 0:
		if b.remove(r); entry.Position == erasure {
			b.taint(r.ID)
		}
		*now = max(*now, r.AcceptedAt)
		return nil
	case r == nil && (entry.Position > 0 || len(entry.Event) == 0):
		return nil // it has been purged since
	case r == nil:
		r = newRecord(entry.Message)
	case entry.Position < r.Events:
		return nil
	case entry.Position > r.Events:
		return fmt.Errorf("event %d follows event %d", entry.Position+1, r.Events)
	}
	for e, err := range timeline.Events(r.ID, entry.Event) {
		if err == nil {
			_, _, err = b.apply(r, e)
		}
		if err != nil {
			return err
		}
		*now = e.At
	}
	return nil
}
