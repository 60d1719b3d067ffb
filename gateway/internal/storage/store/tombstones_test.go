package store

import (
	"log/slog"
	"math"
	"slices"
	"testing"

	"github.com/cockroachdb/pebble/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index/local"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func queued(t *testing.T, id timeline.ID) (*timeline.Message, []byte) {
	account := "a"
	if id%1000 == 499 {
		account = "b"
	}
	e := &timeline.Event{Kind: timeline.KindAccepted, At: timeline.Time(id), Envelope: &timeline.Envelope{Account: account, Expires: timeline.Time(id) + 1e9}}
	m, log := &timeline.Message{ID: id}, e.Append(nil, id)
	must(t, m.Fold(log))
	return m, log
}

// stepsToFront counts the keys, dead or alive, that are read to find the first from a key on.
func stepsToFront(t *testing.T, s *Store, from []byte) uint64 {
	it, err := s.db.NewIter(&pebble.IterOptions{LowerBound: from})
	must(t, err)
	it.First()
	defer func() { must(t, it.Close()) }()
	return it.Stats().InternalStats.PointCount
}

func TestDrainedQueueKeepsItsRestAndIsQuickToRead(t *testing.T) {
	const total, straggler = coverAfter + 500, coverAfter + 400 // it is still there when all around it have gone
	s, err := Open(t.TempDir(), Options{Log: slog.Default(), DiskFull: func() {}})
	must(t, err)
	batch := new(Batch)
	put := func(id timeline.ID) { m, log := queued(t, id); must(t, batch.Put(m, log, 0)) }
	commit := func() { must(t, s.Commit(batch)); must(t, s.Flush()) }
	for id := timeline.ID(1); id <= total; id++ {
		put(id)
	}
	commit()
	for id := timeline.ID(1); id <= total-2; id++ {
		if m, _ := queued(t, id); id != straggler {
			batch.Delete(m)
		}
	}
	commit()
	for _, from := range [][]byte{{lanePrefix}, {lanePrefix, byte(timeline.Timer)}, []byte("ss"), local.RecordKey(nil, 0)} {
		if steps := stepsToFront(t, s, from); steps >= 1000 {
			t.Errorf("it takes %d steps to the front of %q", steps, from)
		}
	}

	put(2) // into the range that was deleted
	commit()
	var stored []timeline.ID
	must(t, s.Records(0, math.MaxUint64, func(id timeline.ID, _ []byte) bool { stored = append(stored, id); return true }))
	if want := []timeline.ID{2, straggler, total - 1, total}; !slices.Equal(stored, want) {
		t.Errorf("the store has %v, want %v", stored, want)
	}
	for lane, want := range map[timeline.Lane][]timeline.ID{
		{Task: timeline.Send, Account: "a"}: {2, straggler, total},
		{Task: timeline.Send, Account: "b"}: {total - 1},
		{Task: timeline.Timer}:              stored,
	} {
		places, _, err := s.Places(lane, Place{}, 10)
		must(t, err)
		if !slices.EqualFunc(places, want, func(p Place, id timeline.ID) bool { return p.ID == id }) {
			t.Errorf("%+v has %v, want %v", lane, places, want)
		}
	}
	must(t, s.Close())
}
