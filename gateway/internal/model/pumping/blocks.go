package pumping

import (
	"math/bits"
	"slices"
)

// A block is the numbers of one length that differ only in their last digits. It is never zero.
type block uint64

func blockOf(prefix uint64, length, level int) block {
	return block(prefix<<8 | uint64(length)<<4 | uint64(level))
}

func blockSize(level int) uint64 { return [levels]uint64{1e3, 1e4, 1e5, 1e6}[level] }

const (
	// maxBlocks bounds the blocks that a guard knows, at about 130 bytes each.
	maxBlocks = 32_768
	setSize   = 8
	// ageing is what is left of the others' weights when a block is forgotten, so that none stays for ever on its past.
	ageing = 0.99
)

// blocks is a cache of histories. A block can be in only one small set, and takes the place of the lightest if that is full.
// Most blocks have one handset and never another, and a map that had to be swept of those would cost twice the time.
type blocks struct {
	sets      []blockSet // a power of two of them
	histories []history  // setSize for each set
}

type blockSet struct {
	blocks  [setSize]block
	weights [setSize]float32
}

func (bs *blocks) setOf(b block) int {
	const goldenRatio = 0x9e3779b97f4a7c15
	set, _ := bits.Mul64(uint64(b)*goldenRatio, uint64(len(bs.sets)))
	return int(set)
}

// find returns nil for a block that is not known.
func (bs *blocks) find(b block) *history {
	if bs.sets == nil {
		return nil
	}
	set := bs.setOf(b)
	if i := slices.Index(bs.sets[set].blocks[:], b); i >= 0 {
		return &bs.histories[set*setSize+i]
	}
	return nil
}

func (bs *blocks) put(b block, h *history) {
	if bs.sets == nil {
		bs.resize(1)
	}
	position := bs.setOf(b)
	set := &bs.sets[position]
	i := slices.Index(set.blocks[:], b)
	if i < 0 {
		i = slices.Index(set.blocks[:], 0)
	}
	if i < 0 && len(bs.histories) < maxBlocks {
		bs.resize(2 * len(bs.sets))
		bs.put(b, h)
		return
	}
	if i < 0 {
		i = set.giveUpLightest()
	}
	set.blocks[i] = b
	set.weights[i] = float32(h.weight())
	bs.histories[position*setSize+i] = *h
}

func (set *blockSet) giveUpLightest() (lightest int) {
	for i := range set.weights {
		set.weights[i] *= ageing
		if set.weights[i] < set.weights[lightest] {
			lightest = i
		}
	}
	return lightest
}

func (bs *blocks) resize(sets int) {
	old := *bs
	*bs = blocks{sets: make([]blockSet, sets), histories: make([]history, sets*setSize)}
	for b, h := range old.all {
		bs.put(b, h)
	}
}

func (bs *blocks) all(yield func(block, *history) bool) {
	for i := range bs.histories {
		if b := bs.sets[i/setSize].blocks[i%setSize]; b != 0 && !yield(b, &bs.histories[i]) {
			return
		}
	}
}

// weight says how much is lost if a block is forgotten. An excess of one is only the last handset.
func (h *history) weight() float64 {
	excess := max(h.Excess-1, 0)
	return h.Handsets + excess*excess
}
