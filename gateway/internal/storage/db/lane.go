package db

import (
	"iter"
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

const (
	// maxNear bounds a lane's places in memory. The rest of a backlog is only in the store.
	maxNear = 16 << 10
	// fetchSize is how many places are read from the store at a time.
	fetchSize = 256
)

// Lane is a queue of messages in order of due time. Its places are partly in
// memory and partly in the store. A place is only a hint: a message leaves a lane
// by changing, and its old place is dropped when it comes to the front.
type Lane struct {
	timeline.Lane
	book    *Book
	near    []store.Place // listed as their events were recorded
	fetched []store.Place // read from the store
	next    store.Place   // nothing before it is left to fetch
	used    timeline.Time
}

func (b *Book) lane(key timeline.Lane) *Lane {
	l := b.lanes[key]
	if l == nil {
		l = &Lane{Lane: key, book: b, next: store.End()}
		b.lanes[key] = l
	}
	return l
}

// Lanes yields the lanes that hold anything, and drops those that have long been empty.
func (b *Book) Lanes(now timeline.Time) iter.Seq[*Lane] {
	return func(yield func(*Lane) bool) {
		for key, l := range b.lanes {
			if l.Due() != store.End().Due {
				if l.used = now; !yield(l) {
					return
				}
			} else if now > l.used.Add(Residence) {
				delete(b.lanes, key)
			}
		}
	}
}

// list gives r its place in a lane. One that is far off, or for which there is
// no room, is left for the lane to find in the store.
func (b *Book) list(r *Record, task timeline.Task, due, now timeline.Time) {
	if b.lanes == nil || task == timeline.Flight {
		return // lanes are read from the store after recovery, and only then does Flight matter
	}
	if due <= now.Add(2*Residence) {
		if l := b.lane(r.Lane(task)); len(l.near) < maxNear {
			l.insert(store.Place{Due: due, ID: r.ID})
			return
		}
		b.memory.hurry(r)
	}
	r.unlisted |= 1 << task
}

// Relist puts back a message that was taken from its lane with [Lane.Skip].
func (b *Book) Relist(r *Record, task timeline.Task) {
	if entry := r.Entry(task); entry.Due != 0 && r.unlisted&(1<<task) == 0 {
		b.lane(entry.Lane).insert(store.Place{Due: entry.Due, ID: r.ID})
		b.Wake()
	}
}

func (l *Lane) insert(p store.Place) {
	if n := len(l.near); n == 0 || l.near[n-1].Compare(p) < 0 {
		l.near = append(l.near, p)
	} else if i, found := slices.BinarySearchFunc(l.near, p, store.Place.Compare); !found {
		l.near = slices.Insert(l.near, i, p)
	}
}

// stored notes that the store now has a place that is not in memory.
func (l *Lane) stored(p store.Place) {
	if n := len(l.fetched); n > 0 && p.Compare(l.fetched[n-1]) < 0 {
		l.next, l.fetched = l.fetched[0], nil
	}
	if p.Compare(l.next) < 0 {
		l.next = p
	}
}

func (l *Lane) front() store.Place {
	front := l.next
	if len(l.fetched) > 0 {
		front = l.fetched[0]
	}
	if len(l.near) > 0 && l.near[0].Compare(front) < 0 {
		return l.near[0]
	}
	return front
}

// Due returns a time before which nothing in the lane is due.
func (l *Lane) Due() timeline.Time { return l.front().Due }

// Peek returns the first message if it is due, and leaves it in the lane.
func (l *Lane) Peek(now timeline.Time) *Record {
	for l.book.failure == nil {
		front := l.front()
		if front.Due > now {
			break
		}
		if len(l.fetched) == 0 && front == l.next {
			var err error
			l.fetched, l.next, err = l.book.Store.Places(l.Lane, l.next, fetchSize)
			l.book.fail(err)
			continue
		}
		if r := l.book.Get(front.ID); r != nil && r.Entry(l.Task) == (timeline.Entry{Lane: l.Lane, Due: front.Due}) {
			return r
		}
		l.Skip()
	}
	return nil
}

// Skip drops the place of the message that Peek has just returned.
func (l *Lane) Skip() {
	front := l.front()
	if len(l.near) > 0 && l.near[0] == front {
		l.near = l.near[1:]
	}
	if len(l.fetched) > 0 && l.fetched[0] == front {
		l.fetched = l.fetched[1:]
	}
}
