package gateway

import (
	"context"
	"math"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
)

// keepBudget removes the oldest closed messages whenever the store outgrows its budget.
func (s *shard) keepBudget(ctx context.Context) {
	for {
		rest := time.Second
		size, pinned := s.db.Store.Size()
		budget := s.storage.folder.Budget(size, s.storage.maxSize.Load())
		if size > budget && !pinned {
			began := time.Now()
			enough, err := s.removeOldest(ctx, size, budget)
			if err != nil && ctx.Err() == nil {
				s.api.Log.Error("removing history to keep to the disk budget", "error", err)
			}
			if !enough { // looking through open messages again at once would only cost time
				rest = max(time.Minute, 10*time.Since(began))
			}
		}
		if !sleep.For(ctx, rest) {
			return
		}
	}
}

// removeOldest aims a tenth below the budget, so that it is seldom needed. It reports whether there were enough closed messages.
func (s *shard) removeOldest(ctx context.Context, size, budget int64) (enough bool, err error) {
	stored := 0
	err = s.db.Store.Records(0, math.MaxUint64, func(timeline.ID, []byte) bool { stored++; return ctx.Err() == nil })
	if err != nil {
		return false, err
	}
	excess := 1 + int(float64(stored)*(1-0.9*float64(budget)/float64(size)))
	removed, next, err := s.engine.Retention.Purge(ctx, timeline.At(time.Now()), 0, excess)
	if err == nil {
		err = s.db.Store.Reclaim(ctx)
	}
	size, _ = s.db.Store.Size()
	log := s.api.Log.With("size", config.Size{Bytes: size}, "budget", config.Size{Bytes: budget})
	if removed > 0 {
		log.Warn("the store outgrew its disk budget, so the oldest closed messages were removed early",
			"removed", removed, "up_to", next.Time().UTC())
	}
	if err == nil && removed < excess && size > budget {
		log.Warn("open messages alone outgrow the disk budget; they are kept, and submits are refused at min_free")
	}
	return err == nil && removed >= excess, err
}
