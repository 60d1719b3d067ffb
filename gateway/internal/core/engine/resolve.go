package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/smsgw/smsgw/correlate"
)

const (
	// maxResolved bounds the receipts that are settled under one hold of the lock.
	maxResolved = 256
	// tableTimeout bounds a read of the table. The store has whatever the table would have said.
	tableTimeout = 250 * time.Millisecond
)

// resolve looks receipts up a batch at a time and without the lock, so that neither a
// carrier's bind nor the journal waits for it. Meanwhile the batch before is settled.
func (e *Engine) resolve(ctx context.Context) {
	var settling sync.WaitGroup
	defer settling.Wait()
	for ctx.Err() == nil {
		e.book.Lock()
		batch, rows := nextBatch(e.arrivals[e.resolving:])
		e.resolving += len(batch)
		e.book.Unlock()
		if len(batch) == 0 {
			select {
			case <-e.arrived:
			case <-ctx.Done():
			}
			continue
		}
		read, cancel := context.WithTimeout(ctx, tableTimeout)
		err := e.table.Get(read, rows)
		cancel()
		for _, a := range batch {
			e.readAhead(a)
		}
		settling.Wait()
		settling.Go(func() { e.settleAll(batch, err) })
	}
}

// nextBatch returns the first arrivals, as many as one read of the table can serve, and their rows.
func nextBatch(arrivals []*arrival) (batch []*arrival, rows []*correlate.Row) {
	for n, a := range arrivals {
		if n == maxResolved || len(rows)+len(a.rows) > correlate.MaxGet {
			return arrivals[:n], rows
		}
		for i := range a.rows {
			rows = append(rows, &a.rows[i])
		}
	}
	return arrivals, rows
}

// readAhead asks the store about a receipt that the table does not know. Without the lock it
// can miss a message that is just being stored, so [lookup.askStore] asks again if need be.
func (e *Engine) readAhead(a *arrival) {
	if slices.ContainsFunc(a.rows, func(row correlate.Row) bool { return row.Messages != nil }) {
		return
	}
	for _, row := range a.rows {
		ids, _ := e.book.Store.Lookup().WithCarrierKey(row.Key, maxReuse) // askStore reports an error
		for _, id := range ids {
			a.stored = append(a.stored, lead{row.Key, id, FromStore})
		}
	}
}

func (e *Engine) settleAll(batch []*arrival, tableErr error) {
	e.book.Lock()
	defer e.book.Unlock()
	if tableErr != nil {
		e.stats.TableErrors++
	}
	for _, a := range batch {
		e.settle(a)
	}
	clear(e.arrivals[:len(batch)])
	e.arrivals, e.resolving = e.arrivals[len(batch):], e.resolving-len(batch)
}
