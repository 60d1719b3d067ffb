package receipt

import (
	"context"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

const (
	// putAfter is the least that a part stays open before it goes into the correlation bucket.
	putAfter       = time.Second
	putTimeout     = 5 * time.Second
	maxPendingRows = 400_000
	maxRowsInPut   = 512
)

// A pendingRow is a part whose response came at a given time.
type pendingRow struct {
	at            timeline.Time
	record        *db.Record // perhaps an outdated copy, which at worst puts a part needlessly
	attempt, part int
	carrier, key  string
}

func (m *Matcher) putInBucketLater(row pendingRow) {
	if m.young.Len()+m.resident.Len() < maxPendingRows {
		m.young.PushBack(row)
	} else {
		m.Stats.TableErrors++
	}
}

// FillBucket puts parts that stay open into the correlation bucket until ctx ends, outside any transaction.
func (m *Matcher) FillBucket(ctx context.Context) {
	var rows []correlate.Row
	for ctx.Err() == nil {
		rows = m.putDueRows(ctx, rows[:0])
		if len(rows) == 0 {
			sleep.For(ctx, putAfter/20)
		}
	}
}

// putDueRows adds some of the rows that are due to rows, puts them, and returns them.
func (m *Matcher) putDueRows(ctx context.Context, rows []correlate.Row) []correlate.Row {
	m.DB.Do(func(tx *db.Tx) { rows = m.dueRows(tx, rows) })
	if len(rows) == 0 {
		return rows
	}
	ctx, cancel := context.WithTimeout(ctx, putTimeout)
	defer cancel()
	err := m.Table.Put(ctx, rows)
	m.DB.Do(func(*db.Tx) {
		if err != nil {
			m.Stats.TableErrors++
		} else {
			m.Stats.BucketPuts += uint64(len(rows))
		}
	})
	return rows
}

// mayWait reports whether no lookup needs a row yet. The other nodes of a cluster do after putAfter. A single gateway
// does only once the message leaves memory, and by then most receipts have come, which saves a fifth of all its work.
func (m *Matcher) mayWait(p pendingRow, now timeline.Time) bool {
	staysInMemory := p.record.AheadOfStore() && p.at > now.Add(-db.Residence)
	return m.Peers == nil && staysInMemory && p.record.MayAwait(p.attempt, p.part)
}

func (m *Matcher) dueRows(tx *db.Tx, rows []correlate.Row) []correlate.Row {
	now := tx.Now()
	for m.resident.Len() > 0 && len(rows) < maxRowsInPut && !m.mayWait(m.resident.Front(), now) {
		rows = appendIfOpen(tx, rows, m.resident.PopFront())
	}
	for m.young.Len() > 0 && len(rows) < maxRowsInPut && m.young.Front().at <= now.Add(-putAfter) {
		p := m.young.PopFront()
		if m.mayWait(p, now) {
			m.resident.PushBack(p)
		} else {
			rows = appendIfOpen(tx, rows, p)
		}
	}
	return rows
}

func appendIfOpen(tx *db.Tx, rows []correlate.Row, p pendingRow) []correlate.Row {
	if !p.record.MayAwait(p.attempt, p.part) {
		return rows
	}
	ids := tx.InMemoryWithCarrierKey(nil, p.key)
	if !slices.Contains(ids, p.record.ID) {
		ids = append(ids, p.record.ID)
	}
	return append(rows, correlate.Row{Carrier: p.carrier, Key: p.key, Messages: ids})
}
