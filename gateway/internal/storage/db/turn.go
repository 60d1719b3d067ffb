package db

import (
	"github.com/smsgw/smsgw/gateway/internal/storage/journal"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// spareTurns is how many are kept for their buffers.
const spareTurns = 8

// A turn is what is collected between two writes to the journal.
type turn struct {
	frame    journal.Frame
	answers  []func(error)
	effects  []func()
	stored   []func() // to run when the batch has landed
	cuts     []*Cut   // to take when it is sealed
	batch    store.Batch
	written  []*Record
	listings []listing
}

func (t *turn) weight() int64 { return int64(min(len(t.written), maxLandingRecords)) }

func (b *Book) newTurn() *turn {
	select {
	case t := <-b.spare:
		return t
	default:
		return new(turn)
	}
}

func (b *Book) recycle(t *turn) {
	t.answers, t.effects, t.written, t.listings = emptied(t.answers), emptied(t.effects), emptied(t.written), emptied(t.listings)
	t.stored, t.cuts = nil, nil
	t.frame.Reset()
	select {
	case b.spare <- t:
	default:
	}
}

// emptied keeps a slice's memory, and nothing that it pointed to.
func emptied[T any](s []T) []T {
	clear(s)
	return s[:0]
}
