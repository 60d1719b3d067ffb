package store

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/smsgw/smsgw/index/local"
)

// Lanes are emptied from the front, and so are a state's keys and, by retention,
// the records. Each removal leaves a tombstone that a reader of the front must step
// over. Pebble can compact tombstones as they come, but it then rewrites millions of
// keys for each flush. So that is off, and a run of them is covered with one range
// deletion instead, which removes nothing and which a reader passes in one step.
const (
	// sweepAfter is how many keys must be removed from one list for it to be swept.
	sweepAfter = 100_000
	// maxLists bounds the lists whose removals are counted.
	maxLists = 10_000
)

// removals are those from one list since it was last swept.
type removals struct {
	count  int
	lowest []byte
}

// listOf returns what the keys of key's list begin with, or nil if key is in no list that grows long.
func listOf(key []byte) []byte {
	if key[0] == lanePrefix {
		return key[:len(key)-placeLength]
	}
	return local.ListOf(key)
}

// sweep follows the commit of b, so that no key can be put into a run that it has found dead.
func (s *Store) sweep(b *Batch) error {
	if s.removed == nil || len(s.removed) > maxLists {
		s.removed = make(map[string]*removals)
	}
	for _, o := range b.ops {
		if !o.remove {
			continue
		}
		key := b.key(o)
		list := listOf(key)
		if list == nil {
			continue
		}
		r := s.removed[string(list)]
		if r == nil {
			r = new(removals)
			s.removed[string(list)] = r
		}
		if r.count++; r.count == 1 || bytes.Compare(key, r.lowest) < 0 {
			r.lowest = append(r.lowest[:0], key...)
		}
		if r.count == sweepAfter {
			r.count = 0
			if err := s.cover(r.lowest, slices.Concat(list, []byte{0xFF})); err != nil {
				return fmt.Errorf("sweeping the store: %w", err)
			}
		}
	}
	return nil
}

// cover lays a range deletion from a key up to the next one that is alive, but not past end.
func (s *Store) cover(from, end []byte) error {
	it, err := s.db.NewIter(&pebble.IterOptions{LowerBound: from, UpperBound: end})
	if err != nil {
		return err
	}
	if it.First() {
		end = it.Key()
	}
	if it.Error() == nil && bytes.Compare(from, end) < 0 {
		err = s.db.DeleteRange(from, end, pebble.NoSync)
	}
	return errors.Join(err, it.Close())
}
