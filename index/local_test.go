package index_test

import (
	"slices"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/index/local"
)

type source struct {
	logs   map[timeline.ID][]byte
	recent []timeline.ID
}

func (s *source) Recent(*index.Query) []timeline.ID  { return slices.Clone(s.recent) }
func (s *source) Log(id timeline.ID) ([]byte, error) { return s.logs[id], nil }

// localIndex keeps record n where place says: in the store, in memory, or in both.
func localIndex(t *testing.T, all []record, place func(n int) (stored, recent bool)) *local.Index {
	db, err := pebble.Open("", &pebble.Options{FS: vfs.NewMem(), Comparer: local.Comparer()})
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	s, batch := &source{logs: make(map[timeline.ID][]byte)}, db.NewBatch()
	for n, r := range all {
		m := timeline.Message{ID: id(n)}
		s.logs[m.ID] = r.log(n)
		must(t, m.Fold(s.logs[m.ID]))
		stored, recent := place(n)
		if stored {
			must(t, batch.Set(local.RecordKey(nil, m.ID), s.logs[m.ID], nil))
			local.Keys(&m, nil, func(key []byte) { must(t, batch.Set(key, nil, nil)) })
		}
		if recent {
			s.recent = append(s.recent, m.ID)
		}
	}
	must(t, batch.Commit(nil))
	return &local.Index{DB: db, Source: s, Decode: decode}
}

func inStore(int) (stored, recent bool) { return true, false }

func TestLocalIndexKeepsTheContract(t *testing.T) {
	for name, place := range map[string]func(int) (bool, bool){
		"stored":    inStore,
		"in memory": func(int) (bool, bool) { return false, true },
		"mixed":     func(n int) (bool, bool) { return n%3 != 0, n%3 != 1 },
	} {
		t.Run(name, func(t *testing.T) { contract(t, localIndex(t, records(), place)) })
	}
}

func TestLocalSearchStopsAtItsBoundAndGoesOnFromThere(t *testing.T) {
	filler := outbound(envelope("app", sender, handset), "", 0)
	x := localIndex(t, append(records()[:2], slices.Repeat([]record{filler}, local.MaxExamined)...), inStore)
	page, err := x.Search(t.Context(), index.Query{Carrier: "zeta"})
	if err != nil || !page.StoppedEarly || len(page.Messages) > 0 {
		t.Fatalf("got %+v, %v", page, err)
	}
	if rest := pages(t, x, index.Query{Carrier: "zeta", Cursor: page.Cursor}); len(rest) != 1 || rest[0].ID != id(1).String() {
		t.Errorf("after the cursor come %+v", rest)
	}
}

func TestOftenReusedCarrierIDGivesItsNewestMessages(t *testing.T) {
	reused := outbound(envelope("app", sender, handset), "acme", 0, "A")
	x := localIndex(t, append(records()[:2], slices.Repeat([]record{reused}, 20)...), inStore)
	for key, want := range map[string][]timeline.ID{"a": {id(21), id(20), id(19)}, "a1": {id(0), id(1)}, "a2": nil} {
		if got, err := local.WithCarrierKey(x.DB, key, 3); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s gives %v, %v; want %v", key, got, err, want)
		}
	}
}
