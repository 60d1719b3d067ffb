package receipt

import (
	"context"
	"sync"
	"time"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

const (
	// maxBatch bounds the receipts that are decided on in one transaction.
	maxBatch = 256
	// tableTimeout bounds a read of the bucket. The store has whatever the bucket would have said.
	tableTimeout = 250 * time.Millisecond
)

// A batch is arrivals, and what has been read for them.
type batch struct {
	arrivals []*arrival
	prefetch *db.Prefetch
	tableErr error
}

func (m *Matcher) enqueue(a *arrival) {
	a.ids = a.carrier.ids
	m.arrivals = append(m.arrivals, a)
	select {
	case m.arrived <- struct{}{}:
	default:
	}
}

// Resolve looks receipts up until ctx ends, outside any transaction. It reads one batch while the one before is decided on.
func (m *Matcher) Resolve(ctx context.Context) {
	var deciding sync.WaitGroup
	defer deciding.Wait()
	for ctx.Err() == nil {
		if b := m.readBatch(ctx); b != nil {
			deciding.Wait()
			deciding.Go(func() { m.decideBatch(b) })
			continue
		}
		select {
		case <-m.arrived:
		case <-ctx.Done():
		}
	}
}

// readBatch returns nil if no receipt waits.
func (m *Matcher) readBatch(ctx context.Context) *batch {
	b := new(batch)
	var rows []*correlate.Row
	var horizon timeline.Time
	m.DB.Do(func(tx *db.Tx) {
		b.arrivals, rows = firstArrivals(m.arrivals[m.reading:])
		m.reading += len(b.arrivals)
		horizon = m.horizon(tx.Now())
	})
	if len(b.arrivals) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, tableTimeout)
	defer cancel()
	b.tableErr = m.Table.Get(ctx, rows)
	b.prefetch = m.DB.Prefetch()
	for _, a := range b.arrivals {
		if a.parked != 0 {
			b.prefetch.Load(a.parked)
		}
		if !a.inMemory {
			l := lookup{from: b.prefetch, ids: &a.ids, receipt: &a.Receipt, horizon: horizon}
			l.search(a, m.DB.Number)
		}
	}
	return b
}

// firstArrivals returns as many as one read of the bucket can serve, and their rows.
func firstArrivals(arrivals []*arrival) (first []*arrival, rows []*correlate.Row) {
	for n, a := range arrivals {
		if n == maxBatch || len(rows)+len(a.rows) > correlate.MaxGet {
			return arrivals[:n], rows
		}
		for i := range a.rows {
			rows = append(rows, &a.rows[i])
		}
	}
	return arrivals, rows
}

func (m *Matcher) decideBatch(b *batch) {
	b.prefetch.Do(func(tx *db.Tx) {
		if b.tableErr != nil {
			m.Stats.TableErrors++
		}
		for _, a := range b.arrivals {
			l := m.newLookup(tx, &a.carrier.ids, &a.Receipt)
			l.search(a, m.DB.Number)
			m.distrust(a, l)
			if a.parked == 0 {
				m.decide(tx, a, l)
			} else {
				m.decideParked(tx, a, l)
			}
		}
		n := len(b.arrivals)
		clear(m.arrivals[:n])
		m.arrivals = m.arrivals[n:]
		m.reading -= n
	})
}

// distrust turns a match that is not certain into a miss, where it is better to wait or to leave it.
func (m *Matcher) distrust(a *arrival, l *lookup) {
	switch {
	case l.miss != "" || l.found.Certain:
	case l.found.Doubtful && a.Receipt.Ack == 0 && m.mayHaveOvertaken(a):
		l.miss = overtaking
	case l.record().TimelineFull() && (!a.Receipt.State.Final() || !l.found.Message.Awaits(l.found.Attempt, l.found.Part)):
		l.miss = overfull
	}
}
