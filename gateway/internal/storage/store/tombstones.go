package store

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/cockroachdb/pebble/v2"
)

// Lanes are emptied from the front, and so are a state's keys and, by retention,
// the records. Each removal leaves a tombstone that a reader of the front must step
// over. Pebble can compact tombstones as they come, but it then rewrites millions of
// keys for each flush. So that is off, and a run of them is covered with one range
// deletion instead, which removes nothing and which a reader passes in one step.
const (
	// coverAfter is how many keys must be removed from one list for it to get a range deletion.
	coverAfter = 100_000
	// maxLists bounds the lists whose removals are counted.
	maxLists = 10_000
)

// removals are those from one list since its last range deletion.
type removals struct {
	count  int
	lowest []byte
}

// coverTombstones follows the commit of b, so that no key can be put into a run that it has found dead.
func (s *Store) coverTombstones(b *Batch) error {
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
		r.count++
		if r.count == 1 || bytes.Compare(key, r.lowest) < 0 {
			r.lowest = append(r.lowest[:0], key...)
		}
		if r.count == coverAfter {
			r.count = 0
			if err := s.register(s.deleteDeadRange(r.lowest, slices.Concat(list, []byte{0xFF}))); err != nil {
				return fmt.Errorf("writing to the store: %w", err)
			}
		}
	}
	return nil
}

// deleteDeadRange lays a range deletion from a key up to the next one that is alive, but not past end.
func (s *Store) deleteDeadRange(from, end []byte) error {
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
	return errors.Join(err, s.ReadError(it.Close()))
}
