package store

import (
	"cmp"
	"encoding/binary"
	"math"

	"github.com/cockroachdb/pebble/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index/local"
)

// Snapshot is the store at one moment. It must be closed before the store is.
type Snapshot struct {
	store *Store
	view  *pebble.Snapshot
}

// Snapshot returns the store as it is now.
func (s *Store) Snapshot() *Snapshot { return &Snapshot{store: s, view: s.db.NewSnapshot()} }

// Close releases the snapshot.
func (s *Snapshot) Close() error { return s.view.Close() }

// Records passes every message to visit, in order of id. The log is valid only during the call.
// If some are damaged, it passes the others and then returns a [damage.Error].
func (s *Snapshot) Records(visit func(id timeline.ID, log []byte) error) error {
	var err error
	skipped := s.store.scanIn(s.view, local.RecordKey(nil, 0), local.RecordKey(nil, math.MaxUint64), func(key, log []byte) bool {
		err = visit(idOf(key), log)
		return err == nil
	})
	return cmp.Or(err, skipped)
}

// Count returns one count.
func (s *Snapshot) Count(c Counter) (n int64, err error) {
	err = s.store.scanIn(s.view, c.key(), justAfter(c.key()), func(_, value []byte) bool {
		n, _ = binary.Varint(value)
		return false
	})
	return n, err
}

// SetCounts makes the counts these when b is committed, for they also cover messages that have been purged.
func (s *Store) SetCounts(b *Batch, counts Counts) {
	b.counts = make(Counts)
	for counter, n := range s.counts {
		b.counts[counter] -= n
	}
	for counter, n := range counts {
		b.counts[counter] += n
	}
}
