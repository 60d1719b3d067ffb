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

// An entry without an event removes its message, or a replay would bring it back. Its position says how.
const (
	removal = iota
	erasure
)

// Purge removes a stored message, and reports whether it did. It leaves one
// that waits for anything, has just changed, or may still be answered.
func (tx *Tx) Purge(r *Record) bool {
	if r.slot != 0 || !Complete(tx, r) {
		return false
	}
	tx.Discard(r)
	return true
}

// Discard removes a record in any state. It stays in the store's files until they are next rewritten.
func (tx *Tx) Discard(r *Record) {
	tx.db.remove(r)
	tx.db.open.frame.Add(journal.Entry{Message: r.ID, Position: removal})
}

// Erase removes a message in any state, and has [DB.Scrub] clear it from the files.
func (tx *Tx) Erase(r *Record) {
	tx.db.remove(r)
	tx.db.markForScrub(r.ID)
	tx.db.open.frame.Add(journal.Entry{Message: r.ID, Position: erasure})
}

func (d *DB) remove(r *Record) {
	if r.changedIn != 0 {
		d.put(r) // so that the store has the keys that are about to be deleted, and no others
	}
	if r.Accepted() && d.sequence > d.counted {
		d.totals.Removed++
		d.addToSum(store.SpentOnRemoved, r.Account, r.Charge)
	}
	contribution := store.ContributionOf(r.Message)
	d.counts.Move(contribution, contribution.Removed())
	r.erased = true
	d.memory.hold(r)
	d.open.changes.Delete(r.Message)
	d.holdUntilCommitted(r)
	d.Wake()
}

// redact rewrites a record's log, which has just got the event that says so.
func (d *DB) redact(r *Record) error {
	stored, err := timeline.AppendRedacted(nil, r.ID, r.log[:r.stored])
	if err != nil {
		return err
	}
	log, err := timeline.AppendRedacted(stored, r.ID, r.log[r.stored:])
	d.memory.bytes += len(log) - len(r.log)
	r.log, r.stored = log, len(stored)
	*r.Message = timeline.Message{ID: r.ID}
	d.markForScrub(r.ID)
	return errors.Join(err, r.Fold(log))
}

func (d *DB) markForScrub(id timeline.ID) {
	d.scrubFrom = min(cmp.Or(d.scrubFrom, id), id)
	d.nextScrubFrom = min(cmp.Or(d.nextScrubFrom, id), id)
}

// Scrub rewrites the files that still hold what has been redacted or erased so far, if any.
func (d *DB) Scrub(ctx context.Context) error {
	var from timeline.ID
	d.Do(func(*Tx) {
		from = d.scrubFrom
		d.nextScrubFrom = 0
	})
	if from == 0 {
		return nil
	}
	if err := d.WaitStored(ctx, nil); err != nil {
		return err
	}
	// JetStream frees a file only once all its frames are trimmed, so the journal is made to begin another.
	var padded uint64
	err := d.WaitStored(ctx, func(*Tx) {
		d.open.frame.Pad()
		padded = d.sequence
	})
	for committed := uint64(0); err == nil && committed <= padded; time.Sleep(Residence / 100) {
		err = d.WaitStored(ctx, func(*Tx) { committed = d.committed })
	}
	if err != nil {
		return err
	}
	if err := errors.Join(d.checkpoint(ctx), d.Store.Rewrite(ctx, from)); err != nil {
		return err
	}
	return d.WaitStored(ctx, func(*Tx) { d.scrubFrom = d.nextScrubFrom })
}
