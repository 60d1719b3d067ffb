package db

import "iter"

// A slot numbers a record among those in memory, from 1. Zero is none.
type slot int32

// rings are lists of slots, each of which is known by its first slot. Pointers
// between so many records would make up most of the garbage collector's work.
type rings []neighbours

type neighbours struct{ before, after slot }

// add makes s the last of a ring.
func (l rings) add(first *slot, s slot) {
	if *first == 0 {
		*first = s
		l[s] = neighbours{before: s, after: s}
		return
	}
	last := l[*first].before
	l[s] = neighbours{before: last, after: *first}
	l[last].after = s
	l[*first].before = s
}

func (l rings) remove(first *slot, s slot) {
	was := l[s]
	l[was.before].after, l[was.after].before = was.after, was.before
	if was.after == s {
		*first = 0
	} else if *first == s {
		*first = was.after
	}
}

// backward yields a ring's slots, last first.
func (l rings) backward(first slot) iter.Seq[slot] {
	return func(yield func(slot) bool) {
		for s := first; s != 0; {
			s = l[s].before
			if !yield(s) || s == first {
				return
			}
		}
	}
}
