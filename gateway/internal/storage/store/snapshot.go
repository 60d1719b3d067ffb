package store

import (
	"errors"
	"math"

	"github.com/cockroachdb/pebble/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index/local"
)

// Snapshot is the store at one moment. It must be closed before the store is.
type Snapshot struct{ view *pebble.Snapshot }

// Snapshot returns the store as it is now.
func (s *Store) Snapshot() *Snapshot { return &Snapshot{s.db.NewSnapshot()} }

// Close releases the snapshot.
func (s *Snapshot) Close() error { return s.view.Close() }

// Records passes every message to visit, in order of id. The log is valid only during the call.
func (s *Snapshot) Records(visit func(id timeline.ID, log []byte) error) error {
	it, err := s.view.NewIter(&pebble.IterOptions{LowerBound: local.RecordKey(nil, 0), UpperBound: local.RecordKey(nil, math.MaxUint64)})
	if err != nil {
		return err
	}
	for ok := it.First(); ok && err == nil; ok = it.Next() {
		var log []byte
		if log, err = it.ValueAndErr(); err == nil {
			err = visit(idOf(it.Key()), log)
		}
	}
	return errors.Join(err, it.Close())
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
