package store

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index/local"
)

// reclaimStep is about how much is compacted at a time, and so the spare room that [Store.Reclaim] needs.
const reclaimStep = 16 << 20

// Size returns the bytes of the store's files. While it is pinned, as by a backup, removing messages frees none.
func (s *Store) Size() (size int64, pinned bool) {
	m := s.db.Metrics()
	return m.Total().TablesSize, m.Snapshots.Count > 0
}

// Reclaim gives the room of removed messages back to the file system now. Left to itself, Pebble does that when it is next busy.
func (s *Store) Reclaim(ctx context.Context) error {
	if err := s.db.Flush(); err != nil {
		return err
	}
	levels, err := s.db.SSTables()
	if err != nil {
		return err
	}
	tables := slices.Concat(levels...)
	slices.SortFunc(tables, func(a, b pebble.SSTableInfo) int { return bytes.Compare(a.Smallest.UserKey, b.Smallest.UserKey) })
	from, size := []byte{0}, uint64(0)
	for _, table := range tables {
		if to := table.Smallest.UserKey; size >= reclaimStep && bytes.Compare(from, to) < 0 {
			if err := s.db.Compact(ctx, from, to, false); err != nil {
				return err
			}
			from, size = to, 0
		}
		size += table.Size
	}
	return s.db.Compact(ctx, from, []byte{0xFF}, false)
}

// Rewrite replaces the files that hold the logs from an id on, so that no earlier version of those is left.
func (s *Store) Rewrite(ctx context.Context, from timeline.ID) error {
	if _, pinned := s.Size(); pinned {
		return errors.New("a backup or a recount is reading the store")
	}
	return s.db.Compact(ctx, local.RecordKey(nil, from), local.RecordKey(nil, math.MaxUint64), false)
}
