package db

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// Record is a message and its log. It may be used only until the lock is released,
// after which its Message may become that of another.
type Record struct {
	*timeline.Message // nil while it is dormant; [Book.Get] never returns it so
	ID                timeline.ID
	log               []byte // only ever appended to, so a slice of it stays valid without the lock
	stored            int    // how much of log the store has, or is about to have

	handles        []uint64 // the aliases that it was given
	changedAt      timeline.Time
	changedIn      uint64 // the frame of its first change that is not on its way to the store; zero if there is none
	slot           slot   // zero if it is not in memory
	holds          int32  // its pins, and the batches with it that have not landed
	unlisted       uint8  // a bit for each task whose lane must find it in the store
	urgent, erased bool
	final          bool // its state was, when it last became dormant
	calm           bool // and it waited for nothing but a far timer
}

func (b *Book) newRecord(id timeline.ID) *Record { return &Record{Message: b.memory.blank(id), ID: id} }

// NewWatch returns the watch of a group, without events.
func (b *Book) NewWatch(group timeline.ID) *Record { return b.newRecord(group.Watch()) }

// WatchOf returns the watch that counts a message's answer, or nil.
func (b *Book) WatchOf(r *Record) *Record {
	if r.Place == 0 {
		return nil
	}
	return b.Get(cmp.Or(r.Group, r.ID).Watch())
}

// Log returns the message's events so far. They stay valid without the lock.
func (r *Record) Log() []byte { return slices.Clip(r.log) }

// Size returns the length of the message's log.
func (r *Record) Size() int { return len(r.log) }

// usualLog is room for what follows the first event of a delivered message.
const usualLog = 224

// Get returns a message, or nil if there is none.
func (b *Book) Get(id timeline.ID) *Record {
	if r := b.memory.records[id]; r != nil {
		if r.erased {
			return nil
		}
		return b.rouse(r)
	}
	log, err := b.Store.Lookup().Log(id)
	if b.fail(err); log == nil {
		return nil
	}
	return b.rouse(&Record{ID: id, log: slices.Clip(log), stored: len(log)})
}

// Pin keeps a record in memory until [Book.Unpin], to save reading it again.
func (b *Book) Pin(r *Record) {
	b.memory.hold(r)
	r.holds++
}

// Unpin undoes one Pin. No record of that message may be used afterwards.
func (b *Book) Unpin(id timeline.ID) { b.memory.release(b.memory.records[id]) }

// rouse folds a dormant record's log. It returns nil if the log is corrupt.
func (b *Book) rouse(r *Record) *Record {
	if r.Message == nil {
		r.Message = b.memory.blank(r.ID)
		if err := r.Fold(r.log); err != nil {
			b.fail(fmt.Errorf("loading message %v: %w", r.ID, err))
			return nil
		}
	}
	return r
}

// MayAwait reports whether a part may still await its receipt. Unlike the rest
// of a record, it can be asked after the lock has been released and taken again.
func (r *Record) MayAwait(attempt, part int) bool {
	if r.Message == nil {
		return !r.final
	}
	return r.Awaits(attempt, part)
}

// Log returns a message's events, or nil if there is none. It takes the lock itself.
func (b *Book) Log(id timeline.ID) ([]byte, error) {
	b.Lock()
	r := b.memory.records[id]
	var log []byte
	if r != nil && !r.erased {
		log = slices.Clip(r.log)
	}
	b.Unlock()
	if r != nil {
		return log, nil
	}
	return b.Store.Log(id)
}

// apply folds an event in, and brings everything that follows from the message's
// state up to date. It returns what the event turned out to be, and its encoding.
func (b *Book) apply(r *Record, e *timeline.Event) (kind timeline.Kind, encoded []byte, err error) {
	if r.slot == 0 && b.memory.records[r.ID] != nil {
		return 0, nil, fmt.Errorf("message %v was changed through two copies", r.ID)
	}
	if r.Redacted {
		e = e.Redacted()
	}
	dues, queue, tally, bill := r.Dues(), r.Lane(timeline.Send), store.TallyOf(r.Message), billOf(r.Message)
	if kind, err = r.Apply(e); err != nil {
		return 0, nil, err
	}
	length := len(r.log)
	if length == 0 {
		r.log = make([]byte, 0, 128+len(e.Envelope.Content.Data)+len(e.Envelope.ClientReference)+usualLog)
	} else if length == cap(r.log) {
		r.log = append(make([]byte, 0, length+max(usualLog, length/4)), r.log...)
	}
	r.log = e.Append(r.log, r.ID)
	b.memory.changed(r, e, length, b.sequence)
	b.meter(r.Message, e, kind, bill)
	if now := store.TallyOf(r.Message); now != tally {
		b.counts.Move(tally, now)
	}
	if encoded = r.log[length:]; kind == timeline.KindRedacted {
		err = b.redact(r)
	}
	now := r.Dues()
	for i, due := range now {
		if task := timeline.Task(i); due != 0 && (due != dues[task] || (task == timeline.Send && r.Lane(task) != queue)) {
			b.list(r, task, due, e.At)
		}
	}
	if now == (timeline.Dues{}) {
		b.memory.hurry(r)
	} else if e.Kind == timeline.KindSent {
		b.memory.idle = append(b.memory.idle, r)
	}
	return kind, encoded, err
}
