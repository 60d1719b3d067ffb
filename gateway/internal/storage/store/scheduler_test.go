package store

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

// busyDB always has a compaction waiting, and allows two at once.
type busyDB struct{ begun atomic.Int32 }

func (*busyDB) GetAllowedWithoutPermission() int { return 2 }
func (*busyDB) GetWaitingCompaction() (bool, pebble.WaitingCompaction) {
	return true, pebble.WaitingCompaction{}
}
func (db *busyDB) Schedule(pebble.CompactionGrantHandle) bool { db.begun.Add(1); return true }

func TestCompactionsWaitForTheStartAndBackOffAfterAFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, db := newScheduler(), new(busyDB)
		expect := func(after time.Duration, begun int32) {
			t.Helper()
			time.Sleep(after)
			synctest.Wait()
			if got := db.begun.Load(); got != begun {
				t.Fatalf("%d compactions have begun, want %d", got, begun)
			}
		}
		s.Register(2, db)
		if granted, _ := s.TrySchedule(); granted {
			t.Fatal("a compaction may begin while the store opens")
		}
		s.start()
		expect(time.Second, 2)
		s.Done()
		expect(0, 3)
		s.noteFailure()
		s.Done()
		expect(compactionBackoff/2, 3)
		expect(compactionBackoff, 4)
		s.Unregister()
	})
}
