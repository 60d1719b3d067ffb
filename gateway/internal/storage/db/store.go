package db

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// maxAged bounds the messages that one batch stores because of their age.
const maxAged = 4096

// A commit costs as much as dozens of messages do. So the store gets a batch after this long, or with this many complete messages.
const (
	storeEvery  = 100 * time.Millisecond
	storeUrgent = 256
)

// storeIsDue reports whether the open batch is to bring the store up to date.
func (d *DB) storeIsDue(now timeline.Time) bool {
	awaited := len(d.open.onCommit) > 0 || len(d.open.written) > 0
	return awaited || len(d.memory.urgent) >= storeUrgent || d.memory.overfull() || now >= d.storedAt.Add(storeEvery) || now < d.storedAt
}

// storeBehind adds to the open batch the urgent records, those that have been
// in memory for their residence, and as many more as keep memory within its bounds.
func (d *DB) storeBehind(now timeline.Time) {
	m := d.memory
	if m.overfull() && m.oldest().isCompact() {
		// Memory is full of messages that await receipts, which come in about the order of sending.
		// If the oldest made room, each would leave just before its receipt came.
		for _, r := range m.justSent {
			m.hurry(r)
		}
	}
	slices.SortFunc(m.urgent, byID) // Pebble takes ascending keys fastest
	for _, r := range m.urgent {
		r.urgent = false
		if r.changedIn != 0 {
			d.put(r)
		}
	}
	m.urgent = emptied(m.urgent)

	// A change that seems to lie ahead was made before the clock was set back.
	aged := func(r *Record) bool { return r.changedAt <= now.Add(-Residence) || r.changedAt > now.Add(Residence) }
	oldest := m.oldest()
	d.storedAt = now
	for n := 0; oldest != nil && (aged(oldest) || m.overfull()); n++ {
		if n >= maxAged && !m.overfull() {
			d.storedAt = 0
			d.Wake()
			break
		}
		d.put(oldest)
		oldest = m.oldest()
	}
	m.compactSent(d.queues == nil)

	mark := store.Mark{Replay: d.sequence, LastID: d.lastID, Counted: max(d.counted, d.sequence-1), Totals: d.totals, ScrubFrom: d.scrubFrom}
	if oldest != nil {
		mark.Replay = oldest.changedIn
	}
	d.open.changes.Mark = mark
	d.open.hasChanges = d.unstored || len(d.open.written) > 0 || len(d.open.onCommit) > 0
	d.unstored = false
}

func byID(x, y *Record) int { return cmp.Compare(x.ID, y.ID) }

func (d *DB) put(r *Record) {
	d.memory.unchanged(r)
	if err := r.expand(); err != nil {
		d.fail(err)
		return
	}
	d.fail(d.open.changes.Put(r.Message, r.log, r.stored))
	r.stored = len(r.log)
	d.holdUntilCommitted(r)
}

func (d *DB) holdUntilCommitted(r *Record) {
	for task, due := range r.Dues() {
		if due != 0 && r.unlisted&(1<<task) != 0 {
			place := store.Place{Due: due, ID: r.ID}
			d.open.places = append(d.open.places, queuedPlace{lane: r.Lane(timeline.Task(task)), place: place})
		}
	}
	r.unlisted = 0
	r.holds++
	d.open.written = append(d.open.written, r)
}

// commitToStore commits a batch that is in the journal. It takes the lock itself.
func (d *DB) commitToStore(b *batch) error {
	err := d.Store.Commit(&b.changes)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.fail(err)
	if err == nil {
		d.afterCommit(b)
	}
	return err
}

func (d *DB) afterCommit(b *batch) {
	for _, p := range b.places {
		d.queue(p.lane).stored(p.place)
		d.Wake()
	}
	for _, effect := range b.onCommit {
		effect()
	}
	d.committed = b.changes.Mark.Replay
	d.prefetches.countCommit()
	d.unreleased = append(d.unreleased, b)
	d.releaseCommitted()
}

// releaseCommitted lets go of the records that every reader of the store now sees.
func (d *DB) releaseCommitted() {
	if len(d.unreleased) == 0 {
		return
	}
	seen := len(d.unreleased) - d.prefetches.unseen()
	for _, b := range d.unreleased[:seen] {
		for _, r := range b.written {
			d.memory.release(r)
			if r.slot == 0 {
				r.log = nil // the record may still be kept for [Record.MayAwait]
			}
		}
		d.recycle(b)
	}
	d.unreleased = slices.Delete(d.unreleased, 0, seen)
}

// commitOpen commits the open batch. The writer is not running, and the open frame is empty.
func (d *DB) commitOpen() error {
	b := d.open
	d.open = d.newBatch()
	if d.failure != nil {
		return d.failure
	}
	d.fail(d.Store.Commit(&b.changes))
	d.afterCommit(b)
	return d.failure
}

// storeChanged commits every changed record, as commitOpen does, but for those that may stay in memory.
func (d *DB) storeChanged(mayStay func(*Record) bool) error {
	now := timeline.At(d.Clock())
	records := slices.DeleteFunc(slices.Collect(maps.Values(d.memory.records)), mayStay)
	slices.SortFunc(records, byID)
	for some := range slices.Chunk(records, maxAged) {
		for _, r := range some {
			d.memory.hurry(r)
		}
		d.storeBehind(now)
		if err := d.commitOpen(); err != nil {
			return err
		}
	}
	d.storeBehind(now)
	return d.commitOpen()
}

func (d *DB) storeAll() error { return d.storeChanged(func(*Record) bool { return false }) }

// WaitStored runs change, if it is not nil, as [DB.Do] does. It returns once the
// store has the usage, the removals and the completed messages of all events up to then.
func (d *DB) WaitStored(ctx context.Context, change func(*Tx)) error {
	return d.Prefetch().WaitStored(ctx, change)
}

// WaitStored is [DB.WaitStored] with what has been read.
func (p *Prefetch) WaitStored(ctx context.Context, change func(*Tx)) error {
	committed := make(chan struct{})
	p.Do(func(tx *Tx) {
		if change != nil {
			change(tx)
		}
		p.db.onCommit(func() { close(committed) })
	})
	select {
	case <-committed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// onCommit runs effect, with the lock held, once the store has the open batch.
func (d *DB) onCommit(effect func()) {
	d.open.onCommit = append(d.open.onCommit, effect)
	d.Wake()
}
