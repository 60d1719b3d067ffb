package db

import (
	"cmp"
	"context"
	"iter"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/journal"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// fullFrame is the size past which new work waits for the next frame.
const fullFrame = 1 << 20

// Tx is the right to read and change messages. There is one at a time, so it also guards the state of
// whoever works only in transactions. Nothing is rolled back: a caller checks first, and then records.
// Neither a Tx nor a record may be used after the function that was given it has returned.
type Tx struct {
	db       *DB
	clock    time.Time
	now      timeline.Time
	prefetch *Prefetch // or nil
	writeBy  time.Time // zero if it cannot wait
	sealing  bool      // it is a tick

	// The events that the listener is being told of, outermost first. They are kept here so that none is allocated.
	events []*timeline.Event
	depth  int
}

// Update runs a transaction that brings new work. It waits while the open frame is
// full, and returns [ErrUnwritable] without calling change if the journal takes no frames.
func (d *DB) Update(change func(*Tx) error) error { return d.update(nil, change) }

// Do runs a transaction that only reads, or that goes on with work which is under way. It is never held back.
func (d *DB) Do(change func(*Tx)) { d.do(nil, change) }

func (d *DB) update(p *Prefetch, change func(*Tx) error) error {
	d.mu.Lock()
	defer d.end(p)
	for d.open.frame.Size() >= fullFrame && d.writable() {
		d.sealed.Wait()
	}
	if !d.writable() {
		return ErrUnwritable
	}
	return change(d.begin(p))
}

func (d *DB) do(p *Prefetch, change func(*Tx)) {
	d.mu.Lock()
	defer d.end(p)
	change(d.begin(p))
}

func (d *DB) begin(p *Prefetch) *Tx {
	tx := &d.tx
	tx.prefetch = p
	tx.writeBy, tx.sealing = time.Time{}, false
	tx.clock = d.Clock()
	tx.now = timeline.At(tx.clock)
	return tx
}

func (d *DB) end(p *Prefetch) {
	if p != nil {
		p.close()
		d.releaseCommitted()
	}
	d.mu.Unlock()
}

// Clock returns when the transaction began.
func (tx *Tx) Clock() time.Time { return tx.clock }

// Now is [Tx.Clock] as events have it.
func (tx *Tx) Now() timeline.Time { return tx.now }

// New returns a message without events. It exists once one is recorded.
func (tx *Tx) New() *Record {
	d := tx.db
	d.lastID = d.lastID.Next(tx.now, d.Number)
	return newRecord(d.lastID)
}

// NewWatch returns the watch of a group, without events.
func (tx *Tx) NewWatch(group timeline.ID) *Record { return newRecord(group.Watch()) }

// Change is what an event did to its message.
type Change struct {
	Kind         timeline.Kind // what the event turned out to be
	BecameFinal  bool
	PartWasTaken bool // it is a receipt for a part that had no outcome yet
}

// A Listener is told of each event that has just been recorded, and may record more. It must not keep the event.
type Listener func(*Tx, *Record, *timeline.Event, Change)

// Listen sets the one listener. It must be called before [DB.Run].
func (d *DB) Listen(l Listener) { d.listener = l }

// Record applies an event to a message and adds it to the open frame. An event without a time gets the
// transaction's. The caller must have made sure that it is legal, for one that is not stops the database.
func (tx *Tx) Record(r *Record, event timeline.Event) {
	if tx.depth == len(tx.events) {
		tx.events = append(tx.events, new(timeline.Event))
	}
	d, e := tx.db, tx.events[tx.depth]
	*e = event
	e.At = cmp.Or(e.At, tx.now)

	position := r.Events
	wasFinal := r.State.Final()
	wasTaken := isReceiptForTakenPart(r.Message, e)
	kind, encoded, err := d.apply(r, e)
	if err != nil {
		d.fail(err)
		return
	}
	d.open.frame.Add(journal.Entry{Message: r.ID, Position: position, Event: encoded})
	tx.askForTick(kind)
	if d.listener != nil {
		tx.depth++
		d.listener(tx, r, e, Change{Kind: kind, BecameFinal: !wasFinal && r.State.Final(), PartWasTaken: wasTaken})
		tx.depth--
	}
}

func isReceiptForTakenPart(m *timeline.Message, e *timeline.Event) bool {
	if e.Kind != timeline.KindReceipt || e.Attempt >= len(m.Attempts) {
		return false
	}
	parts := m.Attempts[e.Attempt].Parts
	return e.Part < len(parts) && parts[e.Part].Step == timeline.Taken
}

// BeforeSync has the open frame wait for another write. One that fails is tried again, as the
// frame's own would be, and nothing is answered or sent meanwhile. It must not run a transaction.
func (tx *Tx) BeforeSync(write func(context.Context) error) {
	tx.db.open.before = append(tx.db.open.before, write)
	tx.db.Wake()
}

// AfterSync runs effect, outside any transaction, once everything recorded so far is on the
// disk. Effects run in order and must not block. If the database stops first, they never run.
func (tx *Tx) AfterSync(effect func()) {
	tx.db.open.effects = append(tx.db.open.effects, effect)
	tx.askForFrame()
}

// Answer is AfterSync for a caller who waits. If the database stops first, it gets [ErrUnsure].
func (tx *Tx) Answer(answer func(error)) {
	if tx.db.ended {
		go answer(ErrUnsure)
		return
	}
	tx.db.open.answers = append(tx.db.open.answers, answer)
	tx.askForFrame()
}

// Full reports whether the open frame has no room for work that can wait.
func (tx *Tx) Full() bool { return tx.db.open.frame.Size() >= 4*fullFrame || tx.db.failure != nil }

// Ended reports whether the database has stopped for good. Nothing that is recorded is then written.
func (tx *Tx) Ended() bool { return tx.db.ended }

// Format returns the format in force, which every copy of the store can read. Nothing of a later one may be recorded.
func (tx *Tx) Format() int { return tx.db.format }

// Count returns a count as it stands with every recorded event.
func (tx *Tx) Count(c store.Counter) int64 { return tx.db.counts[c] }

// Accounts yields, perhaps more than once, each account that has had an outbound message or is owed a notice.
func (tx *Tx) Accounts() iter.Seq[string] {
	return func(yield func(string) bool) {
		for counter := range tx.db.counts {
			if counter.Account != "" && !yield(counter.Account) {
				return
			}
		}
		for q := range tx.Queues() {
			if q.Account != "" && !yield(q.Account) {
				return
			}
		}
	}
}

// Totals returns the totals as they stand with every recorded event.
func (tx *Tx) Totals() store.Totals { return tx.db.totals }

// Health is how the database stands.
type Health struct {
	Writable    bool      // whether the journal takes frames
	Progress    time.Time // when the writer last came round, which it does every second unless it is stuck
	LockedReads uint64    // the reads of the store that a transaction had to make itself
}

// Health returns how the database stands.
func (tx *Tx) Health() Health {
	tx.db.flushSeen() // it is asked for with the counts
	return Health{Writable: tx.db.writable(), Progress: tx.db.progress, LockedReads: tx.db.lockedReads}
}
