package db

import (
	"context"
	"errors"
	"iter"
	"math"
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

const (
	// maxNear bounds a queue's places in memory. The rest of a backlog is only in the store.
	maxNear = 16 << 10
	// nearFuture is how far ahead a place is kept in memory. A message with a later one is stored before it is due.
	nearFuture = 2 * Residence
)

// Forever is a time by which everything in a queue is due.
const Forever = timeline.Time(math.MaxInt64 - 1)

// Queue holds the messages of one [timeline.Lane] in order of due time. Its places are partly in
// memory and partly in the store. A place is only a hint: a message leaves a queue by changing,
// and its old place is dropped when it comes to the front. It may be used only in a transaction.
type Queue struct {
	timeline.Lane
	db      *DB
	near    []store.Place // added as their events were recorded
	fetched []store.Place // read from the store
	next    store.Place   // nothing before it is left to fetch
	used    timeline.Time
	ahead   readAhead
}

func (d *DB) queue(lane timeline.Lane) *Queue {
	q := d.queues[lane]
	if q == nil {
		q = &Queue{Lane: lane, db: d, next: store.End()}
		d.queues[lane] = q
	}
	return q
}

// Queues yields the queues that hold anything, and drops those that have long been empty.
func (tx *Tx) Queues() iter.Seq[*Queue] {
	return func(yield func(*Queue) bool) {
		for lane, q := range tx.db.queues {
			if q.Due() <= Forever {
				q.used = tx.now
				if !yield(q) {
					return
				}
			} else if tx.now > q.used.Add(Residence) {
				delete(tx.db.queues, lane)
			}
		}
	}
}

// enqueue gives r its place in a queue. One that is far off, or for which there is
// no room, is left for the queue to find in the store.
func (d *DB) enqueue(r *Record, task timeline.Task, due, now timeline.Time) {
	if d.queues == nil || task == timeline.Flight {
		return // queues are read from the store after recovery, and only then does Flight matter
	}
	if due <= now.Add(nearFuture) {
		if q := d.queue(r.Lane(task)); len(q.near) < maxNear {
			q.insert(store.Place{Due: due, ID: r.ID})
			return
		}
		d.memory.hurry(r)
	}
	r.unlisted |= 1 << task
}

// Requeue puts back a message that was taken from its queue with [Queue.Skip].
func (tx *Tx) Requeue(r *Record, task timeline.Task) {
	if entry := r.Entry(task); entry.Due != 0 && r.unlisted&(1<<task) == 0 {
		tx.db.queue(entry.Lane).insert(store.Place{Due: entry.Due, ID: r.ID})
		tx.db.Wake()
	}
}

func (q *Queue) insert(p store.Place) {
	if n := len(q.near); n == 0 || q.near[n-1].Compare(p) < 0 {
		q.near = append(q.near, p)
	} else if i, found := slices.BinarySearchFunc(q.near, p, store.Place.Compare); !found {
		q.near = slices.Insert(q.near, i, p)
	}
}

// stored notes that the store now has a place that is not in memory.
func (q *Queue) stored(p store.Place) {
	q.ahead.firstStored = earlier(q.ahead.firstStored, p)
	if p.Compare(q.next) < 0 {
		before, _ := slices.BinarySearchFunc(q.fetched, p, store.Place.Compare)
		q.fetched = q.fetched[:before]
		q.next = p
	}
}

func earlier(p, q store.Place) store.Place {
	if q.Compare(p) < 0 {
		return q
	}
	return p
}

func (q *Queue) front() store.Place {
	front := q.next
	if len(q.fetched) > 0 {
		front = q.fetched[0]
	}
	if len(q.near) > 0 {
		return earlier(front, q.near[0])
	}
	return front
}

// first returns the record at the front, and whether that can be said without the store.
func (q *Queue) first() (r *Record, known bool) {
	front := q.front()
	if len(q.fetched) == 0 && front == q.next {
		return nil, false
	}
	return q.db.tx.known(front.ID)
}

// Due returns a time before which nothing in the queue is due.
func (q *Queue) Due() timeline.Time { return q.front().Due }

// Peek returns the first message if it is due, and leaves it in the queue. It never reads the store:
// if that has the first message, it returns nil, and the message is read before the next frame.
func (q *Queue) Peek(now timeline.Time) *Record {
	for q.db.failure == nil && q.Due() <= now {
		r, known := q.first()
		if !known {
			q.ahead.ranOut = true
			q.db.Wake()
			return nil
		}
		r = q.db.usable(r)
		if r != nil && r.Entry(q.Task) == (timeline.Entry{Lane: q.Lane, Due: q.Due()}) {
			return r
		}
		q.Skip()
	}
	return nil
}

// Loading reports whether Peek has returned nil only because the first message is yet to be read.
func (q *Queue) Loading() bool { return q.ahead.ranOut }

// Skip drops the place of the message that Peek has just returned.
func (q *Queue) Skip() {
	front := q.front()
	if len(q.near) > 0 && q.near[0] == front {
		q.near = q.near[1:]
	}
	if len(q.fetched) > 0 && q.fetched[0] == front {
		q.fetched = q.fetched[1:]
	}
	q.db.memory.dropReadAhead(front.ID)
}

// Queued passes the ids in a lane to visit, up to size at a time, outside any transaction. They include every
// message that is in it from the call until its turn. It ends early if visit returns an error.
func (d *DB) Queued(ctx context.Context, lane timeline.Lane, size int, visit func([]timeline.ID) error) error {
	var near []store.Place
	err := d.WaitStored(ctx, func(*Tx) {
		if q := d.queues[lane]; q != nil {
			near = slices.Clone(q.near)
		}
	})
	if err != nil {
		return err
	}
	visitPlaces := func(places []store.Place) error {
		ids := make([]timeline.ID, len(places))
		for i, p := range places {
			ids[i] = p.ID
		}
		return errors.Join(visit(ids), ctx.Err())
	}
	for places := range slices.Chunk(near, size) {
		if err := visitPlaces(places); err != nil {
			return err
		}
	}
	for from := (store.Place{}); from != store.End(); {
		var places []store.Place
		if places, from, err = d.Store.Places(lane, from, size); err != nil {
			return err
		}
		if err := visitPlaces(places); err != nil {
			return err
		}
	}
	return nil
}
