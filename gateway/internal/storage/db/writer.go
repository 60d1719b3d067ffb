package db

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
	"github.com/smsgw/smsgw/gateway/internal/storage/journal"
)

// So many batches, with so many records in all, may wait for the store. Past that, the journal waits too.
const (
	maxLanding        = 64
	maxLandingRecords = 16_000
)

// A Planner is called with the lock held before each frame is sealed. It starts
// whatever work there is room for, and returns when it next has something to do.
type Planner func(now time.Time) (again time.Time)

// Run writes frames until ctx ends, and then stores everything. It takes the
// lock itself. After an error the state on disk is sound, and this book is not.
func (b *Book) Run(ctx context.Context, plan Planner) error {
	landing := make(chan *turn, maxLanding)
	var helpers sync.WaitGroup
	checkpoints, stopCheckpoints := context.WithCancel(ctx)
	helpers.Go(func() { b.landAll(landing) })
	helpers.Go(func() { b.checkpointRegularly(checkpoints) })

	err := b.writeFrames(ctx, plan, landing)
	close(landing)
	stopCheckpoints()
	helpers.Wait()

	b.Lock()
	b.stopped, b.ended = true, true
	b.fail(err)
	b.sealed.Broadcast()
	answers := b.open.answers
	if b.failure == nil {
		b.fail(b.finish(ctx))
	}
	err = b.failure
	b.Unlock()
	answerAll(answers, err)
	if err != nil {
		return err
	}
	return b.checkpoint(context.WithoutCancel(ctx))
}

// finish journals what came after the last frame, so that the store has nothing that a follower lacks, and stores everything.
func (b *Book) finish(ctx context.Context) error {
	if frame := &b.open.frame; frame.Size() > 0 {
		b.sequence += b.Journal.Span(frame)
		if err := b.append(ctx, frame); err != nil {
			return err
		}
	}
	return b.storeAll(true)
}

func answerAll(answers []func(error), err error) {
	if err != nil {
		err = ErrUnsure
	}
	for _, answer := range answers {
		answer(err)
	}
}

// lease returns [journal.ErrFenced] once another process may have taken the journal over.
func (b *Book) lease() error {
	if b.Leased != nil && !b.Leased() {
		return journal.ErrFenced
	}
	return nil
}

func (b *Book) writeFrames(ctx context.Context, plan Planner, landing chan<- *turn) error {
	alarm := time.NewTimer(0)
	defer alarm.Stop()
	for last := false; !last; {
		select {
		case <-b.wake:
		case <-alarm.C:
		case <-ctx.Done():
			last = true
		}
		t, again, err := b.seal(plan, last)
		if err == nil && t.frame.Size() > 0 {
			err = b.write(ctx, &t.frame)
		}
		// What is journaled is true whoever has the journal now, but acting on it may no longer be our part.
		if answerAll(t.answers, err); err == nil {
			err = b.lease()
		}
		if err != nil {
			return err
		}
		for _, effect := range t.effects {
			effect()
		}
		if t.frame.Size() > 0 || len(t.written) > 0 || len(t.stored) > 0 {
			_ = b.landingRoom.Acquire(context.Background(), t.weight()) // it fails only with its context
			landing <- t
		} else {
			b.recycle(t)
		}
		alarm.Reset(time.Until(again))
	}
	return nil
}

// seal closes the open frame, after adding what the planner starts and what is due to be stored.
func (b *Book) seal(plan Planner, last bool) (t *turn, again time.Time, err error) {
	b.Lock()
	defer b.Unlock()
	now := time.Now()
	b.progress, b.stopped = now, last
	select {
	case <-b.wake: // everything that asked for a turn is in this one
	default:
	}
	again = now.Add(time.Second / 4)
	if !last {
		if next := plan(now); next.Before(again) {
			again = next
		}
	}
	if t = b.open; t.frame.Size() > 0 {
		b.sequence += b.Journal.Span(&t.frame)
		b.unsaved += t.frame.Size()
	}
	for _, c := range t.cuts {
		b.take(c)
	}
	b.storeBehind(timeline.At(now.Add(-Residence)))
	b.open = b.newTurn()
	b.sealed.Broadcast()
	return t, again, b.failure
}

// write keeps trying, because the frame's events are already part of the state.
// Meanwhile new work is refused, and nothing is answered or sent.
func (b *Book) write(ctx context.Context, frame *journal.Frame) error {
	for tries := 0; ; tries++ {
		err := b.append(ctx, frame)
		if err == nil && tries > 0 {
			b.Logger.Info("the journal can be written again")
			b.stall(false)
		}
		if err == nil || errors.Is(err, journal.ErrFenced) || ctx.Err() != nil {
			return err
		}
		b.stall(true)
		b.Logger.Error("the journal cannot be written; new messages are refused until it can", "error", errors.Join(err, b.Repair()))
		sleep.For(ctx, min(100*time.Millisecond<<min(tries, 5), b.Timeout/5))
	}
}

func (b *Book) append(ctx context.Context, frame *journal.Frame) error {
	if err := b.lease(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), b.Timeout)
	defer cancel()
	return b.Journal.Append(ctx, frame)
}

func (b *Book) stall(stalled bool) {
	b.Lock()
	defer b.Unlock()
	b.stalled, b.progress = stalled, time.Now()
	b.sealed.Broadcast()
}
