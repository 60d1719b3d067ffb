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

// Lookup is a [RecordLookup] and a [TermLookup] in one.
type Lookup struct {
	DB pebble.Reader

	records RecordLookup
	terms   TermLookup
}

// Reset lets go of the files. It must be called before the database is closed.
func (l *Lookup) Reset() error { return errors.Join(l.records.Reset(), l.terms.Reset()) }

// Log is [RecordLookup.Log].
func (l *Lookup) Log(id timeline.ID) ([]byte, error) {
	l.records.DB = l.DB
	return l.records.Log(id)
}

// WithHandle is [TermLookup.WithHandle].
func (l *Lookup) WithHandle(handle string) ([]timeline.ID, error) {
	l.terms.DB = l.DB
	return l.terms.WithHandle(handle)
}

// WithCarrierKey is [TermLookup.WithCarrierKey].
func (l *Lookup) WithCarrierKey(key string, limit int) ([]timeline.ID, error) {
	l.terms.DB = l.DB
	return l.terms.WithCarrierKey(key, limit)
}

// A cursor is an iterator over the keys with one first byte, which is opened when it is first needed.
type cursor struct{ *pebble.Iterator }

func (c *cursor) open(db pebble.Reader, prefix byte) (err error) {
	if c.Iterator == nil {
		c.Iterator, err = db.NewIter(&pebble.IterOptions{LowerBound: []byte{prefix}, UpperBound: []byte{prefix + 1}})
	}
	return err
}

func (c *cursor) close() error {
	if c.Iterator == nil {
		return nil
	}
	err := c.Close()
	c.Iterator = nil
	return err
}

// RecordLookup reads many records by id, at a fraction of the cost of reading each
// alone, because it keeps its place in the files. It may miss what is written between
// its first read and [RecordLookup.Reset]. It is not safe for concurrent use.
type RecordLookup struct {
	DB pebble.Reader

	at      cursor
	last    timeline.ID // that was asked for
	running bool        // the cursor is at the first key from last on, and can step
}

// Reset lets go of the files. It must be called before the database is closed.
func (l *RecordLookup) Reset() error {
	l.running = false
	return l.at.close()
}

// Log returns a message's events, or nil if it is not stored.
func (l *RecordLookup) Log(id timeline.ID) ([]byte, error) {
	if err := l.at.open(l.DB, RecordPrefix); err != nil {
		return nil, err
	}
	if !l.find(id) {
		return nil, l.at.Error()
	}
	log, err := l.at.ValueAndErr()
	return bytes.Clone(log), err
}

// find steps through a run of ids that ascend closely, as those of a queue do. For any other id it uses the bloom filters.
func (l *RecordLookup) find(id timeline.ID) bool {
	const closely, maxSteps = 50 * time.Millisecond, 8
	key := RecordKey(nil, id)
	wasRunning := l.running
	l.running = id > l.last && id.Time() <= l.last.Time().Add(closely)
	l.last = id
	if !l.running {
		return l.at.SeekPrefixGE(key)
	}
	behind := func() bool { return l.at.Valid() && bytes.Compare(l.at.Key(), key) < 0 }
	for steps := 0; wasRunning && steps < maxSteps && behind(); steps++ {
		l.at.Next()
	}
	if !wasRunning || behind() {
		l.at.SeekGE(key)
	}
	return l.at.Valid() && bytes.Equal(l.at.Key(), key)
}

// TermLookup is to search keys what a [RecordLookup] is to records.
type TermLookup struct {
	DB pebble.Reader

	at cursor
}

// Reset lets go of the files. It must be called before the database is closed.
func (l *TermLookup) Reset() error { return l.at.close() }

// WithHandle returns the stored records that have one of [timeline.Message.Handles], oldest first.
func (l *TermLookup) WithHandle(handle string) ([]timeline.ID, error) {
	return l.oldest(byHandle, handle, math.MaxInt)
}

// WithCarrierKey returns the stored messages that have a [timeline.CarrierKey],
// or the newest limit of them if the id has been reused more often.
func (l *TermLookup) WithCarrierKey(key string, limit int) ([]timeline.ID, error) {
	const few = 8
	ids, err := l.oldest(byCarrierID, key, few)
	if err != nil || len(ids) < few {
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
func (l *TermLookup) oldest(field byte, value string, limit int) (ids []timeline.ID, err error) {
	if err := l.at.open(l.DB, TermPrefix); err != nil {
		return nil, err
	}
	for ok := l.at.SeekPrefixGE(appendTerm(nil, field, value)); ok && len(ids) < limit; ok = l.at.Next() {
		ids = append(ids, timeline.ID(binary.BigEndian.Uint64(l.at.Key()[termLength:])))
	}
	return ids, l.at.Error()
}
