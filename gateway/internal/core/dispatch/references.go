package dispatch

import (
	"hash/maphash"
	"math/rand/v2"
)

// references number long messages. A handset joins parts by that number, so
// those that go to one handset in a row must differ. Handsets share counters by hash.
type references struct {
	seed     maphash.Seed
	counters []uint16
}

// newReferences starts at random, so that a restart does not repeat the numbers of the run before.
func newReferences() references {
	r := references{seed: maphash.MakeSeed(), counters: make([]uint16, 4096)}
	for i := range r.counters {
		r.counters[i] = uint16(rand.Uint32())
	}
	return r
}

func (r *references) next(handset string) uint16 {
	counter := &r.counters[maphash.String(r.seed, handset)%uint64(len(r.counters))]
	*counter++
	return *counter
}

// nextBut is next, but never a number that an 8-bit header would confuse with taken.
func (r *references) nextBut(handset string, taken uint16) uint16 {
	reference := r.next(handset)
	if byte(reference) == byte(taken) {
		return r.next(handset)
	}
	return reference
}
