package store

import (
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

const (
	// scheduleEvery is how often the database is asked for work that it has not announced.
	scheduleEvery = 100 * time.Millisecond
	// compactionBackoff follows a failure. Pebble would try again at once, and for ever if a file is damaged.
	compactionBackoff = 5 * time.Second
)

// A scheduler lets as many compactions run as the database allows, like Pebble's own.
// But it begins none before start, because [pebble.Open] would wait seconds
// for it, and none for a while after one has failed.
type scheduler struct {
	db      pebble.DBForCompaction
	wake    chan struct{}
	stop    chan struct{}
	granter sync.WaitGroup

	mu         sync.Mutex
	started    bool
	running    int
	lastFailed time.Time
}

func newScheduler() *scheduler {
	return &scheduler{wake: make(chan struct{}, 1), stop: make(chan struct{})}
}

func (s *scheduler) start() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.started = true
	s.granter.Go(s.grantUntilStopped)
}

func (s *scheduler) noteFailure() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastFailed = time.Now()
}

func (s *scheduler) grantUntilStopped() {
	for tick := time.Tick(scheduleEvery); ; {
		select {
		case <-tick:
		case <-s.wake:
		case <-s.stop:
			return
		}
		for s.reserve() {
			if waiting, _ := s.db.GetWaitingCompaction(); !waiting || !s.db.Schedule(s) {
				s.release()
				break
			}
		}
	}
}

func (s *scheduler) reserve() bool {
	allowed := s.db.GetAllowedWithoutPermission()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.started || s.running >= allowed || time.Since(s.lastFailed) < compactionBackoff {
		return false
	}
	s.running++
	return true
}

func (s *scheduler) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running--
}

// The rest implements [pebble.CompactionScheduler] and [pebble.CompactionGrantHandle].

func (s *scheduler) Register(_ int, db pebble.DBForCompaction) { s.db = db }

func (s *scheduler) Unregister() {
	s.mu.Lock()
	s.started = false
	s.mu.Unlock()
	close(s.stop)
	s.granter.Wait()
}

func (s *scheduler) TrySchedule() (bool, pebble.CompactionGrantHandle) { return s.reserve(), s }

func (s *scheduler) UpdateGetAllowedWithoutPermission() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *scheduler) Done() {
	s.release()
	s.UpdateGetAllowedWithoutPermission()
}

func (*scheduler) Started()                                          {}
func (*scheduler) MeasureCPU(pebble.CompactionGoroutineKind)         {}
func (*scheduler) CumulativeStats(pebble.CompactionGrantHandleStats) {}
