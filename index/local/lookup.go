package local

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index"
)

// Lookup makes many point reads, at a fraction of the cost of making each alone,
// because it keeps its place in the files. It may miss what is written between
// its first read and [Lookup.Reset]. It is not safe for concurrent use.
type Lookup struct {
	DB pebble.Reader

	records, terms *pebble.Iterator
	last           timeline.ID // that was asked for
	running        bool        // records is at the first key from last on, and can step
}

// Reset lets go of the files. It must be called before the database is closed.
func (l *Lookup) Reset() (err error) {
	for _, it := range [...]*pebble.Iterator{l.records, l.terms} {
		if it != nil {
			err = errors.Join(err, it.Close())
		}
	}
	l.records, l.terms, l.running = nil, nil, false
	return err
}

func (l *Lookup) open(it **pebble.Iterator, prefix byte) (err error) {
	if *it == nil {
		*it, err = l.DB.NewIter(&pebble.IterOptions{LowerBound: []byte{prefix}, UpperBound: []byte{prefix + 1}})
	}
	return err
}

// Log returns a message's events, or nil if it is not stored.
func (l *Lookup) Log(id timeline.ID) ([]byte, error) {
	if err := l.open(&l.records, recordPrefix); err != nil {
		return nil, err
	}
	if !l.find(id) {
		return nil, l.records.Error()
	}
	log, err := l.records.ValueAndErr()
	return bytes.Clone(log), err
}

// find steps through a run of ids that ascend closely, as those of a queue do. For any other id it uses the bloom filters.
func (l *Lookup) find(id timeline.ID) bool {
	const closely, maxSteps = 50 * time.Millisecond, 8
	it, key, wasRunning := l.records, RecordKey(nil, id), l.running
	l.last, l.running = id, id > l.last && id.Time() <= l.last.Time().Add(closely)
	if !l.running {
		return it.SeekPrefixGE(key)
	}
	behind := func() bool { return it.Valid() && bytes.Compare(it.Key(), key) < 0 }
	for steps := 0; wasRunning && steps < maxSteps && behind(); steps++ {
		it.Next()
	}
	if !wasRunning || behind() {
		it.SeekGE(key)
	}
	return it.Valid() && bytes.Equal(it.Key(), key)
}

// WithHandle returns the stored records that have one of [timeline.Message.Handles], oldest first.
func (l *Lookup) WithHandle(handle string) ([]timeline.ID, error) {
	return l.oldest(byHandle, handle, math.MaxInt)
}

// WithCarrierKey returns the stored messages that have a [timeline.CarrierKey],
// or the newest limit of them if the id has been reused more often.
func (l *Lookup) WithCarrierKey(key string, limit int) (ids []timeline.ID, err error) {
	const few = 8
	if ids, err = l.oldest(byCarrierID, key, few); err != nil || len(ids) < few {
		return ids, err
	}
	ids = ids[:0]
	for id, err := range stored(l.DB, &index.Query{CarrierID: key}) {
		if err != nil || len(ids) == limit {
			return ids, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// oldest returns up to limit ids under a key, oldest first. Only such a forward scan can use the bloom filters.
func (l *Lookup) oldest(field byte, value string, limit int) (ids []timeline.ID, err error) {
	if err := l.open(&l.terms, termPrefix); err != nil {
		return nil, err
	}
	for ok := l.terms.SeekPrefixGE(appendTerm(nil, field, value)); ok && len(ids) < limit; ok = l.terms.Next() {
		ids = append(ids, timeline.ID(binary.BigEndian.Uint64(l.terms.Key()[termLength:])))
	}
	return ids, l.terms.Error()
}
