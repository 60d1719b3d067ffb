package search

import (
	"cmp"
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// The same cases run each time; -rapid.seed=0 tries new ones.
func init() { _ = flag.Set("rapid.seed", "1") }

func TestPagesOfSeveralJournalsHaveNoGapAndNoRepeat(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		newestFirst := func(x, y uint64) int { return cmp.Compare(y, x) }
		journals := rapid.SliceOfN(rapid.SliceOfDistinct(rapid.Uint64Range(1, 60), rapid.ID), 1, 4).Draw(t, "journals")
		size := rapid.IntRange(1, 5).Draw(t, "size")
		var got []uint64
		for cursor := uint64(61); cursor != 0; {
			var pages []Page[uint64]
			for _, ids := range journals {
				// A journal may stop early, at a place where it has nothing.
				p := Page[uint64]{Cursor: rapid.Uint64Range(0, cursor-1).Draw(t, "stop")}
				for _, id := range slices.SortedFunc(slices.Values(ids), newestFirst) {
					if id < cursor && id >= p.Cursor {
						if p.Items = append(p.Items, id); len(p.Items) == size {
							p.Cursor = id
						}
					}
				}
				pages = append(pages, p)
			}
			merged := Merge(pages, size, func(id uint64) uint64 { return id })
			if len(merged.Items) > size {
				t.Fatalf("a page of %d has %v", size, merged.Items)
			}
			got, cursor = append(got, merged.Items...), merged.Cursor
		}
		if want := slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(journals...)), newestFirst)); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
