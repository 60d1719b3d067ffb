package db

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/journal"
)

// A Follower keeps a book up to date with a journal that another process writes,
// so that [Book.Lead] has little left to do. It has one caller, which needs no lock.
type Follower struct {
	Book *Book
	// Read is that of the journal.
	Read func(ctx context.Context, from uint64, visit journal.Visitor) (next uint64, err error)

	scrubbed atomic.Bool // the last rewrite has succeeded
}

// Follow folds the frames that have been written since it was last called. After an
// error it may be called again, unless [Book.Failure] says otherwise. Like the
// writer, it tells the book's journal how far that may be trimmed.
func (f *Follower) Follow(ctx context.Context) error {
	b := f.Book
	next, err := f.Read(ctx, b.sequence, func(sequence uint64, entries []journal.Entry) error {
		for _, entry := range entries {
			b.unsaved += len(entry.Event)
		}
		if err := b.replayFrame(sequence, entries); err != nil {
			return err
		}
		return b.checkpointIfDue(ctx)
	})
	if err != nil {
		return err
	}
	b.sequence = next
	if b.memory.changes > 0 || b.landed != next {
		b.storeBehind(timeline.At(time.Now().Add(-Residence)))
		if err := b.storeNow(); err != nil {
			return err
		}
	}
	return b.checkpointIfDue(ctx)
}

// Scrub is [Book.Scrub] for this copy of the store, in two steps. The one that it
// returns can take minutes, so it may run beside anything but the store's closing.
func (f *Follower) Scrub(ctx context.Context) (rewrite func() error, err error) {
	b := f.Book
	if f.scrubbed.Swap(false) {
		b.tainted = b.freshTaint
	}
	from := b.tainted
	if b.freshTaint = 0; from == 0 {
		return func() error { return nil }, nil
	}
	if err = b.storeAll(false); err == nil {
		err = b.checkpoint(ctx)
	}
	return func() error {
		err := b.Store.Rewrite(ctx, from)
		f.scrubbed.Store(err == nil)
		return err
	}, err
}

// Failure returns what has made the book unusable, if anything has.
func (b *Book) Failure() error { return b.failure }
