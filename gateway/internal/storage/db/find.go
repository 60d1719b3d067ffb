package db

import (
	"cmp"
	"iter"
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index/local"
)

// maxReuse bounds the stored messages that are considered for one carrier id, newest first.
const maxReuse = 1024

// A Reader finds messages. A lookup that is written for it can run twice: on a [Prefetch],
// which reads the store, and then on the [Tx], which has the last word.
type Reader interface {
	// Message returns a message, or nil if there is none.
	Message(timeline.ID) *Record
	// WithHandle yields the records that have a handle, newest first.
	WithHandle(handle string) iter.Seq[*Record]
	// SentTo yields the outbound messages among the newest limit to a handset, newest first.
	SentTo(handset string, limit int) iter.Seq[*Record]
	// StoredWithCarrierKey returns the messages that the store has under a carrier's id.
	StoredWithCarrierKey(key string) []timeline.ID
}

// First returns the newest record that has a handle, or nil.
func First(from Reader, handle string) *Record {
	for r := range from.WithHandle(handle) {
		return r
	}
	return nil
}

// WatchOf returns the watch that counts a message's answer, or nil.
func WatchOf(from Reader, r *Record) *Record {
	if r.Place == 0 {
		return nil
	}
	return from.Message(cmp.Or(r.Group, r.ID).Watch())
}

// Complete reports whether nothing more is expected of a record.
func Complete(from Reader, r *Record) bool {
	w := WatchOf(from, r)
	return r.State.Final() && r.Dues() == (timeline.Dues{}) && (w == nil || w.State.Final())
}

// withHandle yields those of the ids' records that have a handle. The ids ascend.
func withHandle(from Reader, ids []timeline.ID, handle string) iter.Seq[*Record] {
	return func(yield func(*Record) bool) {
		for _, id := range slices.Backward(ids) {
			r := from.Message(id)
			if r != nil && slices.Contains(slices.Collect(r.Handles), handle) && !yield(r) {
				return
			}
		}
	}
}

// sentTo yields those of the first limit ids' records that went to a handset.
func sentTo(from Reader, ids iter.Seq2[timeline.ID, error], handset string, limit int, failed func(error)) iter.Seq[*Record] {
	return func(yield func(*Record) bool) {
		for id, err := range ids {
			if err != nil {
				failed(err)
				return
			}
			r := from.Message(id)
			if r != nil && r.Direction == timeline.Outbound && r.To.Key() == handset && !yield(r) {
				return
			}
			limit--
			if limit == 0 {
				return
			}
		}
	}
}

// Message implements [Reader].
func (tx *Tx) Message(id timeline.ID) *Record {
	d := tx.db
	r, known := tx.known(id)
	if !known && d.mayReadStore() {
		r = d.readRecord(id)
	}
	return d.usable(r)
}

// known returns what can be said of a message without the store. The record is nil if there is no such message.
func (tx *Tx) known(id timeline.ID) (r *Record, known bool) {
	if r := tx.db.memory.records[id]; r != nil {
		return r, true
	}
	if tx.prefetch != nil {
		if r, known := tx.prefetch.records[id]; known {
			return r, true
		}
	}
	r, known = tx.db.memory.readAhead[id]
	return r, known
}

// mayReadStore counts a read that a transaction makes itself. Once the database has ended, its store may be closed.
func (d *DB) mayReadStore() bool {
	d.lockedReads++
	return !d.ended
}

func (d *DB) readRecord(id timeline.ID) *Record {
	log, err := d.Store.Lookup().Log(id)
	d.failRead(err)
	return storedRecord(id, log)
}

// WithHandle implements [Reader].
func (tx *Tx) WithHandle(handle string) iter.Seq[*Record] {
	m := tx.db.memory
	l := list{by: byHandle, value: handle}
	stored := tx.storedIDs(l)
	if l.forbidsSending() {
		tx.requireReadable(stored)
	}
	ids := m.aliases.appendTo(slices.Clone(stored), m.hash(handle))
	slices.Sort(ids)
	return withHandle(tx, slices.Compact(ids), handle)
}

// StoredWithCarrierKey implements [Reader].
func (tx *Tx) StoredWithCarrierKey(key string) []timeline.ID {
	return tx.storedIDs(list{by: byCarrierKey, value: key})
}

func (tx *Tx) storedIDs(l list) []timeline.ID {
	if tx.prefetch != nil {
		if ids, known := tx.prefetch.lists[l]; known {
			return ids
		}
	}
	if !tx.db.mayReadStore() {
		return nil
	}
	ids, err := l.read(tx.db.Store)
	tx.db.failRead(err)
	if l.forbidsSending() {
		tx.db.fail(err)
	}
	return ids
}

// InMemoryWithCarrierKey adds to ids the messages that got a part with this carrier key while they were in memory, and perhaps others.
func (tx *Tx) InMemoryWithCarrierKey(ids []timeline.ID, key string) []timeline.ID {
	m := tx.db.memory
	return m.aliases.appendTo(ids, m.hash(key))
}

// SentTo implements [Reader].
func (tx *Tx) SentTo(handset string, limit int) iter.Seq[*Record] {
	ids := local.Merge(tx.db.memory.sentTo(handset, limit), tx.storedSentTo(handset))
	return sentTo(tx, ids, handset, limit, func(err error) { tx.db.failRead(tx.db.Store.ReadError(err)) })
}

// storedSentTo yields the ids that were prefetched, and goes on in the store if those were not all.
func (tx *Tx) storedSentTo(handset string) iter.Seq2[timeline.ID, error] {
	return func(yield func(timeline.ID, error) bool) {
		var h history
		if tx.prefetch != nil {
			h = tx.prefetch.histories[handset]
		}
		last := ^timeline.ID(0)
		for _, last = range h.ids {
			if !yield(last, nil) {
				return
			}
		}
		if h.whole || !tx.db.mayReadStore() {
			return
		}
		for id, err := range local.WithRecipient(tx.db.Store.Reader(), handset) {
			if id < last && !yield(id, err) {
				return
			}
		}
	}
}
