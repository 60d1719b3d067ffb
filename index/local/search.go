package local

import (
	"context"
	"encoding/binary"
	"errors"
	"iter"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index"
)

// MaxExamined bounds the records that one search reads.
const MaxExamined = 50_000

// Source has the latest state of messages, which may be ahead of the store.
type Source interface {
	// Recent returns the ids of messages that may match q and whose keys may not be stored yet.
	Recent(q *index.Query) []timeline.ID
	// Log returns a message's events, or nil if there is no such message.
	Log(timeline.ID) ([]byte, error)
}

// Index searches a store.
type Index struct {
	DB     pebble.Reader
	Source Source
	Decode index.Decoder
	// Awaited, if it is set, returns the carriers that a queued or scheduled message waits for.
	// A query for a carrier then finds its backlog too.
	Awaited func(*timeline.Message) []string
}

// Search implements [index.Searcher].
func (x *Index) Search(ctx context.Context, q index.Query) (page index.Page, err error) {
	examined := 0
	last := timeline.ID(0)
	for id, err := range x.candidates(&q) {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return index.Page{}, err
		}
		examined++
		if examined > MaxExamined {
			page.Cursor = last
			page.StoppedEarly = len(page.Messages) < q.PageSize()
			break
		}
		shown, ok, err := x.Match(&q, id)
		if err != nil {
			return index.Page{}, err
		}
		if ok && len(page.Messages) == q.PageSize() {
			page.Cursor = last
			break
		}
		last = id
		if ok {
			page.Messages = append(page.Messages, shown)
		}
	}
	return page, nil
}

// Match returns a message if it exists and matches q.
func (x *Index) Match(q *index.Query, id timeline.ID) (index.Message, bool, error) {
	m, log, err := x.match(q, id)
	if m == nil {
		return index.Message{}, false, err
	}
	shown, err := index.Describe(id, log, x.Decode)
	return shown, err == nil, err
}

func (x *Index) match(q *index.Query, id timeline.ID) (*timeline.Message, []byte, error) {
	log, err := x.Source.Log(id)
	if err != nil || log == nil {
		return nil, nil, err
	}
	m := &timeline.Message{ID: id}
	if err := m.Fold(log); err != nil || !x.matches(q, m) {
		return nil, nil, err
	}
	if q.Words != nil {
		if text, _ := m.Text(x.Decode); !q.Says(text) {
			return nil, nil, nil
		}
	}
	return m, log, nil
}

func (x *Index) matches(q *index.Query, m *timeline.Message) bool {
	if q.Carrier == "" || x.Awaited == nil || !m.Backlogged() {
		return q.Matches(m)
	}
	rest := *q
	rest.Carrier = ""
	return rest.Matches(m) && slices.Contains(x.Awaited(m), q.Carrier)
}

// All yields every message that matches q, newest first. Unlike a search it has no bound but ctx.
func (x *Index) All(ctx context.Context, q index.Query) iter.Seq2[*timeline.Message, error] {
	return func(yield func(*timeline.Message, error) bool) {
		for id, err := range x.candidates(&q) {
			var m *timeline.Message
			if err = errors.Join(err, ctx.Err()); err == nil {
				m, _, err = x.match(&q, id)
			}
			if (m != nil || err != nil) && (!yield(m, err) || err != nil) {
				return
			}
		}
	}
}

// candidates yields recent and stored ids, newest first. A message goes from
// memory to the store, so asking in that order misses none.
func (x *Index) candidates(q *index.Query) iter.Seq2[timeline.ID, error] {
	recent := x.Source.Recent(q)
	if q.Group != 0 {
		recent = append(recent, q.Group) // a message that is a group by itself has no key for it
	}
	slices.Sort(recent)
	return Merge(slices.Compact(recent), stored(x.DB, q))
}

// Merge yields each id once, newest first, from a list that is oldest first and a sequence that is newest first.
func Merge(recent []timeline.ID, stored iter.Seq2[timeline.ID, error]) iter.Seq2[timeline.ID, error] {
	return func(yield func(timeline.ID, error) bool) {
		yieldDownTo := func(floor timeline.ID) bool {
			for n := len(recent) - 1; n >= 0 && recent[n] >= floor; n-- {
				id := recent[n]
				recent = recent[:n]
				if id != floor && !yield(id, nil) {
					return false
				}
			}
			return true
		}
		for id, err := range stored {
			if !yieldDownTo(id) || !yield(id, err) {
				return
			}
		}
		yieldDownTo(0)
	}
}

// stored yields, newest first, the ids under the key that narrows q the most.
// They include every stored message that matches q, and may include others.
func stored(db pebble.Reader, q *index.Query) iter.Seq2[timeline.ID, error] {
	return func(yield func(timeline.ID, error) bool) {
		prefix := slices.Clip(prefixFor(q))
		low, high := q.Range()
		it, err := db.NewIter(&pebble.IterOptions{LowerBound: appendID(prefix, low), UpperBound: appendID(prefix, high)})
		if err != nil {
			yield(0, err)
			return
		}
		more := true
		for ok := it.Last(); ok && more; ok = it.Prev() {
			more = yield(timeline.ID(binary.BigEndian.Uint64(it.Key()[len(prefix):])), nil)
		}
		if err := it.Close(); err != nil && more {
			yield(0, err)
		}
	}
}
