package receipt

import (
	"slices"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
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

// A lookup finds one receipt's part. It stops as soon as the match is certain.
type lookup struct {
	from    db.Reader
	tx      *db.Tx // the same, unless this is the lookup that prefetches
	ids     *correlate.Matcher
	receipt *correlate.Receipt
	horizon timeline.Time // a message that was final before it is no longer recognised

	leads  []lead
	loaded []*db.Record // so that no message is loaded twice
	found  correlate.Match
	miss   correlate.Miss

	elsewhere uint16 // another journal that the bucket names
}

// A lead is a message that the bucket or the store has under a key.
type lead struct {
	key    string
	id     timeline.ID
	source Source
}

func (m *Matcher) newLookup(tx *db.Tx, ids *correlate.Matcher, receipt *correlate.Receipt) *lookup {
	return &lookup{from: tx, tx: tx, ids: ids, receipt: receipt, horizon: m.horizon(tx.Now())}
}

func (m *Matcher) horizon(now timeline.Time) timeline.Time {
	return now.Add(-m.Settings.Load().Retention.FinalState)
}

func (l *lookup) match() { l.found, l.miss = l.ids.Match(l.receipt, l.find) }

// search follows what the bucket said of an arrival, and then gives the store the last word.
func (l *lookup) search(a *arrival, journal uint16) {
	for _, row := range a.rows {
		for _, id := range row.Messages {
			if id.Journal() == journal {
				l.leads = append(l.leads, lead{key: row.Key, id: id, source: FromBucket})
			} else {
				l.elsewhere = id.Journal()
			}
		}
	}
	if l.tx != nil || len(l.leads) > 0 { // a prefetch sees no memory
		l.match()
	}
	if l.found.Certain || (l.elsewhere != 0 && a.terms.AtLeast > link.NoClaim) {
		return
	}
	likely := l.ids.LikelyKeys(l.receipt)
	l.searchStore(likely)
	if !l.found.Certain {
		l.searchStore(slices.DeleteFunc(l.ids.Keys(l.receipt), func(key string) bool { return slices.Contains(likely, key) }))
	}
}

func (l *lookup) searchStore(keys []string) {
	for _, key := range keys {
		for _, id := range l.from.StoredWithCarrierKey(key) {
			l.leads = append(l.leads, lead{key: key, id: id, source: FromStore})
		}
		l.match()
		if l.found.Certain {
			return
		}
	}
}

func (l *lookup) find(key string) (messages []*timeline.Message) {
	offer := func(id timeline.ID) {
		if r := l.load(id); r != nil && (!r.State.Final() || r.FinalAt > l.horizon) {
			messages = append(messages, r.Message)
		}
	}
	if l.tx != nil {
		for _, id := range l.tx.InMemoryWithCarrierKey(make([]timeline.ID, 0, 4), key) {
			offer(id)
		}
	}
	for _, lead := range l.leads {
		if lead.key == key {
			offer(lead.id)
		}
	}
	return messages
}

func (l *lookup) load(id timeline.ID) *db.Record {
	if i := slices.IndexFunc(l.loaded, func(r *db.Record) bool { return r.ID == id }); i >= 0 {
		return l.loaded[i]
	}
	r := l.from.Message(id)
	if r != nil {
		l.loaded = append(l.loaded, r)
	}
	return r
}

// record returns that of the match.
func (l *lookup) record() *db.Record { return l.load(l.found.Message.ID) }

// source returns the first place that had the match.
func (l *lookup) source() Source {
	m := l.found.Message
	i := slices.IndexFunc(l.leads, func(lead lead) bool { return lead.id == m.ID })
	if i < 0 || slices.Contains(l.tx.InMemoryWithCarrierKey(nil, l.leads[i].key), m.ID) {
		return FromMemory
	}
	return l.leads[i].source
}
