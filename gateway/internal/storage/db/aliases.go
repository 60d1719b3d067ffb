package db

import (
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// maxAliases bounds the messages in memory under one carrier id.
const maxAliases = 1024

// aliases lead from a hash to messages. Nearly every hash has just one, and
// those are kept without pointers, so that the collector has nothing to follow.
type aliases struct {
	single  map[uint64]timeline.ID
	several map[uint64][]timeline.ID
}

func newAliases() aliases {
	return aliases{single: make(map[uint64]timeline.ID), several: make(map[uint64][]timeline.ID)}
}

// appendTo adds the messages under a hash to ids, oldest first.
func (a aliases) appendTo(ids []timeline.ID, hash uint64) []timeline.ID {
	if id, ok := a.single[hash]; ok {
		return append(ids, id)
	}
	return append(ids, a.several[hash]...)
}

func (a aliases) add(hash uint64, id timeline.ID) {
	if ids, ok := a.several[hash]; ok {
		if !slices.Contains(ids, id) {
			a.several[hash] = append(ids[max(len(ids)+1-maxAliases, 0):], id)
		}
	} else if other, ok := a.single[hash]; ok && other != id {
		delete(a.single, hash)
		a.several[hash] = []timeline.ID{other, id}
	} else {
		a.single[hash] = id
	}
}

func (a aliases) remove(hash uint64, id timeline.ID) {
	if a.single[hash] == id {
		delete(a.single, hash)
	} else if ids := slices.DeleteFunc(a.several[hash], func(other timeline.ID) bool { return other == id }); len(ids) > 0 {
		a.several[hash] = ids
	} else {
		delete(a.several, hash)
	}
}
