package db

import (
	"context"
	"flag"
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// The same cases run each time; -rapid.seed=0 tries new ones.
func init() { _, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "25") }

// queueModel is the timers' queue as a plain map.
type queueModel struct {
	db      *DB
	now     timeline.Time
	due     map[timeline.ID]timeline.Time
	pending map[timeline.ID]bool // far off and not yet stored, so the queue need not know of them
}

func (m *queueModel) drawDue(t *rapid.T) timeline.Time {
	return m.now.Add(time.Duration(rapid.IntRange(1, 8).Draw(t, "due")) * Residence / 2)
}

func (m *queueModel) drawID(t *rapid.T) timeline.ID {
	if len(m.due) == 0 {
		t.Skip()
	}
	return rapid.SampledFrom(slices.Sorted(maps.Keys(m.due))).Draw(t, "message")
}

func (m *queueModel) set(id timeline.ID, due timeline.Time) {
	if m.due[id] != due {
		m.due[id], m.pending[id] = due, due > m.now.Add(2*Residence)
	}
}

func (m *queueModel) close(id timeline.ID) {
	direct(m.db).Record(direct(m.db).Message(id), timeline.Event{Kind: timeline.KindClosed, At: m.now, State: timeline.Cancelled})
	delete(m.due, id)
}

func (m *queueModel) Add(t *rapid.T) {
	due := m.drawDue(t)
	for range rapid.SampledFrom([]int{1, 3, 4*minReadAhead + 1}).Draw(t, "messages") {
		r := direct(m.db).New()
		direct(m.db).Record(r, accepted(m.now, due))
		m.set(r.ID, due)
	}
}

func (m *queueModel) Move(t *rapid.T) {
	id, e := m.drawID(t), accepted(m.now, m.drawDue(t))
	e.Kind = timeline.KindReplaced
	direct(m.db).Record(direct(m.db).Message(id), e)
	m.set(id, e.Envelope.SendAt)
}

func (m *queueModel) Cancel(t *rapid.T) { m.close(m.drawID(t)) }

func (m *queueModel) Store(t *rapid.T) {
	if err := m.db.storeAll(); err != nil {
		t.Fatal(err)
	}
	clear(m.pending)
}

func (m *queueModel) Reopen(t *rapid.T) {
	m.Store(t)
	var err error
	if m.db, err = Open(context.Background(), m.db.Options); err != nil {
		t.Fatal(err)
	}
}

func (m *queueModel) Take(t *rapid.T) {
	m.take(t, m.drawDue(t), rapid.IntRange(1, 4*minReadAhead).Draw(t, "messages"))
}

func (m *queueModel) take(t *rapid.T, upTo timeline.Time, n int) {
	for range n {
		got := store.Place{Due: upTo + 1}
		r := peek(m.db.queue(timeline.Lane{Task: timeline.Timer}), upTo)
		if r != nil {
			if got = (store.Place{Due: r.SendAt, ID: r.ID}); m.due[r.ID] != got.Due || got.Due > upTo {
				t.Fatalf("at %d the queue gives %v, which is due at %d", upTo, got, m.due[r.ID])
			}
		}
		for id, due := range m.due {
			if earlier := (store.Place{Due: due, ID: id}); !m.pending[id] && earlier.Compare(got) < 0 {
				t.Fatalf("the queue gives %v before %v", got, earlier)
			}
		}
		if r == nil {
			return
		}
		m.close(r.ID)
	}
}

func (m *queueModel) Check(t *rapid.T) {
	if backlog := direct(m.db).Count(store.Counter{Account: "app"}); m.db.failure != nil || backlog != int64(len(m.due)) {
		t.Fatalf("the backlog is %d, want %d (%v)", backlog, len(m.due), m.db.failure)
	}
}

func TestQueueGivesEachMessageOnceAndInOrderFromMemoryOrStore(t *testing.T) {
	o := options(t, new(memoryJournal))
	rapid.Check(t, func(t *rapid.T) {
		m := &queueModel{now: 1_800_000_000_000, due: make(map[timeline.ID]timeline.Time), pending: make(map[timeline.ID]bool)}
		o.Clock = m.now.UTC
		var err error
		if m.db, err = Open(context.Background(), o); err != nil {
			t.Fatal(err)
		}
		defer func() { // leaves the store empty for the next case
			for id := range m.due {
				m.close(id)
			}
			m.Store(t)
		}()
		t.Repeat(rapid.StateMachineActions(m))
		m.Store(t)
		m.take(t, m.now.Add(time.Hour), len(m.due)+1)
	})
}

// peek is Peek with the read-ahead that the writer would make at that time.
func peek(q *Queue, now timeline.Time) *Record {
	d := q.db
	defer func(clock func() time.Time) { d.Clock = clock }(d.Clock)
	d.Clock = func() time.Time { return min(now, q.Due()).UTC() }
	r := q.Peek(now)
	for r == nil && q.Loading() {
		d.ReadAhead()
		r = q.Peek(now)
	}
	return r
}
