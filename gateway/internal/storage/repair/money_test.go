package repair

import (
	"log/slog"
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

func TestRepairKeepsBalancesAndCountsLostMessagesAsRemoved(t *testing.T) {
	open := func(dir string) *store.Store {
		s, err := store.Open(dir, store.Options{Log: slog.New(slog.DiscardHandler), DiskFull: func() {}})
		must(t, err)
		return s
	}
	accepted := timeline.Event{Kind: timeline.KindAccepted, At: 1, Envelope: &timeline.Envelope{Account: "app", Units: 1, Price: 30}}
	m := &timeline.Message{ID: 1 << 20}
	log := accepted.Append(nil, m.ID)
	must(t, m.Fold(log))
	// The account has spent 100, and only one of its messages is left.
	for name, c := range map[string]struct{ sum, usage int64 }{"both are whole": {100, 100}, "the sum is lost": {0, 100}, "usage is older": {100, 60}} {
		dir := t.TempDir()
		damaged, batch := open(dir), new(store.Batch)
		must(t, batch.Put(m, log, 0))
		batch.Count(store.Spent.Of("app"), c.sum)
		batch.Count(store.ReturnedCredit.Of("app"), 7)
		batch.UsageRow(store.UsageKey{Account: "app"})[store.Revenue] = c.usage
		must(t, damaged.Commit(batch))
		must(t, damaged.Flush())
		must(t, damaged.Close())

		s := open(t.TempDir())
		_, err := s.Salvage(dir, func() error { return nil })
		must(t, err)
		must(t, new(repair).balance(s, new(losses)))
		for sum, want := range map[store.Sum]int64{store.Spent: 100, store.SpentOnRemoved: 70, store.ReturnedCredit: 7} {
			if got := s.Counts()[sum.Of("app")]; got != want {
				t.Errorf("%s: sum %#x is %d, want %d", name, byte(sum), got, want)
			}
		}
		must(t, s.Close())
	}
}
