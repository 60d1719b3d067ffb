package store

import (
	"log/slog"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
)

func TestFilesOfAscendingKeysDoNotPileUp(t *testing.T) {
	s, err := Open(t.TempDir(), Options{Log: slog.Default(), DiskFull: func() {}})
	must(t, err)
	s.endMarkers.every = tuningFor(1 << 40).endMarkersEvery
	const flushes, families = 40, 7
	batch, id := new(Batch), timeline.ID(0)
	for range flushes {
		for range tuningFor(1<<40).endMarkersEvery / 4 {
			id++
			m, log := queued(t, id)
			must(t, batch.Put(m, log, 0))
		}
		must(t, s.Commit(batch))
		must(t, s.Flush())
	}
	newFiles := func() int64 { return s.db.Metrics().Levels[0].TablesCount }
	for end := time.Now().Add(time.Minute); newFiles() > 12*families; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("%d files of %d flushes are left uncompacted", newFiles(), flushes)
		}
	}
	must(t, s.Close())
}
