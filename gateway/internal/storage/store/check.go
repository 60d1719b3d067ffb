package store

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/cockroachdb/pebble/v2"
	"golang.org/x/time/rate"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
	"github.com/smsgw/smsgw/gateway/internal/storage/tablefile"
	"github.com/smsgw/smsgw/index/local"
)

// The background check begins soon after the start, reads so fast, and then rests ten times as long as it took.
const (
	firstCheckAfter = 2 * time.Second
	checkRate       = 4 << 20 // bytes a second
	minCheckRest    = time.Minute
)

// checkInBackground reads the files again and again until ctx ends, so that damage is found before a message needs what it hides.
func (s *Store) checkInBackground(ctx context.Context) {
	limiter := rate.NewLimiter(checkRate, checkRate)
	unpaid := 0
	pace := func(length int) error {
		const step = checkRate / 4 // waiting for each block would cost more than reading it
		for unpaid += length; unpaid >= step; unpaid -= step {
			if err := limiter.WaitN(ctx, step); err != nil {
				return err
			}
		}
		return ctx.Err()
	}
	for rest := firstCheckAfter; sleep.For(ctx, rest); {
		began := time.Now()
		if err := s.checkFiles(pace); err != nil && ctx.Err() == nil {
			s.log.Warn("the store's files could not be checked", "error", err)
		}
		rest = max(minCheckRest, 10*time.Since(began))
	}
}

// Verify reads every file and every key of the store, and adds what is wrong to [Store.Damage].
// Its error is only that it could not finish. It may run beside [Store.Close], which ends it.
func (s *Store) Verify(ctx context.Context) error {
	if !s.checks.TryRLock() {
		return nil // the store is closed, and nobody depends on it
	}
	defer s.checks.RUnlock()
	ended := func() error { return errors.Join(ctx.Err(), s.open.Err()) }
	if err := s.checkFiles(func(int) error { return ended() }); err != nil {
		return err
	}
	snapshot := s.Snapshot()
	return errors.Join(s.register(snapshot.checkKeys(ended)), snapshot.Close())
}

// register takes the findings of a [damage.Error], and returns any other error.
func (s *Store) register(err error) error {
	if !damage.Is(err) {
		return err
	}
	s.damage.Add(damage.FindingsOf(err)...)
	return nil
}

// checkFiles reads from the files themselves, and not through Pebble's cache.
func (s *Store) checkFiles(pace func(length int) error) error {
	_, err := tablefile.CheckManifest(s.dir)
	if err := s.register(err); err != nil {
		return err
	}
	tables, err := listTables(s.db)
	if err != nil {
		return err
	}
	for _, table := range tables {
		err := tablefile.Check(tablePath(s.dir, table), int64(table.Size), pace)
		if err != nil && !s.stillHas(table) {
			continue // a compaction has replaced it
		}
		if err := s.register(err); err != nil {
			return err
		}
	}
	return nil
}

// checkCopy keeps one node's damage from spreading to another.
func checkCopy(dataDir string) error {
	s, err := Inspect(dataDir)
	if s == nil {
		return err
	}
	err = errors.Join(s.checkFiles(func(int) error { return nil }), s.Close())
	if findings := s.damage.Findings(); findings != nil { // not a damage.Error, for this node's own files are sound
		return fmt.Errorf("the copy is damaged, as its source may be: %s: %s", filepath.Base(findings[0].File), findings[0].Problem)
	}
	return err
}

func (s *Store) stillHas(table pebble.SSTableInfo) bool {
	tables, err := listTables(s.db)
	return err != nil || slices.ContainsFunc(tables, func(t pebble.SSTableInfo) bool { return t.FileNum == table.FileNum })
}

func listTables(db *pebble.DB) ([]pebble.SSTableInfo, error) {
	levels, err := db.SSTables()
	return slices.Concat(levels...), err
}

func tablePath(dir string, table pebble.SSTableInfo) string {
	return filepath.Join(dir, fmt.Sprintf("%06d.sst", uint64(table.BackingSSTNum)))
}

// checkKeys finds what checksums cannot: a log that does not fold, or queues and search keys that are not those of the records.
// It compares the two sets of keys by the sums of their hashes, which takes no memory.
func (s *Snapshot) checkKeys(ended func() error) error {
	var want, got uint64
	var scratch [512]byte
	var unreadable error
	err := s.Records(func(id timeline.ID, log []byte) error {
		m := &timeline.Message{ID: id}
		if err := m.Fold(log); err != nil {
			unreadable = s.store.Unreadable(id, err)
			return ended()
		}
		derivedKeys(m, scratch[:0], func(key []byte) { want += xxhash.Sum64(key) })
		return ended()
	})
	for _, prefix := range []byte{lanePrefix, local.TermPrefix} {
		err = errors.Join(err, s.store.scanIn(s.view, []byte{prefix}, []byte{prefix + 1}, func(key, _ []byte) bool {
			got += xxhash.Sum64(key)
			return ended() == nil
		}))
	}
	if err := ended(); err != nil {
		return err
	}
	if err = errors.Join(err, unreadable); err == nil && got != want {
		err = damage.AsError(damage.Found(s.store.dir, "its queues and search keys are not those of its messages"))
	}
	return err
}
