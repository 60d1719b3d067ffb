package engine

import (
	"context"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Audit records that an operator asks for something. It goes into the journal
// ahead of whatever is then done, so no action is on the disk without it. The
// function that it returns adds how the request was answered, unless it could not be recorded.
func (e *Engine) Audit(operator, action string) (answered func(status int), err error) {
	e.book.Lock()
	defer e.book.Unlock()
	if !e.book.AwaitRoom() {
		return nil, errUnwritable
	}
	now := timeline.At(time.Now())
	r := e.book.New(now)
	e.record(r, now, &timeline.Event{Kind: timeline.KindAudited, Envelope: new(timeline.Envelope), Name: operator, Reason: action})
	id := r.ID
	return func(status int) {
		e.book.Lock()
		defer e.book.Unlock()
		if r := e.book.Get(id); r != nil {
			e.record(r, timeline.At(time.Now()), &timeline.Event{Kind: timeline.KindAudited, Status: uint32(status)})
		}
	}, nil
}

// each gives the records to act a frame's worth at a time, and counts those that it acts on.
func (e *Engine) each(ctx context.Context, ids []timeline.ID, act func(*db.Record, timeline.Time) bool) (n int, err error) {
	for some := range slices.Chunk(ids, batchOfChores) {
		err := e.commit(ctx, func(now timeline.Time) error {
			for _, id := range some {
				if r := e.book.Get(id); r != nil && act(r, now) {
					n++
				}
			}
			return nil
		})
		if err != nil {
			return n, err
		}
	}
	return n, nil
}

// CancelAll cancels those of the messages that the gateway still owns, and counts them.
func (e *Engine) CancelAll(ctx context.Context, ids []timeline.ID) (int, error) {
	return e.each(ctx, ids, func(r *db.Record, now timeline.Time) bool {
		can := r.Amendable()
		if can {
			e.record(r, now, &timeline.Event{Kind: timeline.KindClosed, State: timeline.Cancelled})
		}
		return can
	})
}

// Replay has the final notices of the records told again, and counts the records that have any.
func (e *Engine) Replay(ctx context.Context, ids []timeline.ID) (int, error) {
	return e.each(ctx, ids, func(r *db.Record, now timeline.Time) bool {
		can := r.Replayable() != nil && r.Size() < maxLog
		if can {
			e.record(r, now, &timeline.Event{Kind: timeline.KindReplayed})
		}
		return can
	})
}
