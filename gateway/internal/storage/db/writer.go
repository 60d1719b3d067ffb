package db

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
	"github.com/smsgw/smsgw/gateway/internal/storage/journal"
)

// So many batches, with so many records in all, may wait for the store. Past that, the journal waits too.
const (
	maxUncommitted        = 64
	maxUncommittedRecords = 16_000
)

// maxSleep is the longest that the writer goes without a tick.
const maxSleep = time.Second / 4

// A Tick is the last transaction of a frame, in which work that is due is started.
type Tick struct {
	*Tx
	again time.Time
}

// WakeAt asks for another tick by that time.
func (t *Tick) WakeAt(at time.Time) {
	if at.Before(t.again) {
		t.again = at
	}
}

// Run writes frames until ctx ends, and then stores everything. It calls onTick before each frame
// is sealed. After an error the state on disk is sound, and this DB is not.
func (d *DB) Run(ctx context.Context, onTick func(*Tick)) error {
	uncommitted := make(chan *batch, maxUncommitted)
	var helpers sync.WaitGroup
	checkpoints, stopCheckpoints := context.WithCancel(ctx)
	helpers.Go(func() { d.commitAll(uncommitted) })
	helpers.Go(func() { d.checkpointRegularly(checkpoints) })

	err := d.writeFrames(ctx, onTick, uncommitted)
	close(uncommitted)
	stopCheckpoints()
	helpers.Wait()

	d.mu.Lock()
	d.stopped, d.ended = true, true
	d.fail(err)
	d.sealed.Broadcast()
	answers := d.open.answers
	if d.failure == nil {
		d.fail(d.finish(ctx))
	}
	err = d.failure
	d.mu.Unlock()
	answerAll(answers, err)
	d.prefetches.close()
	if err != nil {
		return err
	}
	return d.checkpoint(context.WithoutCancel(ctx))
}

// Step writes one frame and commits it to the store, for a caller that keeps the time itself in place of [DB.Run].
func (d *DB) Step(ctx context.Context, onTick func(*Tick)) error {
	d.Do(func(*Tx) { d.storedAt = 0 })
	b, err := d.writeFrame(ctx, onTick, false)
	if err != nil {
		return err
	}
	return d.commitToStore(b)
}

// finish journals what came after the last frame, so that the store has nothing that a follower lacks, and stores everything.
func (d *DB) finish(ctx context.Context) error {
	if frame := &d.open.frame; frame.Size() > 0 {
		d.sequence += d.Journal.Span(frame)
	}
	if err := d.writeOnce(ctx, d.open); err != nil {
		return err
	}
	if err := d.storeAll(); err != nil {
		return err
	}
	d.storeBehind(timeline.At(d.Clock()))
	d.open.changes.Mark.Complete = true
	return d.commitOpen()
}

// commitAll commits batches in order, so that the journal's writer never waits for Pebble.
func (d *DB) commitAll(uncommitted <-chan *batch) {
	var err error
	for b := range uncommitted {
		weight := b.weight()
		if err == nil {
			err = d.commitToStore(b)
		}
		d.commitRoom.Release(weight)
	}
}

func (d *DB) writeFrames(ctx context.Context, onTick func(*Tick), uncommitted chan<- *batch) error {
	for last := false; !last; {
		select {
		case <-d.wake:
		case <-d.alarm.C:
		case <-ctx.Done():
			last = true
		}
		b, err := d.writeFrame(ctx, onTick, last)
		if err != nil {
			return err
		}
		if !b.hasChanges {
			d.recycle(b)
		} else {
			_ = d.commitRoom.Acquire(context.Background(), b.weight()) // it fails only with its context
			uncommitted <- b
		}
	}
	return nil
}

// writeFrame seals the open frame, writes it, and runs what waited for that.
func (d *DB) writeFrame(ctx context.Context, onTick func(*Tick), last bool) (b *batch, err error) {
	b, err = d.seal(onTick, last)
	if err == nil {
		err = d.write(ctx, b)
	}
	answerAll(b.answers, err)
	if err == nil {
		// What is journaled is true whoever has the journal now, but acting on it may no longer be our part.
		err = d.checkLease()
	}
	if err != nil {
		return nil, err
	}
	for _, effect := range b.effects {
		effect()
	}
	return b, nil
}

func answerAll(answers []func(error), err error) {
	if err != nil {
		err = ErrUnsure
	}
	for _, answer := range answers {
		answer(err)
	}
}

// checkLease returns [journal.ErrFenced] once another process may have taken the journal over.
func (d *DB) checkLease() error {
	if d.Leased != nil && !d.Leased() {
		return journal.ErrFenced
	}
	return nil
}

// seal closes the open frame, after adding what the tick starts and what is due to be stored.
func (d *DB) seal(onTick func(*Tick), last bool) (b *batch, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !last {
		d.readAhead()
	}
	select {
	case <-d.wake: // everything that asked for a tick is in this one
	default:
	}
	tx := d.begin(nil)
	tx.sealing = true
	d.progress = tx.clock
	d.stopped = last
	tick := &Tick{Tx: tx, again: tx.clock.Add(maxSleep)}
	if !last {
		onTick(tick)
	}
	if tx.Full() { // work may be left
		d.Wake()
	}
	b = d.open
	if b.frame.Size() > 0 {
		d.sequence += d.Journal.Span(&b.frame)
		d.unflushedBytes += b.frame.Size()
		d.unstored = true
	}
	for _, s := range b.snapshots {
		d.take(s)
	}
	next := d.newBatch()
	if last || d.storeIsDue(tx.now) {
		d.storeBehind(tx.now)
	} else {
		b.changes, next.changes = next.changes, b.changes // the counts so far go on with the next frame
	}
	d.open = next
	d.gathering.sealed(tx.clock)
	d.setAlarm(tick.again, tx.clock)
	d.sealed.Broadcast()
	return b, d.failure
}

// write keeps trying, because the frame's events are already part of the state.
// Meanwhile new work is refused, and nothing is answered or sent.
func (d *DB) write(ctx context.Context, b *batch) error {
	for tries := 0; ; tries++ {
		err := d.writeOnce(ctx, b)
		if err == nil && tries > 0 {
			d.Logger.Info("the journal can be written again")
			d.setStalled(false)
		}
		if err == nil || errors.Is(err, journal.ErrFenced) || ctx.Err() != nil {
			return err
		}
		d.setStalled(true)
		d.Logger.Error("the journal cannot be written; new messages are refused until it can", "error", errors.Join(err, d.Repair()))
		sleep.For(ctx, sleep.Backoff(100*time.Millisecond, tries, d.Timeout/5))
	}
}

// writeOnce makes the writes that a frame waits for, and then its own.
func (d *DB) writeOnce(ctx context.Context, b *batch) error {
	for ; len(b.before) > 0; b.before = b.before[1:] {
		if err := d.underLease(ctx, b.before[0]); err != nil {
			return fmt.Errorf("%w: %w", journal.ErrUnwritten, err)
		}
	}
	if b.frame.Size() == 0 {
		return nil
	}
	return d.append(ctx, &b.frame)
}

func (d *DB) append(ctx context.Context, frame *journal.Frame) error {
	return d.underLease(ctx, func(ctx context.Context) error { return d.Journal.Append(ctx, frame) })
}

// underLease gives a write its time, even if ctx has ended.
func (d *DB) underLease(ctx context.Context, write func(context.Context) error) error {
	if err := d.checkLease(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), d.Timeout)
	defer cancel()
	return write(ctx)
}

func (d *DB) setStalled(stalled bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.stalled = stalled
	d.progress = d.Clock()
	d.sealed.Broadcast()
}
