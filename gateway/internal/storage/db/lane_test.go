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

// laneModel is the timers' lane as a plain map.
type laneModel struct {
	book    *Book
	now     timeline.Time
	due     map[timeline.ID]timeline.Time
	pending map[timeline.ID]bool // far off and not yet stored, so the lane need not know of them
}

func (m *laneModel) drawDue(t *rapid.T) timeline.Time {
	return m.now.Add(time.Duration(rapid.IntRange(1, 8).Draw(t, "due")) * Residence / 2)
}

func (m *laneModel) drawID(t *rapid.T) timeline.ID {
	if len(m.due) == 0 {
		t.Skip()
	}
	return rapid.SampledFrom(slices.Sorted(maps.Keys(m.due))).Draw(t, "message")
}

func (m *laneModel) set(id timeline.ID, due timeline.Time) {
	if m.due[id] != due {
		m.due[id], m.pending[id] = due, due > m.now.Add(2*Residence)
	}
}

func (m *laneModel) close(id timeline.ID) {
	m.book.Record(m.book.Get(id), &timeline.Event{Kind: timeline.KindClosed, At: m.now, State: timeline.Cancelled})
	delete(m.due, id)
}

func (m *laneModel) Add(t *rapid.T) {
	due := m.drawDue(t)
	for range rapid.SampledFrom([]int{1, 3, fetchSize + 1}).Draw(t, "messages") {
		r := m.book.New(m.now)
		m.book.Record(r, accepted(m.now, due))
		m.set(r.ID, due)
	}
}

func (m *laneModel) Move(t *rapid.T) {
	id, e := m.drawID(t), accepted(m.now, m.drawDue(t))
	e.Kind = timeline.KindReplaced
	m.book.Record(m.book.Get(id), e)
	m.set(id, e.Envelope.SendAt)
}

func (m *laneModel) Cancel(t *rapid.T) { m.close(m.drawID(t)) }

func (m *laneModel) Store(t *rapid.T) {
	if err := m.book.storeAll(false); err != nil {
		t.Fatal(err)
	}
	clear(m.pending)
}

func (m *laneModel) Reopen(t *rapid.T) {
	m.Store(t)
	var err error
	if m.book, err = Open(context.Background(), m.book.Options); err != nil {
		t.Fatal(err)
	}
}

func (m *laneModel) Take(t *rapid.T) {
	m.take(t, m.drawDue(t), rapid.IntRange(1, fetchSize).Draw(t, "messages"))
}

func (m *laneModel) take(t *rapid.T, upTo timeline.Time, n int) {
	for range n {
		got := store.Place{Due: upTo + 1}
		r := m.book.lane(timeline.Lane{Task: timeline.Timer}).Peek(upTo)
		if r != nil {
			if got = (store.Place{Due: r.SendAt, ID: r.ID}); m.due[r.ID] != got.Due || got.Due > upTo {
				t.Fatalf("at %d the lane gives %v, which is due at %d", upTo, got, m.due[r.ID])
			}
		}
		for id, due := range m.due {
			if earlier := (store.Place{Due: due, ID: id}); !m.pending[id] && earlier.Compare(got) < 0 {
				t.Fatalf("the lane gives %v before %v", got, earlier)
			}
		}
		if r == nil {
			return
		}
		m.close(r.ID)
	}
}

func (m *laneModel) Check(t *rapid.T) {
	if backlog := m.book.Count(store.Counter{Account: "app"}); m.book.failure != nil || backlog != int64(len(m.due)) {
		t.Fatalf("the backlog is %d, want %d (%v)", backlog, len(m.due), m.book.failure)
	}
}

func TestLaneGivesEachMessageOnceAndInOrderFromMemoryOrStore(t *testing.T) {
	o := options(t, new(memoryJournal))
	rapid.Check(t, func(t *rapid.T) {
		m := &laneModel{now: 1_800_000_000_000, due: make(map[timeline.ID]timeline.Time), pending: make(map[timeline.ID]bool)}
		var err error
		if m.book, err = Open(context.Background(), o); err != nil {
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
