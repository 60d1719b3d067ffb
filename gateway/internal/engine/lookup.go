package engine

import (
	"context"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/book"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/index/local"
)

const (
	// fileAfter is how long a part stays open before it goes into the correlation table.
	fileAfter  = time.Second
	maxUnfiled = 200_000
	// tableTimeout bounds a read of the table. The store has whatever the table would have said.
	tableTimeout = 250 * time.Millisecond
	// maxReuse bounds the stored messages that are considered for one carrier id, newest first.
	maxReuse = 1024
)

// Source is where a receipt's message was found.
type Source byte

// The sources, in the order that they are asked.
const (
	FromMemory Source = iota
	FromBucket
	FromStore
	sources
)

func (s Source) String() string { return [...]string{"memory", "bucket", "store"}[s] }

// A lookup finds one receipt's part. It asks memory, then the table, then the
// store, and stops as soon as the match is certain.
type lookup struct {
	*Engine
	carrier *carrier
	receipt *correlate.Receipt
	now     timeline.Time

	leads  []lead
	loaded []*book.Record // so that no message is loaded twice while the lock is held
	found  correlate.Match
	miss   correlate.Miss
}

// A lead is a message that the table or the store has under a key.
type lead struct {
	key    string
	id     timeline.ID
	source Source
}

func (l *lookup) match() { l.found, l.miss = l.carrier.matcher.Match(l.receipt, l.find) }

func (l *lookup) find(key string) (messages []*timeline.Message) {
	horizon := l.now.Add(-l.config.Retention.FinalState.Duration)
	offer := func(id timeline.ID) {
		i := slices.IndexFunc(l.loaded, func(r *book.Record) bool { return r.ID == id })
		if i < 0 {
			r := l.book.Get(id)
			if r == nil {
				return
			}
			i, l.loaded = len(l.loaded), append(l.loaded, r)
		}
		if r := l.loaded[i]; !r.State.Final() || r.FinalAt > horizon {
			messages = append(messages, &r.Message)
		}
	}
	for _, id := range l.book.InMemory(key) {
		offer(id)
	}
	for _, lead := range l.leads {
		if lead.key == key {
			offer(lead.id)
		}
	}
	return messages
}

func (l *lookup) record() *book.Record {
	return l.loaded[slices.IndexFunc(l.loaded, func(r *book.Record) bool { return r.ID == l.found.Message.ID })]
}

// source returns the first place that had the match.
func (l *lookup) source() Source {
	m := l.found.Message
	if !slices.Contains(l.book.InMemory(timeline.CarrierKey(m.Attempts[l.found.Attempt].Parts[l.found.Part].CarrierID)), m.ID) {
		if i := slices.IndexFunc(l.leads, func(lead lead) bool { return lead.id == m.ID }); i >= 0 {
			return l.leads[i].source
		}
	}
	return FromMemory
}

// askTable releases the lock for each read, so what was loaded before is loaded again.
func (l *lookup) askTable() {
	ctx, cancel := context.WithTimeout(context.Background(), tableTimeout)
	defer cancel()
	name := l.carrier.Name
	for _, key := range l.carrier.matcher.Keys(l.receipt) {
		l.book.Unlock()
		ids, err := l.table.Get(ctx, name, key)
		l.book.Lock()
		for _, id := range ids {
			l.leads = append(l.leads, lead{key, id, FromBucket})
		}
		l.loaded = l.loaded[:0]
		if l.match(); l.found.Certain {
			return
		}
		if err != nil {
			l.stats.TableErrors++
			return
		}
	}
}

// askStore has the last word, for a receipt that came at that time.
func (l *lookup) askStore(came time.Time) {
	for _, key := range l.carrier.matcher.Keys(l.receipt) {
		count := 0
		for id, err := range local.Stored(l.book.Store.Reader(), &index.Query{CarrierID: key}) {
			if err != nil {
				l.log.Error("looking up a receipt in the store", "error", err)
			}
			if count++; err != nil || count > maxReuse {
				break
			}
			l.leads = append(l.leads, lead{key, id, FromStore})
		}
	}
	switch l.match(); {
	case l.miss != "":
	case l.found.Doubtful && l.receipt.Ack == 0 && l.carrier.awaitsAnswer(l.receipt, came):
		l.miss = overtaking
	case l.record().Size() > maxLog && (!l.receipt.State.Final() || !l.found.Message.Awaits(l.found.Attempt, l.found.Part)):
		l.miss = overfull
	}
}

// unfiled is a part whose response came at a given time.
type unfiled struct {
	at            timeline.Time
	record        *book.Record // perhaps an outdated copy, which at worst files a part needlessly
	attempt, part int
	carrier, key  string
}

func (e *Engine) fileLater(u unfiled) {
	if len(e.unfiled) < maxUnfiled {
		e.unfiled = append(e.unfiled, u)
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
	for len(e.unfiled) > 0 && e.unfiled[0].at <= cutoff && len(rows) < 512 {
		u := e.unfiled[0]
		e.unfiled[0], e.unfiled = unfiled{}, e.unfiled[1:]
		if u.record.Awaits(u.attempt, u.part) {
			ids := slices.Clone(e.book.InMemory(u.key))
			if !slices.Contains(ids, u.record.ID) {
				ids = append(ids, u.record.ID)
			}
			rows = append(rows, correlate.Row{Carrier: u.carrier, Key: u.key, Messages: ids})
		}
	}
	return rows
}
