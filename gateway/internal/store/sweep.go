package store

import (
	"bytes"
	"errors"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/smsgw/smsgw/index/local"
)

// Queues are emptied from the front, and so are a state's keys and, by retention,
// the records. Each removal leaves a tombstone that a reader of the front must step
// over. Pebble can compact tombstones as they come, but it then rewrites millions of
// keys for each flush. So that is off, and a run of them is covered with one range
// deletion instead, which removes nothing and which a reader passes in one step.
const (
	// sweepAfter is how many removals may come between two sweeps.
	sweepAfter = 50_000
	// longRun is how many steps over dead keys are worth a range deletion.
	longRun = 1000
)

// sweep must not run beside [Store.Commit], which might put a key into a run that it has found dead.
func (s *Store) sweep() error {
	return errors.Join(
		s.sweepFronts([]byte{lanePrefix}, placeLength),
		s.sweepFronts(local.StateFamily(), idLength),
		s.sweepFronts(local.RecordKey(nil, 0)[:1], idLength),
	)
}

// sweepFronts sweeps each list in a family. A list's keys differ only in their last octets.
func (s *Store) sweepFronts(family []byte, last int) error {
	end := local.EndOfFamily(family)
	it, err := s.db.NewIter(&pebble.IterOptions{LowerBound: family, UpperBound: end})
	if err != nil {
		return err
	}
	for from, more := family, true; more && err == nil; {
		it.ResetStats()
		front := end
		if more = it.SeekGE(from); more {
			front = it.Key()
		}
		if it.Error() == nil && it.Stats().InternalStats.PointCount >= longRun {
			err = s.db.DeleteRange(from, front, pebble.NoSync)
		}
		if more {
			from = slices.Concat(front[:len(front)-last], bytes.Repeat([]byte{0xFF}, last+1))
		}
	}
	return errors.Join(err, it.Close())
}
