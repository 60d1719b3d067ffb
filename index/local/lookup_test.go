package local_test

import (
	"errors"
	"flag"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"pgregory.net/rapid"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index/local"
)

// The same cases run each time; -rapid.seed=0 tries new ones.
func init() { _ = flag.Set("rapid.seed", "1") }

func TestLookupFindsJustWhatIsStoredInAnyOrderOfAsking(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		must := func(err error) {
			if err != nil {
				t.Fatal(err)
			}
		}
		db, err := pebble.Open("", &pebble.Options{FS: vfs.NewMem(), Comparer: local.Comparer()})
		must(err)
		id := func(n int) timeline.ID {
			return timeline.FirstID(timeline.At(time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)) + timeline.Time(n))
		}
		stored := make(map[timeline.ID]string)
		for range 3 {
			for _, n := range rapid.SliceOfN(rapid.IntRange(0, 100), 0, 60).Draw(t, "toggled") {
				if id := id(n); stored[id] == "" {
					stored[id] = id.String()
					must(db.Set(local.RecordKey(nil, id), []byte(stored[id]), pebble.NoSync))
				} else {
					delete(stored, id)
					must(db.Delete(local.RecordKey(nil, id), pebble.NoSync))
				}
			}
			must(db.Flush())
		}
		l, n := local.Lookup{DB: db}, 0
		for _, step := range rapid.SliceOfN(rapid.OneOf(rapid.IntRange(1, 3), rapid.IntRange(0, 120)), 50, 50).Draw(t, "steps") {
			n = (n + step) % 120
			log, err := l.Log(id(n))
			if must(err); string(log) != stored[id(n)] {
				t.Fatalf("got %q for %v, want %q", log, id(n), stored[id(n)])
			}
			if step == 0 {
				must(l.Reset())
			}
		}
		must(errors.Join(l.Reset(), db.Close()))
	})
}
