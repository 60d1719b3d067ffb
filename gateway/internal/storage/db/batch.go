package db

import (
	"context"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/journal"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// spareBatches is how many are kept for their buffers.
const spareBatches = 8

// A batch is what is collected between two writes to the journal.
type batch struct {
	frame     journal.Frame
	before    []func(context.Context) error // the writes that the frame waits for
	answers   []func(error)
	effects   []func()
	snapshots []*Snapshot // to take when it is sealed

	hasChanges bool // for the store
	changes    store.Batch
	written    []*Record     // that are in changes
	places     []queuedPlace // that their queues must hear of once the store has them
	onCommit   []func()      // to run then, with the lock held
}

type queuedPlace struct {
	lane  timeline.Lane
	place store.Place
}

func (b *batch) weight() int64 { return int64(min(len(b.written), maxUncommittedRecords)) }

func (d *DB) newBatch() *batch {
	select {
	case b := <-d.spare:
		return b
	default:
		return new(batch)
	}
}

func (d *DB) recycle(b *batch) {
	b.answers = emptied(b.answers)
	b.effects = emptied(b.effects)
	b.written = emptied(b.written)
	b.places = emptied(b.places)
	b.before, b.onCommit, b.snapshots = nil, nil, nil
	b.hasChanges = false
	b.frame.Reset()
	select {
	case d.spare <- b:
	default:
	}
}

// emptied keeps a slice's memory, and nothing that it pointed to.
func emptied[T any](s []T) []T {
	clear(s)
	return s[:0]
}
