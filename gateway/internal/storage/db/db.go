// Package db keeps the state of every message, and makes each change to it
// durable before anything is done about it.
//
// A caller records events in a transaction, and leaves with [Tx.AfterSync] whatever
// must follow them: an answer, a submit_sm. Events are folded into memory at once
// and collected in a frame. One goroutine writes frame after frame to the journal
// and runs each one's effects once it is synced. Whatever arrives during a write
// goes into the next, so batches grow with the load. Events that nobody waits for
// start no write; see [Tx.MayWait].
//
// The store is written behind the journal. A message stays in memory until its
// exchange is complete or [Residence] has passed, so most are stored only once.
//
// Transactions run one at a time, so none should wait for the disk. What one needs
// from the store is read before it, by a [Prefetch] or by a [Queue]'s read-ahead.
package db

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/storage/journal"
	"github.com/smsgw/smsgw/gateway/internal/storage/migrate"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// Residence is the longest that a change waits to be stored. It bounds the replay after a crash.
const Residence = 10 * time.Second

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
	// Format is the one that [DB.Lead] moves the journal to, unless it has a later one. The default is the newest.
	Format int
	// Migrations lead from one format to the next. The default is [migrate.All].
	Migrations []migrate.Migration
	// Timeout is how long a sync may take before the journal counts as broken. The default is ten seconds.
	Timeout time.Duration
	// Leased, if it is set, reports whether this process may still act for the journal.
	Leased func() bool
	// Clock gives transactions their time. The default is [time.Now].
	Clock func() time.Time
}

var (
	// ErrUnsure reports a change that was begun and not seen to reach the disk.
	ErrUnsure = errors.New("the gateway is stopping or cut off, and this may or may not have been stored; " +
		"repeat it with the same Idempotency-Key, or look it up")
	// ErrUnwritable reports a change that was not begun.
	ErrUnwritable error = refusal.New(refusal.Unavailable, "the gateway cannot write to its disk at present")
)

// DB is the state of one journal's messages.
type DB struct {
	Options

	prefetches prefetches
	wake       chan struct{}
	alarm      *time.Timer
	spare      chan *batch // emptied, with their buffers
	commitRoom *semaphore.Weighted

	// mu guards the rest. Until [DB.Run] there is one caller, who does not take it.
	mu       sync.Mutex
	tx       Tx
	listener Listener
	sealed   sync.Cond // when a frame is sealed, or the journal stalls or stops

	format      int // in force
	lastID      timeline.ID
	counts      store.Counts
	totals      store.Totals
	memory      *memory
	queues      map[timeline.Lane]*Queue // nil during a replay
	lockedReads uint64

	// In a replay, how many events the store has of messages that are further on there, so that each is read once.
	skipping map[timeline.ID]int

	sequence   uint64 // that the open frame will get
	counted    uint64 // the last frame that had been counted before this run
	open       *batch
	unreleased []*batch // committed, and kept in memory for a prefetch that began earlier

	// The lowest id that was redacted or erased and may still be in a file; and the same since the last scrub began.
	scrubFrom, nextScrubFrom timeline.ID

	alarmAt   time.Time // when the writer comes round by itself
	gathering gathering

	storedAt timeline.Time // when a batch last had changes for the store
	unstored bool          // frames have been sealed since

	stalled  bool // a write to the journal has failed and is being retried
	stopped  bool
	ended    bool // and no frame will be written any more
	failure  error
	progress time.Time // when the writer last came round

	committed      uint64 // the replay point of the last batch in the store
	flushed        uint64 // and of the last checkpoint
	flushedAt      time.Time
	unflushedBytes int // journaled since
}

// Open recovers the state from the store and the journal.
func Open(ctx context.Context, o Options) (*DB, error) {
	d, err := Load(o)
	if err != nil {
		return nil, err
	}
	return d, d.Lead(ctx)
}

// Log returns a message's events, or nil if there is none. It must not be called in a transaction.
func (d *DB) Log(id timeline.ID) ([]byte, error) {
	d.mu.Lock()
	r := d.memory.records[id]
	var log []byte
	if r != nil && !r.erased {
		log = r.Log()
		d.flushSeen()
	}
	d.mu.Unlock()
	if r != nil {
		return log, nil
	}
	return d.Store.Log(id)
}

func (d *DB) writable() bool { return !d.stalled && !d.stopped && d.failure == nil }

// fail stops the database before the open frame is written. The next start recovers from what was.
func (d *DB) fail(err error) {
	if d.failure == nil && err != nil {
		d.failure = err
		d.sealed.Broadcast()
		d.Wake()
	}
}
