package db

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/journal"
)

// Load returns a book as far as its store goes. A [Follower] or [Book.Lead] comes next, without the lock.
func Load(o Options) (*Book, error) {
	mark, err := o.Store.Mark()
	o.Number, o.Timeout = cmp.Or(o.Number, mark.LastID.Journal(), 1), cmp.Or(o.Timeout, 10*time.Second)
	b := &Book{
		Options: o, counts: o.Store.Counts(), open: new(turn), spare: make(chan *turn, spareTurns), wake: make(chan struct{}, 1), progress: time.Now(),
		memory: newMemory(),
		lastID: mark.LastID, counted: mark.Counted, totals: mark.Totals, tainted: mark.Tainted, sequence: mark.Replay,
		skipping: make(map[timeline.ID]int), landingRoom: semaphore.NewWeighted(maxLandingRecords),
	}
	b.sealed.L = &b.Mutex
	return b, err
}

// Lead replays the journal to its end, fences any other writer, and reads the lanes. [Book.Run] comes next.
func (b *Book) Lead(ctx context.Context) error {
	if err := b.Journal.Replay(ctx, b.sequence, b.replayFrame); err != nil {
		return err
	}
	b.sequence, b.skipping = b.Journal.Next(), nil
	if err := b.storeAllButCalm(); err != nil {
		return err
	}
	// The flush also takes back the claim that the store is whole, before that stops being true.
	if err := b.checkpoint(ctx); err != nil {
		return err
	}
	lanes, err := b.Store.Lanes()
	b.progress, b.lanes = time.Now(), make(map[timeline.Lane]*Lane)
	for key, first := range lanes {
		b.lane(key).stored(first)
	}
	for _, r := range b.memory.records {
		r.unlisted = 1 << timeline.Timer
	}
	return err
}

// storeAllButCalm stores what the lanes must know of at once. To store the calm records too would double the time of a start.
func (b *Book) storeAllButCalm() error {
	restless := slices.DeleteFunc(slices.Collect(maps.Values(b.memory.records)), func(r *Record) bool { return r.Message == nil && r.calm })
	slices.SortFunc(restless, byID)
	for more := true; more; more = len(restless) > 0 {
		some := restless[:min(len(restless), maxAged)]
		for _, r := range some {
			b.memory.hurry(r)
		}
		b.storeBehind(timeline.At(time.Now().Add(-Residence)))
		if err := b.storeNow(); err != nil {
			return err
		}
		restless = restless[len(some):]
	}
	return nil
}

func (b *Book) replayFrame(sequence uint64, entries []journal.Entry) error {
	b.sequence = sequence
	var now timeline.Time
	for _, entry := range entries {
		if err := b.replay(entry, &now); err != nil {
			b.fail(fmt.Errorf("message %v: %w", entry.Message, err))
			return b.failure
		}
	}
	if b.sequence++; now == 0 {
		return b.failure
	}
	b.storeBehind(now.Add(-Residence))
	return b.storeNow()
}

// replay applies an event unless the store has it already, and then sets now to its time.
func (b *Book) replay(entry journal.Entry, now *timeline.Time) error {
	b.lastID = max(b.lastID, entry.Message)
	if events, ok := b.skipping[entry.Message]; ok {
		if len(entry.Event) == 0 || entry.Position >= events-1 {
			delete(b.skipping, entry.Message)
		}
		if len(entry.Event) > 0 && entry.Position < events {
			return nil
		}
	}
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
		r = b.newRecord(entry.Message)
	case entry.Position < r.Events:
		if entry.Position < r.Events-1 {
			b.skipping[r.ID] = r.Events
		}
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
