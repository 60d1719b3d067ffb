package db

import (
	"context"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
)

const (
	// grace is how long a write is still waited for once its caller's context has ended. A stop ends that context, yet finishes the write.
	grace = 8 * time.Second
	// Chunk is how many messages a large job should change in one frame, so that it delays nothing else.
	Chunk = 1000
)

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

// Commit is [Prefetch.Update] for a caller who wants the result. done gets
// the error of change or, if there is none, is called once what it recorded is on the disk.
func (p *Prefetch) Commit(change func(*Tx) error, done func(error)) {
	err := p.Update(func(tx *Tx) error {
		err := change(tx)
		if err == nil {
			tx.Answer(done)
		}
		return err
	})
	if err != nil {
		done(err)
	}
}

// Commit is [DB.Update] that returns once what it recorded is on the disk.
func (d *DB) Commit(ctx context.Context, change func(*Tx) error) error {
	return Wait(ctx, func(done func(error)) { d.Prefetch().Commit(change, done) })
}

// CommitEach gives messages to act, a chunk to a frame, and counts those that it acts on.
func (d *DB) CommitEach(ctx context.Context, ids []timeline.ID, act func(*Tx, *Record) bool) (acted int, err error) {
	for some := range slices.Chunk(ids, Chunk) {
		p := d.Prefetch()
		for _, id := range some {
			p.Load(id)
		}
		err := Wait(ctx, func(done func(error)) {
			p.Commit(func(tx *Tx) error {
				for _, id := range some {
					if r := tx.Message(id); r != nil && act(tx, r) {
						acted++
					}
				}
				return nil
			}, done)
		})
		if err != nil {
			return acted, err
		}
	}
	return acted, nil
}
