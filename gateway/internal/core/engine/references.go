package engine

import (
	"hash/maphash"
	"math/rand/v2"
)

// references number long messages. A handset joins parts by that number, so
// those that go to one handset in a row must differ. Handsets share counters by hash.
type references struct {
	seed     maphash.Seed
	counters [4096]uint16
}

// shuffle keeps a restart from repeating the numbers of the run before.
func (r *references) shuffle() {
	r.seed = maphash.MakeSeed()
	for i := range r.counters {
		r.counters[i] = uint16(rand.Uint32())
	}
}

func (r *references) next(handset string) uint16 {
	counter := &r.counters[maphash.String(r.seed, handset)%uint64(len(r.counters))]
	*counter++
	return *counter
}
