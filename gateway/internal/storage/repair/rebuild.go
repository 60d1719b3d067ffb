package repair

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/broker"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/journal"
	"github.com/smsgw/smsgw/gateway/internal/storage/sharedlog"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
	"github.com/smsgw/smsgw/gateway/internal/storage/streamfile"
)

// headroom is for what the store still has in memory. On a full disk Pebble would retry for ever.
const headroom = 64 << 20

// rebuild writes a store that lacks nothing of the journal, so the gateway begins a new journal for it.
func (r *repair) rebuild(ctx context.Context, stage string, log *slog.Logger) (err error) {
	s, err := store.Open(stage, store.Options{Log: log, DiskFull: r.folder.Release})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	pace := func() error {
		if r.folder.Free() < headroom {
			return fmt.Errorf("the disk of %s has no room for a second copy of the store; make room, or copy the folder to a larger disk", r.folder.Path)
		}
		return ctx.Err()
	}
	salvaged, err := s.Salvage(r.path(), pace)
	if err != nil {
		return err
	}
	frames := newReplay(r.path(journal.Folder), s, salvaged)
	if err := storeAll(ctx, db.Options{Journal: frames, Store: s, Logger: log}); err != nil {
		return err
	}
	losses := frames.losses()
	if err := r.balance(s, losses); err != nil {
		return err
	}
	if err := r.copyOtherStreams(filepath.Join(stage, journal.Folder), losses); err != nil {
		return err
	}
	return r.report(losses)
}

// storeAll folds a journal into a store by the gateway's own code, which also counts the usage.
func storeAll(ctx context.Context, o db.Options) error {
	d, err := db.Open(ctx, o)
	if err != nil {
		return err
	}
	stopped, stop := context.WithCancel(ctx)
	stop()
	return d.Run(stopped, func(*db.Tick) {})
}

// balance counts the messages that are gone as removed, so that the ledger shows any later loss.
func (r *repair) balance(s *store.Store, losses *losses) error {
	mark, err := s.Mark()
	if err != nil {
		return err
	}
	for state := timeline.State(1); state < timeline.Closed; state++ {
		r.outcome.Messages += s.Counts()[store.Counter{State: state}]
	}
	missing := mark.Totals.Accepted - mark.Totals.Removed - r.outcome.Messages
	if unnamed := missing - int64(len(losses.lost)); unnamed > 0 {
		losses.note("the ledger has %d more messages that are gone, and nothing is left of their ids", unnamed)
	}
	mark.Totals.Removed += max(missing, 0)
	mark.Totals.Accepted += max(-missing, 0)
	// Ids advance with the clock, so none that a lost frame gave is given again.
	mark.LastID = max(mark.LastID, timeline.FirstID(timeline.At(time.Now()))|timeline.ID(mark.LastID.Journal()))
	batch := &store.Batch{Mark: mark}
	if err := balanceMoney(s, batch); err != nil {
		return err
	}
	return errors.Join(s.Commit(batch), s.Flush())
}

// balanceMoney does the same for what those messages were charged. That stays charged, so no balance changes.
func balanceMoney(s *store.Store, batch *store.Batch) error {
	counts := s.Counts()
	missing := make(map[string]int64)
	for counter, spent := range counts {
		if counter == store.Spent.Of(counter.Account) {
			missing[counter.Account] = spent - counts[store.SpentOnRemoved.Of(counter.Account)]
		}
	}
	if len(missing) == 0 {
		return nil
	}
	err := s.Records(0, math.MaxUint64, func(id timeline.ID, log []byte) bool {
		if m := (timeline.Message{ID: id}); m.Fold(log) == nil {
			missing[m.Account] -= m.Charge
		}
		return true
	})
	for account, amount := range missing {
		batch.Count(store.SpentOnRemoved.Of(account), amount)
	}
	return err
}

// copyOtherStreams saves the streams that the store does not replace.
func (r *repair) copyOtherStreams(to string, losses *losses) error {
	from := r.path(journal.Folder)
	streams, err := streamfile.Streams(from)
	if err != nil {
		return err
	}
	for _, stream := range streams {
		if stream.Name() == journal.Single().Stream || stream.Name() == broker.CorrelationStream {
			continue
		}
		lost, err := stream.CopySound(from, to)
		if err != nil {
			return err
		}
		// A change is acknowledged only once the journal has it too, so the log is not needed. A part of it could undo a later change.
		if len(lost) > 0 && stream.Name() == sharedlog.SingleStream {
			lost = nil
			if err := os.RemoveAll(streamfile.Find(to, stream.Name()).Dir); err != nil {
				return err
			}
		}
		for _, what := range lost {
			losses.note("the stream %s: %s", stream.Name(), what)
		}
	}
	return nil
}
