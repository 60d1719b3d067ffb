// Package migrate brings a store from one format to the next.
//
// A migration visits every record once, in order of id, and commits its changes in batches. Each
// batch also says where the next begins. So a process that is killed goes on from the last
// batch that reached the disk, no record is converted twice, and memory does not grow with the store.
// A damaged record is reported and passed over, as by any other reader. A repair derives its keys anew.
//
// Nothing else may write to the store from the first batch to the last, across restarts too. Package
// db sees to that: it migrates at one frame of the journal, which is the first that a restart replays.
package migrate

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

const (
	// A batch ends after so many records, or so many bytes of them.
	batchRecords = 2000
	batchBytes   = 1 << 20
	// saveEvery bounds the work that a kill undoes, and is how often progress is logged.
	saveEvery = 10 * time.Second
)

// Migration leads to a format from the one before it.
type Migration struct {
	To      int
	Purpose string // for the log
	// Convert adds to the batch what must change for one record. It is nil if nothing stored changes.
	// Every copy of a store runs it by itself, so it must depend on the record
	// alone: no clock and no settings. The message is valid only during the call.
	Convert func(m *timeline.Message, batch *store.Batch) error
}

// Run applies those of the migrations that the store lacks, up to a format, and flushes it.
// After an error or a kill, the next call goes on where this one ended.
func Run(ctx context.Context, s *store.Store, migrations []Migration, to int, log *slog.Logger) error {
	state, err := s.FormatState()
	if err != nil {
		return err
	}
	for _, m := range migrations {
		if m.To != state.Format+1 || m.To > to {
			continue
		}
		if err := m.run(ctx, s, state, log); err != nil {
			return fmt.Errorf("migrating the store to format %d: %w", m.To, err)
		}
		state = store.FormatState{Format: m.To}
	}
	if state.Format < to {
		return fmt.Errorf("the data has moved on to format %d, and this smsgw reads up to %d; run the later version that wrote it", to, state.Format)
	}
	return nil
}

func (m Migration) run(ctx context.Context, s *store.Store, state store.FormatState, log *slog.Logger) error {
	if err := s.RequireFormat(m.To); err != nil {
		return err
	}
	mark, err := s.Mark()
	if err != nil {
		return err
	}
	if mark.LastID != 0 { // a new store is no news
		log.Info("migrating the store", "format", m.To, "purpose", m.Purpose)
	}
	batch := &store.Batch{Mark: mark}
	for saved := time.Now(); state.Format < m.To; {
		if err := ctx.Err(); err != nil {
			return errors.Join(err, s.Flush())
		}
		if state, err = m.convertSome(s, state, batch); err != nil {
			return err
		}
		batch.SetFormatState(state)
		if err := s.Commit(batch); err != nil {
			return err
		}
		if state.Resume != 0 && time.Since(saved) >= saveEvery {
			if err := s.Flush(); err != nil {
				return err
			}
			saved = time.Now()
			log.Info("still migrating the store", "format", m.To, "done_up_to", state.Resume.Time().UTC())
		}
	}
	return s.Flush()
}

// convertSome fills one batch, and returns the state that follows it.
func (m Migration) convertSome(s *store.Store, from store.FormatState, batch *store.Batch) (store.FormatState, error) {
	next := store.FormatState{Format: m.To}
	if m.Convert == nil {
		return next, nil
	}
	var records, bytes int
	var message timeline.Message
	var failure error
	err := s.EveryRecord(from.Resume, math.MaxUint64, func(id timeline.ID, log []byte) bool {
		if records == batchRecords || bytes >= batchBytes {
			next = store.FormatState{Format: from.Format, Resume: id}
			return false
		}
		records++
		bytes += len(log)
		message = timeline.Message{ID: id}
		if err := message.Fold(log); err != nil {
			_ = s.Unreadable(id, err) // which reports it
		} else if err := m.Convert(&message, batch); err != nil {
			failure = fmt.Errorf("record %v: %w", id, err)
		}
		return failure == nil
	})
	return next, errors.Join(err, failure)
}
