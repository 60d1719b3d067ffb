// Package db keeps the state of every message, and makes each change to it
// durable before anything is done about it.
//
// A caller locks the book, records events, and leaves with [Book.Then] whatever
// must follow them: an answer, a submit_sm. Events are folded into memory at once
// and collected in a frame. One goroutine writes frame after frame to the journal
// and runs each one's effects once it is synced. Whatever arrives during a write
// goes into the next, so batches grow with the load and no timer is needed.
//
// The store is written behind the journal. A message stays in memory until its
// exchange is complete or [Residence] has passed, so most are stored only once.
//
// Unless a method says otherwise, its caller holds the lock.
package db

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/journal"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

const (
	// Residence is the longest that a change waits to be stored. It bounds the replay after a crash.
	Residence = 10 * time.Second
	// maxResident bounds the changed messages in memory, and maxResidentBytes their logs.
	maxResident      = 160_000
	maxResidentBytes = 96 << 20
	// fullFrame is the size past which new messages wait for the next frame.
	fullFrame = 1 << 20
)

// Journal is where frames are made durable; see package journal.
type Journal interface {
	Next() uint64
	Span(*journal.Frame) uint64
	Replay(ctx context.Context, from uint64, visit journal.Visitor) error
	Append(context.Context, *journal.Frame) error
	Trim(ctx context.Context, before uint64) error
}

// Options configure [Open].
type Options struct {
	Journal Journal
	Store   *store.Store
	Logger  *slog.Logger
	// Repair is called after a failed write to the journal, before it is tried again.
	Repair func() error

	// Number names the journal in new ids. The default is the store's, or else 1.
	Number uint16
	// Timeout is how long a sync may take before the journal counts as broken. The default is ten seconds.
	Timeout time.Duration
	// Leased, if it is set, reports whether this process may still act for the journal.
	Leased func() bool
}

// ErrUnsure reports a change that was begun and not seen to reach the disk.
var ErrUnsure = errors.New("the gateway is stopping or cut off, and this may or may not have been stored; " +
	"repeat it with the same Idempotency-Key, or look it up")

// Book is the state of one journal's messages.
type Book struct {
	sync.Mutex
	Options

	lastID timeline.ID
	counts store.Counts
	totals store.Totals
	memory *memory
	lanes  map[timeline.Lane]*Lane

	// In a replay, how many events the store has of messages that are further on there, so that each is read once.
	skipping map[timeline.ID]int

	sequence    uint64 // that the open frame will get
	counted     uint64 // the last frame that had been counted before this run
	open        *turn
	spare       chan *turn // emptied, with their buffers
	wake        chan struct{}
	landingRoom *semaphore.Weighted
	sealed      sync.Cond // when a frame is sealed, or the book stalls or stops

	// The lowest id that was redacted or erased and may still be in a file; and since the last scrub began.
	tainted, freshTaint timeline.ID

	stalled  bool // a write to the journal has failed and is being retried
	stopped  bool
	ended    bool // and no frame will be written any more
	failure  error
	progress time.Time // when the writer last came round
	landed   uint64    // the replay point of the last batch in the store
	saved    uint64    // and of the last checkpoint
	savedAt  time.Time
	unsaved  int // the bytes journaled since
}

// Open recovers the state from the store and the journal. It takes no lock.
func Open(ctx context.Context, o Options) (*Book, error) {
	b, err := Load(o)
	if err != nil {
		return nil, err
	}
	return b, b.Lead(ctx)
}

// New returns a message without events. It exists once one is recorded.
func (b *Book) New(now timeline.Time) *Record {
	b.lastID = b.lastID.Next(now, b.Number)
	return b.newRecord(b.lastID)
}

// Record applies an event to a message and adds it to the open frame. It returns
// what the event turned out to be. The caller must have made sure that it is legal.
func (b *Book) Record(r *Record, e *timeline.Event) timeline.Kind {
	position := r.Events
	kind, encoded, err := b.apply(r, e)
	if err != nil {
		b.fail(err)
		return 0
	}
	b.open.frame.Add(journal.Entry{Message: r.ID, Position: position, Event: encoded})
	b.Wake()
	return kind
}

// Then runs effect, without the lock, once everything recorded so far is on the
// disk. Effects run in order and must not block. If the book stops first, they never run.
func (b *Book) Then(effect func()) {
	b.open.effects = append(b.open.effects, effect)
	b.Wake()
}

// Answer is Then for a caller who waits. If the book stops first, it gets [ErrUnsure].
func (b *Book) Answer(answer func(error)) {
	if b.ended {
		go answer(ErrUnsure)
		return
	}
	b.open.answers = append(b.open.answers, answer)
	b.Wake()
}

// thenStored runs effect, with the lock held, once the batch of the open frame has landed in the store.
func (b *Book) thenStored(effect func()) {
	b.open.stored = append(b.open.stored, effect)
	b.Wake()
}

// Wake makes the writer come round, as when a carrier has room again. It needs no lock.
func (b *Book) Wake() {
	select {
	case b.wake <- struct{}{}:
	default:
	}
}

// AwaitRoom holds back a caller with new work while the open frame is full. It
// reports false if the journal cannot be written at present.
func (b *Book) AwaitRoom() bool {
	for b.open.frame.Size() >= fullFrame && b.Writable() {
		b.sealed.Wait()
	}
	return b.Writable()
}

// Full reports whether the open frame has no room for work that can wait.
func (b *Book) Full() bool { return b.open.frame.Size() >= 4*fullFrame || b.failure != nil }

// Writable reports whether the journal is taking frames.
func (b *Book) Writable() bool { return !b.stalled && !b.stopped && b.failure == nil }

// Ended reports whether the book has stopped for good. Its store may then be closed at any time.
func (b *Book) Ended() bool { return b.ended }

// Progress returns when the writer last came round, which it does at least every second unless it is stuck.
func (b *Book) Progress() time.Time { return b.progress }

// Count returns a count as it stands with every recorded event.
func (b *Book) Count(c store.Counter) int64 { return b.counts[c] }

// fail stops the book before the open frame is written. The next start recovers from what was.
func (b *Book) fail(err error) {
	if b.failure == nil && err != nil {
		b.failure = err
		b.sealed.Broadcast()
		b.Wake()
	}
}
