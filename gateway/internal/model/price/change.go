package price

import (
	"iter"
	"slices"
	"time"
)

// Update is a sheet that takes the place of a list, or of some of it.
type Update struct {
	// Entries and Before are the sheet's.
	Entries, Before []Entry
	// Partial is set if the destinations that it leaves out keep their prices. Otherwise they lose them as its first price begins.
	Partial bool
	// From, unless it is zero, is the earliest that any of it takes effect, in Unix seconds.
	From int64
}

// Apply returns the entries of a list after the update, without those that are past.
// A destination whose new price begins later keeps its old one until then, or else has the old one that the sheet gives.
func (u Update) Apply(old []Entry, at time.Time) (entries []Entry) {
	now := at.Unix()
	begins := int64(0)
	if len(u.Entries) > 0 {
		begins = max(u.From, slices.MinFunc(u.Entries, byTime).From)
	}
	before := make(map[Destination]Entry, len(u.Before))
	for _, e := range u.Before {
		before[e.Destination] = e
	}
	for kept, added := range sideBySide(old, u.Entries) {
		switch {
		case added == nil && !u.Partial:
			added = History{{Destination: kept[0].Destination, From: begins, Withdrawn: true}}
		case kept == nil:
			if e, ok := before[added[0].Destination]; ok && u.From <= now {
				kept = History{e}
			}
		}
		entries = append(entries, kept.followedBy(added, u.From).Since(now)...)
	}
	return entries
}

// followedBy returns h until another history begins, and then that one, which does not begin before some time.
func (h History) followedBy(next History, earliest int64) History {
	if next == nil {
		return h
	}
	next = next.startingWith(earliest)
	begins := max(next[0].From, earliest)
	n := 0
	for n < len(h) && h[n].From < begins {
		n++
	}
	joined := slices.Concat(h[:n], next)
	joined[n].From = begins
	return joined
}

// startingWith drops the entries that others have replaced by some time.
func (h History) startingWith(at int64) History {
	for len(h) > 1 && h[1].From <= at {
		h = h[1:]
	}
	return h
}

// Since returns the entries that matter from some time on. The first has a price.
func (h History) Since(now int64) History {
	h = h.startingWith(now)
	for len(h) > 0 && h[0].Withdrawn {
		h = h[1:]
	}
	return h
}

// sideBySide yields each destination's history in two sorted lists. One of the two may be nil.
func sideBySide(a, b []Entry) iter.Seq2[History, History] {
	return func(yield func(History, History) bool) {
		for len(a) > 0 || len(b) > 0 {
			var left, right History
			if len(a) > 0 && (len(b) == 0 || a[0].Destination <= b[0].Destination) {
				left = firstHistory(a)
			}
			if len(b) > 0 && (len(a) == 0 || b[0].Destination <= a[0].Destination) {
				right = firstHistory(b)
			}
			if !yield(left, right) {
				return
			}
			a, b = a[len(left):], b[len(right):]
		}
	}
}

// Change is the first difference between two lists for one destination. Old or New is nil where there is no price.
type Change struct {
	Destination Destination
	Old, New    *Amount
	// From is when they begin to differ, in Unix seconds, or zero if they do already.
	From int64
}

// Changes yields what differs between two lists' entries from some time on.
func Changes(before, after []Entry, at time.Time) iter.Seq[Change] {
	return func(yield func(Change) bool) {
		for old, next := range sideBySide(before, after) {
			if c, differs := firstChange(old, next, at.Unix()); differs && !yield(c) {
				return
			}
		}
	}
}

func firstChange(old, next History, now int64) (c Change, differs bool) {
	both := slices.Concat(old, next)
	slices.SortFunc(both, byTime)
	for _, e := range both {
		at := max(e.From, now)
		c = Change{Destination: e.Destination, Old: old.priceAt(at), New: next.priceAt(at)}
		if at > now {
			c.From = at
		}
		if (c.Old == nil) != (c.New == nil) || (c.Old != nil && *c.Old != *c.New) {
			return c, true
		}
	}
	return c, false
}

func (h History) priceAt(now int64) *Amount {
	if e := h.At(now); e != nil {
		return &e.Price
	}
	return nil
}
