package store

import (
	"bytes"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/smsgw/smsgw/index/local"
)

// This file has the rules for how keys are grouped, both the store's own and those of package local.
//
// A family is the keys of one kind. Each kind grows in its own way, so compactions move less if families share no file.
// A list is a run of keys that differ only in their position, and is emptied from the front.

// endOfFamily returns the first key after those of key's family, or nil if there is none.
func endOfFamily(key []byte) []byte {
	switch {
	case len(key) == 0 || key[0] == 0xFF:
		return nil
	case len(key) > 1 && key[1] < 0xFF && isDerived(key): // one for each task's lanes, and for each field's search keys
		return []byte{key[0], key[1] + 1}
	default:
		return []byte{key[0] + 1}
	}
}

// isDerived reports whether a key follows from a message's log, and ends in its id.
func isDerived(key []byte) bool { return key[0] == lanePrefix || key[0] == local.TermPrefix }

// listOf returns what the keys of key's list begin with, or nil if key is in no list that grows long.
func listOf(key []byte) []byte {
	switch {
	case key[0] == lanePrefix:
		return key[:len(key)-placeLength]
	case key[0] == local.RecordPrefix, string(key[:2]) == local.StatePrefix:
		return key[:len(key)-idLength]
	default:
		return nil
	}
}

// endMarkers make a family's new files overlap, for Pebble compacts them only once a dozen do. Where
// keys ascend, as most do, the files would otherwise pile up and slow every read. An end marker is
// the removal of a key past the end of a family, which never exists.
type endMarkers struct {
	every    int       // how many keys are written between two rounds, which is far fewer than a memtable holds; zero for none
	written  int       // since the last round
	families [][2]byte // that those were in
}

// addTo notes the families that a batch writes to and, when it is time, adds their end markers to it.
func (e *endMarkers) addTo(batch *pebble.Batch, families [][2]byte) error {
	if e.every == 0 {
		return nil
	}
	for _, family := range families {
		if !slices.Contains(e.families, family) {
			e.families = append(e.families, family)
		}
	}
	e.written += int(batch.Count())
	if e.written < e.every {
		return nil
	}
	for _, family := range e.families {
		if err := batch.Delete(endMarkerOf(family[:]), nil); err != nil {
			return err
		}
	}
	e.families = e.families[:0]
	e.written = 0
	return nil
}

func endMarkerOf(key []byte) []byte {
	start := endOfFamily(key)
	start[len(start)-1]--
	return append(start, bytes.Repeat([]byte{0xFF}, 24)...)
}
