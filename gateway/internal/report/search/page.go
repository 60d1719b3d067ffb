package search

import (
	"cmp"
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index"
)

// Page is part of a list in which the highest position comes first.
type Page[Item any] struct {
	Items  []Item
	Cursor uint64 // the list goes on below this, or has ended at zero
}

// Merge joins pages that began at the same cursor. Of an item in several, the first copy is kept.
func Merge[Item any](pages []Page[Item], size int, position func(Item) uint64) Page[Item] {
	all := Page[Item]{Items: []Item{}}
	for _, p := range pages {
		all.Items = append(all.Items, p.Items...)
		all.Cursor = max(all.Cursor, p.Cursor)
	}
	// Below the highest cursor, one of them has not been asked yet.
	all.Items = slices.DeleteFunc(all.Items, func(item Item) bool { return position(item) < all.Cursor })
	slices.SortStableFunc(all.Items, func(x, y Item) int { return cmp.Compare(position(y), position(x)) })
	all.Items = slices.CompactFunc(all.Items, func(x, y Item) bool { return position(x) == position(y) })
	if len(all.Items) > size {
		all.Items = all.Items[:size]
		all.Cursor = position(all.Items[size-1])
	}
	return all
}

func mergeMessages(a, b index.Page, size int) index.Page {
	all := Merge([]Page[index.Message]{{a.Messages, uint64(a.Cursor)}, {b.Messages, uint64(b.Cursor)}}, size, func(m index.Message) uint64 {
		id, _, _ := timeline.ParseID(m.ID)
		return uint64(id)
	})
	return index.Page{Messages: all.Items, Cursor: timeline.ID(all.Cursor), StoppedEarly: (a.StoppedEarly || b.StoppedEarly) && len(all.Items) < size}
}
