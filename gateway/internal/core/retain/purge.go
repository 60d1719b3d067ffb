package retain

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

const (
	// purgeBatch is how many messages are removed in one frame.
	purgeBatch = 256
	// maxExamined bounds the records that are read for one batch.
	maxExamined = 16 * purgeBatch
)

// PurgeRegularly works until ctx ends.
func (k *Keeper) PurgeRegularly(ctx context.Context) {
	for last := (time.Time{}); ctx.Err() == nil; {
		retention := k.Settings.Load().Retention
		if now := k.DB.Clock(); now.Sub(last) >= retention.PurgeEvery {
			last = now
			if err := k.purgeExported(ctx, now.Add(-retention.History)); err != nil && ctx.Err() == nil {
				k.DB.Logger.Error("purging old messages", "error", err)
			}
		}
		sleep.For(ctx, min(retention.PurgeEvery, time.Second))
	}
}

// purgeExported spares what the exporter has yet to send, so that an outage of its index loses nothing.
func (k *Keeper) purgeExported(ctx context.Context, cutoff time.Time) error {
	waiting, err := k.DB.Store.ChangesAfter(store.Changes{}, 1)
	if err != nil {
		return err
	}
	// A message is stored at most one residence after it has become final.
	if final := waiting.UpTo.Add(-db.Residence); len(waiting.IDs) > 0 && final.Before(cutoff) {
		cutoff = final
	}
	_, _, err = k.Purge(ctx, timeline.At(cutoff), 0, 0)
	return err
}

// Purge removes, oldest first, messages that became final before cutoff and wait
// for nothing. It starts at an id and, if limit is not zero, stops after
// that many. It returns how many it removed, and the id to go on from.
func (k *Keeper) Purge(ctx context.Context, cutoff timeline.Time, from timeline.ID, limit int) (removed int, next timeline.ID, err error) {
	limit = cmp.Or(limit, math.MaxInt)
	for ctx.Err() == nil && removed < limit {
		var old []timeline.ID
		examined := 0
		err := k.DB.Store.Records(from, timeline.FirstID(cutoff), func(id timeline.ID, log []byte) bool {
			if m := (timeline.Message{ID: id}); m.Fold(log) == nil && m.Dues() == (timeline.Dues{}) && m.FinalAt < cutoff {
				old = append(old, id)
			}
			from = id + 1
			examined++
			return len(old) < min(purgeBatch, limit-removed) && examined < maxExamined
		})
		if err != nil || examined == 0 {
			return removed, from, err
		}
		n, err := k.remove(ctx, old)
		removed += n
		if err != nil {
			return removed, from, err
		}
	}
	return removed, from, ctx.Err()
}

// remove waits for the store, so that a purge never outruns it.
func (k *Keeper) remove(ctx context.Context, ids []timeline.ID) (removed int, err error) {
	p := k.DB.Prefetch()
	for _, id := range ids {
		if r := p.Message(id); r != nil {
			db.WatchOf(p, r)
		}
	}
	err = p.WaitStored(ctx, func(tx *db.Tx) {
		for _, id := range ids {
			if r := tx.Message(id); r != nil && tx.Purge(r) {
				removed++
			}
		}
		k.purged.Add(uint64(removed))
	})
	return removed, err
}
