package db

import "iter"

// A slot numbers a record among those in memory, from 1. Zero is none.
type slot int32

// links join slots into rings, each of which is known by its first slot. Pointers
// between so many records would make up most of the garbage collector's work.
type links []link

type link struct{ before, after slot }

// add makes s the last of a ring.
func (l links) add(first *slot, s slot) {
	if *first == 0 {
		*first, l[s] = s, link{s, s}
		return
	}
	last := l[*first].before
	l[s], l[last].after, l[*first].before = link{last, *first}, s, s
}

func (l links) remove(first *slot, s slot) {
	was := l[s]
	l[was.before].after, l[was.after].before = was.after, was.before
	if was.after == s {
		*first = 0
	} else if *first == s {
		*first = was.after
	}
}

// backward yields a ring's slots, last first.
func (l links) backward(first slot) iter.Seq[slot] {
	return func(yield func(slot) bool) {
		for s := first; s != 0; {
			if s = l[s].before; !yield(s) || s == first {
				return
			}
		}
	}
}
