package db

import (
	"context"
	"time"
)

// The store is flushed and the journal trimmed after this long, or this many bytes.
const (
	checkpointEvery = 30 * time.Second
	checkpointBytes = 48 << 20
)

func (d *DB) checkpointRegularly(ctx context.Context) {
	for tick := time.Tick(time.Second / 4); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		if err := d.checkpointIfDue(ctx); err != nil && ctx.Err() == nil {
			d.Logger.Warn("the journal could not be trimmed", "error", err)
		}
	}
}

// checkpointIfDue takes the lock itself, as does checkpoint.
func (d *DB) checkpointIfDue(ctx context.Context) error {
	d.mu.Lock()
	due := d.committed != d.flushed && (d.unflushedBytes >= checkpointBytes || d.Clock().Sub(d.flushedAt) >= checkpointEvery)
	d.mu.Unlock()
	if !due {
		return nil
	}
	return d.checkpoint(ctx)
}

// checkpoint trims the journal, but only behind what the store has flushed.
func (d *DB) checkpoint(ctx context.Context) error {
	d.mu.Lock()
	committed := d.committed
	d.flushed = committed
	d.flushedAt = d.Clock()
	d.unflushedBytes = 0
	d.mu.Unlock()
	if err := d.Store.Flush(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, d.Timeout)
	defer cancel()
	return d.Journal.Trim(ctx, committed)
}
