package store_test

import (
	"bytes"
	"log/slog"
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/store"
)

func TestLookupSeesEachBatchAndLetsTheStoreClose(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	s, err := store.Open(t.TempDir(), store.Options{Log: slog.Default(), DiskFull: func() {}})
	must(err)
	m, batch := &timeline.Message{ID: 1 << 20}, new(store.Batch)
	expect := func(log []byte, handles int) {
		t.Helper()
		must(s.Commit(batch))
		got, err := s.Lookup().Log(m.ID)
		must(err)
		ids, err := s.Lookup().WithHandle(timeline.RequestHandle("app", "key"))
		must(err)
		if !bytes.Equal(got, log) || len(ids) != handles {
			t.Fatalf("got the log %q and the ids %v, want %q and %d", got, ids, log, handles)
		}
	}
	expect(nil, 0)

	e := &timeline.Event{Kind: timeline.KindAccepted, At: 1, Envelope: &timeline.Envelope{Account: "app", RequestKey: "key"}}
	log := e.Append(nil, m.ID)
	must(m.Fold(log))
	must(batch.Put(m, log, 0))
	expect(log, 1)

	must(s.Flush())
	batch.Delete(m)
	expect(nil, 0)
	must(s.Close())
}
