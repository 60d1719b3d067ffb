package engine

import (
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// maxReuse bounds the stored messages that are considered for one carrier id, newest first.
const maxReuse = 1024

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
	loaded []*db.Record // so that no message is loaded twice while the lock is held
	found  correlate.Match
	miss   correlate.Miss

	elsewhere uint16 // another journal that the table names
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
		i := slices.IndexFunc(l.loaded, func(r *db.Record) bool { return r.ID == id })
		if i < 0 {
			r := l.book.Get(id)
			if r == nil {
				return
			}
			i, l.loaded = len(l.loaded), append(l.loaded, r)
		}
		if r := l.loaded[i]; !r.State.Final() || r.FinalAt > horizon {
			messages = append(messages, r.Message)
		}
	}
	for _, id := range l.book.InMemory(make([]timeline.ID, 0, 4), key) {
		offer(id)
	}
	for _, lead := range l.leads {
		if lead.key == key {
			offer(lead.id)
		}
	}
	return messages
}

func (l *lookup) record() *db.Record {
	return l.loaded[slices.IndexFunc(l.loaded, func(r *db.Record) bool { return r.ID == l.found.Message.ID })]
}

// source returns the first place that had the match.
func (l *lookup) source() Source {
	m := l.found.Message
	if len(l.leads) > 0 && !slices.Contains(l.book.InMemory(nil, timeline.CarrierKey(m.Attempts[l.found.Attempt].Parts[l.found.Part].CarrierID)), m.ID) {
		if i := slices.IndexFunc(l.leads, func(lead lead) bool { return lead.id == m.ID }); i >= 0 {
			return l.leads[i].source
		}
	}
	return FromMemory
}

// follow tries what was read for an arrival.
func (l *lookup) follow(a *arrival) {
	l.leads = a.stored
	for _, row := range a.rows {
		for _, id := range row.Messages {
			if id.Journal() == l.book.Number {
				l.leads = append(l.leads, lead{row.Key, id, FromBucket})
			} else {
				l.elsewhere = id.Journal()
			}
		}
	}
	l.match()
}

// askStore has the last word, for a receipt that came at that time.
func (l *lookup) askStore(came time.Time) {
	for _, key := range l.carrier.matcher.Keys(l.receipt) {
		ids, err := l.book.Store.Lookup().WithCarrierKey(key, maxReuse)
		if err != nil {
			l.log.Error("looking up a receipt in the store", "error", err)
		}
		for _, id := range ids {
			l.leads = append(l.leads, lead{key, id, FromStore})
		}
		if l.match(); l.found.Certain {
			break
		}
	}
	switch {
	case l.miss != "":
	case l.found.Doubtful && l.receipt.Ack == 0 && l.carrier.awaitsAnswer(l.receipt, came):
		l.miss = overtaking
	case l.record().Size() > maxLog && (!l.receipt.State.Final() || !l.found.Message.Awaits(l.found.Attempt, l.found.Part)):
		l.miss = overfull
	}
}
