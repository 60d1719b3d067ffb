package store

import (
	"bytes"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/smsgw/smsgw/index/local"
)

// Keys come in families, each of which has files of its own. Pebble compacts a
// family's new files once a dozen of them overlap. Where keys ascend, as most do,
// the files would never overlap, and would pile up and slow every read. So a family
// that is written to also gets a stake: the removal of a key past its end, which never exists.

const (
	// stakeAfter is how many keys are written between two rounds of stakes. A memtable holds far more.
	stakeAfter = 5000
	// A dozen files can be 200 MiB, and need as much again to be compacted together. A disk
	// smaller than roomyDisk may not have that to spare, so it gets small files and no stakes.
	roomyDisk = 4 << 30
)

func endOfFamily(key []byte) []byte {
	if len(key) > 1 && key[0] == lanePrefix && key[1] < 0xFF {
		return []byte{lanePrefix, key[1] + 1} // each task's lanes are one
	}
	return local.EndOfFamily(key)
}

func stakeOf(key []byte) []byte {
	start := endOfFamily(key)
	start[len(start)-1]--
	return append(start, bytes.Repeat([]byte{0xFF}, 24)...)
}

// stake notes the families that a batch writes to and, when it is time, adds their stakes to it.
func (s *Store) stake(batch *pebble.Batch, families [][2]byte) error {
	if !s.roomy {
		return nil
	}
	for _, family := range families {
		if !slices.Contains(s.unstaked, family) {
			s.unstaked = append(s.unstaked, family)
		}
	}
	if s.sinceStakes += int(batch.Count()); s.sinceStakes < stakeAfter {
		return nil
	}
	for _, family := range s.unstaked {
		if err := batch.Delete(stakeOf(family[:]), nil); err != nil {
			return err
		}
	}
	s.unstaked, s.sinceStakes = s.unstaked[:0], 0
	return nil
}
