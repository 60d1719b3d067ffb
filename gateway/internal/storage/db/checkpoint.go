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

func (b *Book) checkpointRegularly(ctx context.Context) {
	for tick := time.Tick(time.Second / 4); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		if err := b.checkpointIfDue(ctx); err != nil && ctx.Err() == nil {
			b.Logger.Warn("the journal could not be trimmed", "error", err)
		}
	}
}

// checkpointIfDue takes the lock itself, as does checkpoint.
func (b *Book) checkpointIfDue(ctx context.Context) error {
	b.Lock()
	due := b.landed != b.saved && (b.unsaved >= checkpointBytes || time.Since(b.savedAt) >= checkpointEvery)
	b.Unlock()
	if !due {
		return nil
	}
	return b.checkpoint(ctx)
}

// checkpoint trims the journal, but only behind what the store has flushed.
func (b *Book) checkpoint(ctx context.Context) error {
	b.Lock()
	landed := b.landed
	b.saved, b.savedAt, b.unsaved = landed, time.Now(), 0
	b.Unlock()
	if err := b.Store.Flush(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, b.Timeout)
	defer cancel()
	return b.Journal.Trim(ctx, landed)
}
