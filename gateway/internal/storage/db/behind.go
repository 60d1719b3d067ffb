package db

import (
	"cmp"
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// maxAged bounds the messages that one turn stores because of their age.
const maxAged = 4096

// A listing is a place that its lane must hear of once the store has it.
type listing struct {
	lane  timeline.Lane
	place store.Place
}

// storeBehind adds to the open batch the urgent records, those that changed
// before cutoff, and as many more as keep memory within its bounds.
func (b *Book) storeBehind(cutoff timeline.Time) {
	m := b.memory
	slices.SortFunc(m.urgent, byID) // Pebble takes ascending keys fastest
	for _, r := range m.urgent {
		if r.urgent = false; r.changedIn != 0 {
			b.put(r)
		}
	}
	m.urgent = emptied(m.urgent)
	// A change that seems to lie ahead was made before the clock was set back.
	aged := func(r *Record) bool { return r.changedAt <= cutoff || r.changedAt > cutoff.Add(2*Residence) }
	oldest := m.oldest()
	for n := 0; oldest != nil && (aged(oldest) || m.overfull()); n, oldest = n+1, m.oldest() {
		if n >= maxAged && !m.overfull() {
			b.Wake()
			break
		}
		b.put(oldest)
	}
	m.lull()
	b.open.batch.Mark = store.Mark{Replay: b.sequence, LastID: b.lastID, Counted: max(b.counted, b.sequence-1), Totals: b.totals, Tainted: b.tainted}
	if oldest != nil {
		b.open.batch.Mark.Replay = oldest.changedIn
	}
}

func byID(x, y *Record) int { return cmp.Compare(x.ID, y.ID) }

func (b *Book) put(r *Record) {
	b.memory.unchanged(r)
	b.rouse(r)
	b.fail(b.open.batch.Put(r.Message, r.log, r.stored))
	r.stored = len(r.log)
	b.writing(r)
}

func (b *Book) writing(r *Record) {
	for task, due := range r.Dues() {
		if due != 0 && r.unlisted&(1<<task) != 0 {
			b.open.listings = append(b.open.listings, listing{r.Lane(timeline.Task(task)), store.Place{Due: due, ID: r.ID}})
		}
	}
	r.unlisted = 0
	r.holds++
	b.open.written = append(b.open.written, r)
}

// landAll commits batches in order, so that the journal's writer never waits for Pebble.
func (b *Book) landAll(landing <-chan *turn) {
	var err error
	for t := range landing {
		if err == nil {
			err = b.Store.Commit(&t.batch)
		}
		b.landingRoom.Release(t.weight())
		b.Lock()
		if b.fail(err); err == nil {
			b.landedAll(t)
		}
		b.Unlock()
	}
}

// landedAll lets go of the records that the store now has.
func (b *Book) landedAll(t *turn) {
	for _, l := range t.listings {
		b.lane(l.lane).stored(l.place)
		b.Wake()
	}
	for _, r := range t.written {
		b.memory.release(r)
	}
	for _, effect := range t.stored {
		effect()
	}
	b.landed = t.batch.Mark.Replay
	b.recycle(t)
}

// storeNow commits the open batch. The writer is not running, and the open frame is empty.
func (b *Book) storeNow() error {
	t := b.open
	b.open = b.newTurn()
	if b.failure != nil {
		return b.failure
	}
	b.fail(b.Store.Commit(&t.batch))
	b.landedAll(t)
	return b.failure
}

// storeAll empties memory into the store, as storeNow does.
func (b *Book) storeAll(whole bool) error {
	for b.storeBehind(store.End().Due); b.memory.changes > 0; b.storeBehind(store.End().Due) {
		if err := b.storeNow(); err != nil {
			return err
		}
	}
	b.open.batch.Mark.Whole = whole
	return b.storeNow()
}
