package engine

import (
	"context"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

const (
	// fileAfter is how long a part stays open before it goes into the correlation table.
	fileAfter  = time.Second
	maxUnfiled = 400_000
)

// unfiled is a part whose response came at a given time.
type unfiled struct {
	at            timeline.Time
	record        *db.Record // perhaps an outdated copy, which at worst files a part needlessly
	attempt, part int
	carrier, key  string
}

func (e *Engine) fileLater(u unfiled) {
	if e.unfiled.Len() < maxUnfiled {
		e.unfiled.PushBack(u)
	} else {
		e.stats.TableErrors++
	}
}

// fileParts puts parts that stay open into the correlation table.
func (e *Engine) fileParts(ctx context.Context) {
	tick := time.NewTicker(fileAfter / 20)
	defer tick.Stop()
	var rows []correlate.Row
	for ctx.Err() == nil {
		if rows = e.dueRows(rows[:0]); len(rows) == 0 {
			select {
			case <-tick.C:
			case <-ctx.Done():
			}
			continue
		}
		put, cancel := context.WithTimeout(ctx, 5*time.Second)
		err := e.table.Put(put, rows)
		cancel()
		e.book.Lock()
		if err != nil {
			e.stats.TableErrors++
		} else {
			e.stats.Filed += uint64(len(rows))
		}
		e.book.Unlock()
	}
}

func (e *Engine) dueRows(rows []correlate.Row) []correlate.Row {
	e.book.Lock()
	defer e.book.Unlock()
	cutoff := timeline.At(time.Now().Add(-fileAfter))
	for e.unfiled.Len() > 0 && e.unfiled.Front().at <= cutoff && len(rows) < 512 {
		if u := e.unfiled.PopFront(); u.record.MayAwait(u.attempt, u.part) {
			ids := e.book.InMemory(nil, u.key)
			if !slices.Contains(ids, u.record.ID) {
				ids = append(ids, u.record.ID)
			}
			rows = append(rows, correlate.Row{Carrier: u.carrier, Key: u.key, Messages: ids})
		}
	}
	return rows
}
