package db

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/journal"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// Forget removes a stored message, and reports whether it did. It leaves one
// that waits for anything, has just changed, or may still be answered.
func (b *Book) Forget(r *Record) bool {
	if r.slot != 0 || !b.Complete(r) {
		return false
	}
	b.remove(r)
	b.open.frame.Add(journal.Entry{Message: r.ID, Position: removal})
	return true
}

// Complete reports whether nothing more is expected of a record.
func (b *Book) Complete(r *Record) bool {
	w := b.WatchOf(r)
	return r.State.Final() && r.Dues() == (timeline.Dues{}) && (w == nil || w.State.Final())
}

// Erase removes a message in any state, and has [Book.Scrub] clear it from the files.
func (b *Book) Erase(r *Record) {
	b.remove(r)
	b.taint(r.ID)
	b.open.frame.Add(journal.Entry{Message: r.ID, Position: erasure})
}

// An entry without an event removes its message, or a replay would bring it back. Its position says how.
const (
	removal = iota
	erasure
)

func (b *Book) remove(r *Record) {
	if r.changedIn != 0 {
		b.put(r) // so that the store has the keys that are about to be deleted, and no others
	}
	if r.Accepted() && b.sequence > b.counted {
		b.totals.Removed++
	}
	tally := store.TallyOf(r.Message)
	b.counts.Move(tally, tally.Removed())
	r.erased = true
	b.memory.hold(r)
	b.open.batch.Delete(r.Message)
	b.writing(r)
	b.Wake()
}

// redact rewrites a record's log, which has just got the event that says so.
func (b *Book) redact(r *Record) error {
	stored, err := timeline.AppendRedacted(nil, r.ID, r.log[:r.stored])
	if err != nil {
		return err
	}
	log, err := timeline.AppendRedacted(stored, r.ID, r.log[r.stored:])
	b.memory.bytes += len(log) - len(r.log)
	r.log, r.stored, *r.Message = log, len(stored), timeline.Message{ID: r.ID}
	b.taint(r.ID)
	return errors.Join(err, r.Fold(log))
}

func (b *Book) taint(id timeline.ID) {
	b.tainted, b.freshTaint = min(cmp.Or(b.tainted, id), id), min(cmp.Or(b.freshTaint, id), id)
}

// Scrub rewrites the files that still hold what has been redacted or erased so far, if any. It takes the lock itself.
func (b *Book) Scrub(ctx context.Context) error {
	b.Lock()
	from := b.tainted
	b.freshTaint = 0
	b.Unlock()
	if from == 0 {
		return nil
	}
	// JetStream frees a file only once all its frames are trimmed, so the journal is made to begin another.
	var padded uint64
	if err := b.Settle(ctx, nil); err != nil {
		return err
	} else if err := b.Settle(ctx, func() { b.open.frame.Pad(); padded = b.sequence }); err != nil {
		return err
	}
	for landed := uint64(0); landed <= padded; time.Sleep(Residence / 100) {
		if err := b.Settle(ctx, func() { landed = b.landed }); err != nil {
			return err
		}
	}
	if err := errors.Join(b.checkpoint(ctx), b.Store.Rewrite(ctx, from)); err != nil {
		return err
	}
	return b.Settle(ctx, func() { b.tainted = b.freshTaint })
}

// Settle runs change, if it is not nil, under the lock. It returns once the
// store has the usage, the removals and the completed messages of all events up to then.
func (b *Book) Settle(ctx context.Context, change func()) error {
	landed := make(chan struct{})
	b.Lock()
	if change != nil {
		change()
	}
	b.thenStored(func() { close(landed) })
	b.Unlock()
	select {
	case <-landed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
