package engine

import (
	"context"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// purgeBatch is how many messages are removed in one frame.
const purgeBatch = 256

func (e *Engine) purgeRegularly(ctx context.Context) {
	for last := (time.Time{}); ; {
		e.book.Lock()
		retention := e.config.Retention
		e.book.Unlock()
		if time.Since(last) >= retention.PurgeEvery.Duration {
			last = time.Now()
			if err := e.purgeExported(ctx, last.Add(-retention.History.Duration)); err != nil && ctx.Err() == nil {
				e.log.Error("purging old messages", "error", err)
			}
		}
		if !sleep.For(ctx, min(retention.PurgeEvery.Duration, time.Second)) {
			return
		}
	}
}

// purgeExported spares what the exporter has yet to send, so that an outage of its index loses nothing.
func (e *Engine) purgeExported(ctx context.Context, cutoff time.Time) error {
	waiting, err := e.book.Store.ChangesAfter(store.Changes{}, 1)
	if err != nil {
		return err
	}
	// A message is stored at most one residence after it has become final.
	if final := waiting.UpTo.Add(-db.Residence); len(waiting.IDs) > 0 && final.Before(cutoff) {
		cutoff = final
	}
	_, _, err = e.Purge(ctx, timeline.At(cutoff), 0, 0)
	return err
}

// Purge removes, oldest first, messages that became final before cutoff and wait
// for nothing. It starts at an id and, if limit is not zero, stops after
// that many. It returns how many it removed, and the id to go on from.
func (e *Engine) Purge(ctx context.Context, cutoff timeline.Time, from timeline.ID, limit int) (removed int, next timeline.ID, err error) {
	for ctx.Err() == nil && (limit == 0 || removed < limit) {
		var old []timeline.ID
		examined := 0
		err := e.book.Store.Records(from, timeline.FirstID(cutoff), func(id timeline.ID, log []byte) bool {
			if m := (timeline.Message{ID: id}); m.Fold(log) == nil && m.Dues() == (timeline.Dues{}) && m.FinalAt < cutoff {
				old = append(old, id)
			}
			from, examined = id+1, examined+1
			return len(old) < purgeBatch && (limit == 0 || removed+len(old) < limit) && examined < 16*purgeBatch
		})
		if err != nil || examined == 0 {
			return removed, from, err
		}
		removed += e.forget(ctx, old)
	}
	return removed, from, ctx.Err()
}

// forget waits for the store, so that a purge never outruns it.
func (e *Engine) forget(ctx context.Context, ids []timeline.ID) (removed int) {
	_ = e.book.Settle(ctx, func() { // it fails only when ctx ends, which Purge sees for itself
		for _, id := range ids {
			if r := e.book.Get(id); r != nil && e.book.Forget(r) {
				removed++
			}
		}
		e.stats.Purged += uint64(removed)
	})
	return removed
}
