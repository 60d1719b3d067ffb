package engine

import (
	"context"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// ErrUnsure reports a change that was begun and not seen to reach the disk.
var ErrUnsure = db.ErrUnsure

// grace is how long a write is still waited for once its caller's context has ended. A stop ends that context, yet finishes the write.
const grace = 8 * time.Second

// Wait turns a call that reports through done into one that returns.
func Wait(ctx context.Context, start func(done func(error))) error {
	result := make(chan error, 1)
	start(func(err error) { result <- err })
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-result:
		return err
	case <-time.After(grace):
		return ErrUnsure
	}
}

// begin runs change under the lock. done gets its error or, if there is none, is called once what it recorded is on the disk.
func (e *Engine) begin(done func(error), change func(now timeline.Time) error) {
	e.book.Lock()
	err := error(errUnwritable)
	if e.book.AwaitRoom() {
		err = change(timeline.At(time.Now()))
	}
	if err == nil {
		e.store(done)
	}
	e.book.Unlock()
	if err != nil {
		done(err)
	}
}

// commit is begin for a caller who waits.
func (e *Engine) commit(ctx context.Context, change func(now timeline.Time) error) error {
	return Wait(ctx, func(done func(error)) { e.begin(done, change) })
}

// Await reports, once that is on the disk, that something holds of each of the
// messages; or false when ctx ends first. It needs only their ids, so any caller can take up a wait.
func (e *Engine) Await(ctx context.Context, ids []timeline.ID, holds func(*timeline.Message) bool) bool {
	for waiting := true; waiting; {
		signal := make(chan struct{})
		e.book.Lock()
		for len(ids) > 0 {
			if r := e.book.Get(ids[0]); r != nil && !holds(r.Message) {
				break
			}
			ids = ids[1:]
		}
		if waiting = len(ids) > 0; waiting {
			e.waiters[ids[0]] = append(e.waiters[ids[0]], signal)
		} else {
			e.book.Then(func() { close(signal) })
		}
		e.book.Unlock()
		select {
		case <-signal:
		case <-ctx.Done():
			if waiting {
				e.stopWaiting(ids[0], signal)
			}
			return !waiting
		}
	}
	return true
}

func (e *Engine) stopWaiting(id timeline.ID, signal chan struct{}) {
	e.book.Lock()
	defer e.book.Unlock()
	if e.waiters[id] = slices.DeleteFunc(e.waiters[id], func(other chan struct{}) bool { return other == signal }); len(e.waiters[id]) == 0 {
		delete(e.waiters, id)
	}
}

// changed has those who wait for a message look at it again.
func (e *Engine) changed(id timeline.ID) {
	for _, signal := range e.waiters[id] {
		close(signal)
	}
	delete(e.waiters, id)
}
