package db

import (
	"context"
	"sync/atomic"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/journal"
)

// A Follower keeps a database up to date with a journal that another process writes,
// so that [DB.Lead] has little left to do. It has one caller, and runs no transactions.
type Follower struct {
	DB *DB
	// Read is that of the journal.
	Read func(ctx context.Context, from uint64, visit journal.Visitor) (next uint64, err error)

	scrubbed atomic.Bool // the last rewrite has succeeded
}

// Follow folds the frames that have been written since it was last called. After an
// error it may be called again, unless [DB.Failure] says otherwise. Like the
// writer, it tells the database's journal how far that may be trimmed.
func (f *Follower) Follow(ctx context.Context) error {
	d := f.DB
	next, err := f.Read(ctx, d.sequence, func(sequence uint64, entries []journal.Entry) error {
		for _, entry := range entries {
			d.unflushedBytes += len(entry.Event)
		}
		if err := d.replayFrame(ctx, sequence, entries); err != nil {
			return err
		}
		return d.checkpointIfDue(ctx)
	})
	if err != nil {
		return err
	}
	d.sequence = next
	if d.memory.changes > 0 || d.committed != next {
		d.storeBehind(timeline.At(d.Clock()))
		if err := d.commitOpen(); err != nil {
			return err
		}
	}
	return d.checkpointIfDue(ctx)
}

// Scrub is [DB.Scrub] for this copy of the store, in two steps. The one that it
// returns can take minutes, so it may run beside anything but the store's closing.
func (f *Follower) Scrub(ctx context.Context) (rewrite func() error, err error) {
	d := f.DB
	if f.scrubbed.Swap(false) {
		d.scrubFrom = d.nextScrubFrom
	}
	from := d.scrubFrom
	d.nextScrubFrom = 0
	if from == 0 {
		return func() error { return nil }, nil
	}
	if err = d.storeAll(); err == nil {
		err = d.checkpoint(ctx)
	}
	return func() error {
		err := d.Store.Rewrite(ctx, from)
		f.scrubbed.Store(err == nil)
		return err
	}, err
}

// Failure returns what has made the database unusable, if anything has.
func (d *DB) Failure() error { return d.failure }
