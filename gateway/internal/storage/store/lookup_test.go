package store

import (
	"bytes"
	"log/slog"
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
)

func TestLookupSeesEachBatchAndLetsTheStoreClose(t *testing.T) {
	s, err := Open(t.TempDir(), Options{Log: slog.Default(), DiskFull: func() {}})
	must(t, err)
	m, batch := &timeline.Message{ID: 1 << 20}, new(Batch)
	expect := func(log []byte, handles int) {
		t.Helper()
		must(t, s.Commit(batch))
		got, err := s.Lookup().Log(m.ID)
		must(t, err)
		ids, err := s.Lookup().WithHandle(timeline.RequestHandle("app", "key"))
		must(t, err)
		if !bytes.Equal(got, log) || len(ids) != handles {
			t.Fatalf("got the log %q and the ids %v, want %q and %d", got, ids, log, handles)
		}
	}
	expect(nil, 0)

	e := &timeline.Event{Kind: timeline.KindAccepted, At: 1, Envelope: &timeline.Envelope{Account: "app", RequestKey: "key"}}
	log := e.Append(nil, m.ID)
	must(t, m.Fold(log))
	must(t, batch.Put(m, log, 0))
	expect(log, 1)

	must(t, s.Flush())
	batch.Delete(m)
	expect(nil, 0)
	must(t, s.Close())
}
