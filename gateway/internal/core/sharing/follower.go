package sharing

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

const (
	// pollEvery is how soon a journal finds a change of which it was not told.
	pollEvery = time.Second
	// maxLag is how long a journal goes on sending while it cannot catch up. It outlasts an election in NATS.
	maxLag = 15 * time.Second
)

// Options configure [NewFollower].
type Options struct {
	Log Log
	// Apply returns nil once the journal has the changes on its disk.
	Apply func(context.Context, []shared.Change) error
	// CaughtUp is called after each catch-up that succeeds, before the next can begin.
	CaughtUp func(position uint64)
	// Wake is called when the journal may send again.
	Wake   func()
	Logger *slog.Logger
}

// Follower applies the log to one journal.
type Follower struct {
	options Options
	current atomic.Bool

	reading   chan struct{} // holds a token during a catch-up, and so guards the next two
	position  uint64
	succeeded time.Time // when a catch-up last did

	mu        sync.Mutex
	waiting   []func(error)
	stopped   bool
	announced chan struct{}
}

// NewFollower returns a follower that is behind until it has first caught up.
func NewFollower(o Options) *Follower {
	return &Follower{options: o, position: o.Log.Applied(), reading: make(chan struct{}, 1), announced: make(chan struct{}, 1)}
}

// Behind reports whether the journal may lack a change that it should have by now, and so must not send.
func (f *Follower) Behind() bool { return !f.current.Load() }

// CatchUp applies the changes that are in the log by now.
func (f *Follower) CatchUp(ctx context.Context) error {
	_, err := f.catchUp(ctx)
	return err
}

// catchUp also returns the position at which the log ended.
func (f *Follower) catchUp(ctx context.Context) (uint64, error) {
	select {
	case f.reading <- struct{}{}:
		defer func() { <-f.reading }()
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	err := f.options.Log.Read(ctx, f.position, func(changes []shared.Change, position uint64) error {
		// Leaving out what is replaced anyway keeps an opt-out from being lifted for a moment.
		if err := f.options.Apply(ctx, shared.Latest(changes)); err != nil {
			return err
		}
		f.position = position
		f.options.Log.SetApplied(position)
		return nil
	})
	if err != nil {
		if time.Since(f.succeeded) > maxLag && f.current.Swap(false) {
			f.options.Logger.Error("nothing is sent until the shared log can be applied, since an opt-out or a pause may be missing", "error", err)
		}
		return 0, err
	}
	f.succeeded = time.Now()
	f.options.CaughtUp(f.position)
	if !f.current.Swap(true) {
		f.options.Wake()
	}
	return f.position, nil
}

// Announce calls done once what has been written so far is in force here, and the other journals have been told of it.
// It never blocks. done gets [db.ErrUnsure] if this journal could not apply it yet.
func (f *Follower) Announce(done func(error)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.stopped {
		go done(db.ErrUnsure)
		return
	}
	f.waiting = append(f.waiting, done)
	select {
	case f.announced <- struct{}{}:
	default:
	}
}

// Run keeps the journal caught up until ctx ends.
func (f *Follower) Run(ctx context.Context) {
	defer func() { answer(f.takeWaiting(true), db.ErrUnsure) }()
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()
	for lastError := ""; ctx.Err() == nil; {
		waiting := f.takeWaiting(false)
		err := f.CatchUp(ctx)
		if len(waiting) > 0 {
			f.options.Log.NotifyOthers(ctx)
		}
		if err == nil {
			answer(waiting, nil)
			lastError = ""
		} else {
			answer(waiting, db.ErrUnsure)
			if ctx.Err() == nil && err.Error() != lastError {
				f.options.Logger.Warn("the shared log cannot be applied at present", "error", err)
			}
			lastError = err.Error()
		}
		select {
		case <-f.announced:
		case <-poll.C:
		case <-ctx.Done():
		}
	}
}

func (f *Follower) takeWaiting(stop bool) []func(error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	waiting := f.waiting
	f.waiting = nil
	f.stopped = stop
	return waiting
}

func answer(waiting []func(error), err error) {
	for _, done := range waiting {
		done(err)
	}
}
