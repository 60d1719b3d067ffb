package db

import (
	"fmt"
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

const (
	// usualLog is room for what follows the first event of a delivered message.
	usualLog = 224
	// maxLog is the size past which a timeline is full.
	maxLog = 512 << 10
)

// Record is a message and its log. It may be used only until its transaction
// ends, after which its Message may become that of another.
type Record struct {
	*timeline.Message // nil while it is compact; a [Reader] never returns it so
	ID                timeline.ID
	log               []byte // only ever appended to, so a slice of it stays valid after the transaction
	stored            int    // how much of log the store has, or is about to have

	handles        []uint64 // the aliases that it was given
	changedAt      timeline.Time
	changedIn      uint64 // the frame of its first change that is not on its way to the store; zero if there is none
	slot           slot   // zero if it is not in memory
	holds          int32  // its pins, and the batches with it that are not released
	unlisted       uint8  // a bit for each task whose queue must find it in the store
	urgent, erased bool

	// As it stood when it was last made compact. The second is noted only in a replay.
	final, awaitsOnlyReceipt bool
}

func newRecord(id timeline.ID) *Record { return &Record{Message: blankMessage(id), ID: id} }

// storedRecord returns a compact record, or nil for a nil log.
func storedRecord(id timeline.ID, log []byte) *Record {
	if log == nil {
		return nil
	}
	return &Record{ID: id, log: slices.Clip(log), stored: len(log)}
}

// Log returns the message's events so far. They stay valid after the transaction.
func (r *Record) Log() []byte { return slices.Clip(r.log) }

// TimelineFull reports whether the message should take no more events that a peer could repeat for ever.
func (r *Record) TimelineFull() bool { return len(r.log) >= maxLog }

// MayAwait reports whether a part may still await its receipt. Unlike the rest
// of a record, it can be asked in a later transaction.
func (r *Record) MayAwait(attempt, part int) bool {
	if r.isCompact() {
		return !r.final
	}
	return r.Awaits(attempt, part)
}

// AheadOfStore reports whether r has a change that the store lacks, which keeps it in memory. It too can be asked in a later transaction.
func (r *Record) AheadOfStore() bool { return r.changedIn != 0 }

// A Pin keeps a record in memory from one transaction to another, as while an answer about it is awaited.
type Pin struct{ record *Record }

// ID returns the id of the pinned message.
func (p Pin) ID() timeline.ID { return p.record.ID }

// Pin keeps a record in memory until [Tx.Unpin].
func (tx *Tx) Pin(r *Record) Pin {
	tx.db.memory.hold(r)
	r.holds++
	return Pin{record: r}
}

// Pinned returns the pinned message, or nil if it has been erased.
func (tx *Tx) Pinned(p Pin) *Record { return tx.db.usable(p.record) }

// Unpin ends a pin. The record must not be used afterwards.
func (tx *Tx) Unpin(p Pin) { tx.db.memory.release(p.record) }

// usable returns r with its message, or nil if r is nil, erased or corrupt.
func (d *DB) usable(r *Record) *Record {
	if r == nil || r.erased {
		return nil
	}
	if err := r.expand(); err != nil {
		d.failRead(d.Store.Unreadable(r.ID, err))
		return nil
	}
	return r
}

// apply folds an event in, and brings everything that follows from the message's
// state up to date. It returns what the event turned out to be, and its encoding.
func (d *DB) apply(r *Record, e *timeline.Event) (kind timeline.Kind, encoded []byte, err error) {
	if r.slot == 0 && d.memory.records[r.ID] != nil {
		return 0, nil, fmt.Errorf("message %v was changed through two copies", r.ID)
	}
	if r.Redacted {
		e = e.Redacted()
	}
	oldDues := r.Dues()
	oldLane := r.Lane(timeline.Send)
	polled := r.PollsNext()
	oldContribution := store.ContributionOf(r.Message)
	oldBill := d.billOf(r.Message)
	if kind, err = r.Apply(e); err != nil {
		return 0, nil, err
	}
	encoded = r.append(e)
	d.memory.changed(r, e, len(encoded), d.sequence)
	d.countUsage(r.Message, e, kind, oldBill)
	if contribution := store.ContributionOf(r.Message); contribution != oldContribution {
		d.counts.Move(oldContribution, contribution)
	}
	if kind == timeline.KindRedacted {
		err = d.redact(r)
	}
	dues := r.Dues()
	for i, due := range dues {
		task := timeline.Task(i)
		if due != 0 && (due != oldDues[task] || (task == timeline.Send && r.Lane(task) != oldLane) || (task == timeline.Timer && r.PollsNext() != polled)) {
			d.enqueue(r, task, due, e.At)
		}
	}
	if dues == (timeline.Dues{}) {
		d.memory.hurry(r)
	} else if e.Kind == timeline.KindSent {
		d.memory.justSent = append(d.memory.justSent, r)
	}
	return kind, encoded, err
}

// append adds an event to the log, and returns its encoding.
func (r *Record) append(e *timeline.Event) []byte {
	length := len(r.log)
	if length == 0 {
		r.log = make([]byte, 0, 128+len(e.Envelope.Content.Data)+len(e.Envelope.ClientReference)+usualLog)
	} else if length == cap(r.log) {
		r.log = append(make([]byte, 0, length+max(usualLog, length/4)), r.log...)
	}
	r.log = e.Append(r.log, r.ID)
	return r.log[length:]
}
