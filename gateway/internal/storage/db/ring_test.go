package db

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestRingsKeepTheOrderOfTheirSlots(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var firsts [2]slot
		var want [2][]slot
		l := make(rings, 9)
		for _, s := range rapid.SliceOf(rapid.Custom(func(t *rapid.T) slot { return slot(rapid.IntRange(1, 8).Draw(t, "slot")) })).Draw(t, "toggles") {
			ring := s % 2
			if i := slices.Index(want[ring], s); i >= 0 {
				want[ring] = slices.Delete(want[ring], i, i+1)
				l.remove(&firsts[ring], s)
			} else {
				want[ring] = slices.Insert(want[ring], 0, s)
				l.add(&firsts[ring], s)
			}
			for ring, first := range firsts {
				if got := slices.Collect(l.backward(first)); !slices.Equal(got, want[ring]) {
					t.Fatalf("ring %d is %v, last first; want %v", ring, got, want[ring])
				}
			}
		}
	})
}
