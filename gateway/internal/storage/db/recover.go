package db

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/journal"
	"github.com/smsgw/smsgw/gateway/internal/storage/migrate"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// Load returns a database as far as its store goes. A [Follower] or [DB.Lead] comes next.
func Load(o Options) (*DB, error) {
	mark, err := o.Store.Mark()
	o.Number = cmp.Or(o.Number, mark.LastID.Journal(), 1)
	o.Format = cmp.Or(o.Format, store.Format)
	if o.Migrations == nil {
		o.Migrations = migrate.All()
	}
	o.Timeout = cmp.Or(o.Timeout, 10*time.Second)
	if o.Clock == nil {
		o.Clock = time.Now
	}
	d := &DB{
		Options: o, alarm: time.NewTimer(0), wake: make(chan struct{}, 1), spare: make(chan *batch, spareBatches), commitRoom: semaphore.NewWeighted(maxUncommittedRecords),
		lastID: mark.LastID, counts: o.Store.Counts(), totals: mark.Totals, memory: newMemory(), skipping: make(map[timeline.ID]int),
		sequence: mark.Replay, counted: mark.Counted, open: new(batch), scrubFrom: mark.ScrubFrom, progress: o.Clock(),
	}
	d.tx.db = d
	d.sealed.L = &d.mu
	return d, errors.Join(err, d.loadFormat())
}

// Lead replays the journal to its end, fences any other writer, raises the format if that is due, and reads the queues. [DB.Run] comes next.
func (d *DB) Lead(ctx context.Context) error {
	visit := func(sequence uint64, entries []journal.Entry) error { return d.replayFrame(ctx, sequence, entries) }
	if err := d.Journal.Replay(ctx, d.sequence, visit); err != nil {
		return err
	}
	d.sequence = d.Journal.Next()
	if err := d.raiseFormat(ctx); err != nil {
		return err
	}
	d.skipping = nil
	// The queues must know of the others at once. To store these too would double the time of a start.
	if err := d.storeChanged(func(r *Record) bool { return r.isCompact() && r.awaitsOnlyReceipt }); err != nil {
		return err
	}
	// The flush also takes back the claim that the store is whole, before that stops being true.
	if err := d.checkpoint(ctx); err != nil {
		return err
	}
	lanes, err := d.Store.QueueFronts()
	d.progress = d.Clock()
	d.queues = make(map[timeline.Lane]*Queue)
	for lane, first := range lanes {
		d.queue(lane).stored(first)
	}
	for _, r := range d.memory.records {
		r.unlisted = 1 << timeline.Timer
	}
	return err
}

func (d *DB) replayFrame(ctx context.Context, sequence uint64, entries []journal.Entry) error {
	d.sequence = sequence
	if format := formatOf(entries); format > d.format {
		if err := d.migrateStore(ctx, format); err != nil {
			return err
		}
	}
	var now timeline.Time
	for _, entry := range entries {
		if err := d.replay(entry, &now); err != nil {
			d.fail(fmt.Errorf("message %v: %w", entry.Message, err))
			return d.failure
		}
	}
	d.sequence++
	if now == 0 || !d.storeIsDue(now) {
		return d.failure
	}
	d.storeBehind(now)
	return d.commitOpen()
}

// replay applies an event unless the store has it already, and then sets now to its time.
func (d *DB) replay(entry journal.Entry, now *timeline.Time) error {
	d.lastID = max(d.lastID, entry.Message)
	if events, ok := d.skipping[entry.Message]; ok {
		if len(entry.Event) == 0 || entry.Position >= events-1 {
			delete(d.skipping, entry.Message)
		}
		if len(entry.Event) > 0 && entry.Position < events {
			return nil
		}
	}
	r := d.memory.records[entry.Message]
	if r == nil {
		r = d.readRecord(entry.Message)
	}
	r = d.usable(r)
	switch {
	case entry.Message == 0:
		return nil // padding, or a change of format
	case r != nil && len(entry.Event) == 0:
		d.remove(r)
		if entry.Position == erasure {
			d.markForScrub(r.ID)
		}
		*now = max(*now, r.AcceptedAt)
		return nil
	case r == nil && (entry.Position > 0 || len(entry.Event) == 0):
		return nil // it has been purged since
	case r == nil:
		r = newRecord(entry.Message)
	case entry.Position < r.Events:
		if entry.Position < r.Events-1 {
			d.skipping[r.ID] = r.Events
		}
		return nil
	case entry.Position > r.Events:
		return fmt.Errorf("event %d follows event %d", entry.Position+1, r.Events)
	}
	for e, err := range timeline.Events(r.ID, entry.Event) {
		if err == nil {
			_, _, err = d.apply(r, e)
		}
		if err != nil {
			return err
		}
		*now = e.At
	}
	return nil
}
