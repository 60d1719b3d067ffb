package migrate_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/migrate"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/index/local"
)

const (
	records = 7000 // three batches and a half
	batches = 4
)

var (
	quiet     = slog.New(slog.DiscardHandler)
	converted = store.Counter{Account: "converted"}
)

func open(t testing.TB, dir string) *store.Store {
	t.Helper()
	s, err := store.Open(dir, store.Options{Log: quiet, DiskFull: func() {}})
	rig.Must(t, err)
	return s
}

// fill returns a folder with queued messages to national numbers, whose search keys are those of the numbers with a prefix.
func fill(t testing.TB, count int, prefix string) string {
	t.Helper()
	dir := t.TempDir()
	s := open(t, dir)
	at := timeline.At(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))
	batch := &store.Batch{Mark: store.Mark{Replay: 77}}
	for i := range count {
		id := batch.Mark.LastID.Next(at, 1)
		batch.Mark.LastID = id
		to := timeline.Address{Addr: strconv.Itoa(7700000000 + i)}
		e := timeline.Event{Kind: timeline.KindAccepted, At: at, Envelope: &timeline.Envelope{Account: "app", To: to, Units: 1, Expires: at.Add(time.Hour)}}
		m, log := &timeline.Message{ID: id}, e.Append(nil, id)
		rig.Must(t, m.Fold(log))
		m.To.Addr = prefix + m.To.Addr
		rig.Must(t, batch.Put(m, log, 0))
		if i%1000 == 999 {
			rig.Must(t, s.Commit(batch))
		}
	}
	rig.Must(t, errors.Join(s.Commit(batch), s.Flush(), s.Close()))
	return dir
}

// rekey files every message under its international number. It also counts them, which shows a record that is converted twice.
func rekey(before func()) []migrate.Migration {
	convert := func(m *timeline.Message, batch *store.Batch) error {
		before()
		local.Keys(m, nil, batch.RemoveKey)
		m.To.Addr = "44" + m.To.Addr
		local.Keys(m, nil, batch.AddKey)
		batch.AddCount(converted, 1)
		return nil
	}
	return []migrate.Migration{{To: 2, Convert: convert}}
}

// searchKeys returns the keys that lead to records.
func searchKeys(t *testing.T, s *store.Store) map[string]bool {
	t.Helper()
	it, err := s.Reader().NewIter(nil)
	rig.Must(t, err)
	keys := make(map[string]bool)
	for ok := it.First(); ok; ok = it.Next() {
		if it.Key()[0] == 's' {
			keys[string(it.Key())] = true
		}
	}
	rig.Must(t, it.Close())
	return keys
}

func formatState(t *testing.T, s *store.Store) store.FormatState {
	t.Helper()
	state, err := s.FormatState()
	rig.Must(t, err)
	return state
}

// With these variables the test binary is the process that is killed.
const folderVariable, recordVariable = "MIGRATE_FOLDER", "MIGRATE_KILL_AT"

func TestMain(m *testing.M) {
	if dir := os.Getenv(folderVariable); dir != "" {
		panic(migrateUntilKilled(dir))
	}
	m.Run()
}

// migrateUntilKilled flushes first, as Pebble may at any moment, so that the kill leaves the store between two formats.
func migrateUntilKilled(dir string) error {
	left, err := strconv.Atoi(os.Getenv(recordVariable))
	if err != nil {
		return err
	}
	s, err := store.Open(dir, store.Options{Log: quiet, DiskFull: func() {}})
	if err != nil {
		return err
	}
	return migrate.Run(context.Background(), s, rekey(func() {
		if left--; left == 0 {
			panic(errors.Join(s.Flush(), syscall.Kill(os.Getpid(), syscall.SIGKILL)))
		}
	}), 2, quiet)
}

func killAt(t *testing.T, dir string, record int) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), folderVariable+"="+dir, recordVariable+"="+strconv.Itoa(record))
	out, err := cmd.CombinedOutput()
	rig.Equal(t, "how the process ended", fmt.Sprint(err, string(out)), fmt.Sprint(errors.New("signal: killed"), ""))
}

func TestMigrationThatIsKilledInEachBatchEndsAsOneThatIsNot(t *testing.T) {
	model := open(t, fill(t, records, "44"))
	want := searchKeys(t, model)
	rig.Must(t, model.Close())

	dir := fill(t, records, "")
	resumes := make(map[timeline.ID]bool)
	for batch := range batches {
		if batch == 0 {
			killAt(t, dir, 1)
		} else {
			killAt(t, dir, 2500) // one batch further than the last run
		}
		s := open(t, dir)
		state := formatState(t, s)
		resumes[state.Resume] = true
		rig.Equal(t, "the format halfway", state.Format, 1)
		rig.Equal(t, "the records that are converted", s.Counts()[converted], int64(2000*batch))
		rig.Must(t, s.Close())
		required, err := os.ReadFile(filepath.Join(dir, "format"))
		rig.Must(t, err)
		rig.Equal(t, "the format that an earlier version sees", string(required), "2\n")
	}
	rig.Equal(t, "the places at which it was killed", len(resumes), batches)

	for range 2 { // the second has nothing to do
		s := open(t, dir)
		rig.Must(t, migrate.Run(t.Context(), s, rekey(func() {}), 2, quiet))
		rig.Must(t, s.Close()) // which does not flush
	}
	s := open(t, dir)
	defer func() { rig.Must(t, s.Close()) }()
	mark, err := s.Mark()
	rig.Must(t, err)
	rig.Equal(t, "the first frame to replay", mark.Replay, 77)
	rig.Equal(t, "the state", formatState(t, s), store.FormatState{Format: 2})
	rig.Equal(t, "the records that were converted", s.Counts()[converted], records)
	rig.Equal(t, "whether the keys are those of a store that began with them", maps.Equal(searchKeys(t, s), want), true)
}

func TestStoppedMigrationKeepsItsProgress(t *testing.T) {
	dir := fill(t, records, "")
	s := open(t, dir)
	ctx, stop := context.WithCancel(t.Context())
	err := migrate.Run(ctx, s, rekey(stop), 2, quiet)
	rig.Equal(t, "whether it reports the stop", errors.Is(err, context.Canceled), true)
	rig.Must(t, s.Close())
	s = open(t, dir)
	rig.Equal(t, "the records that are converted", s.Counts()[converted], 2000)
	rig.Must(t, s.Close())
}

func TestMigrationsRunInOrderAndOnlyUpToTheFormatAskedFor(t *testing.T) {
	s := open(t, fill(t, 2, ""))
	defer func() { rig.Must(t, s.Close()) }()
	var ran []int
	var list []migrate.Migration
	for to := 2; to <= 4; to++ {
		list = append(list, migrate.Migration{To: to, Convert: func(*timeline.Message, *store.Batch) error {
			ran = append(ran, to)
			return nil
		}})
	}
	rig.Must(t, migrate.Run(t.Context(), s, list, 3, quiet))
	rig.Equal(t, "what ran", ran, []int{2, 2, 3, 3})
}

func TestFailureNamesTheRecordAndAnUnknownFormatSaysWhatToDo(t *testing.T) {
	s := open(t, fill(t, 1, ""))
	defer func() { rig.Must(t, s.Close()) }()
	mark, err := s.Mark()
	rig.Must(t, err)
	failing := []migrate.Migration{{To: 2, Convert: func(*timeline.Message, *store.Batch) error { return errors.New("odd") }}}
	rig.Contains(t, fmt.Sprint(migrate.Run(t.Context(), s, failing, 2, quiet)), "to format 2: record "+mark.LastID.String()+": odd")
	rig.Equal(t, "the format", formatState(t, s).Format, 1)
	rig.Contains(t, fmt.Sprint(migrate.Run(t.Context(), s, migrate.All(), store.Format+1, quiet)), "run the later version")
}

func TestMalformedRecordDoesNotKeepTheRestFromBeingMigrated(t *testing.T) {
	s := open(t, fill(t, 3, ""))
	defer func() { rig.Must(t, s.Close()) }()
	batch := new(store.Batch)
	rig.Must(t, errors.Join(batch.Put(&timeline.Message{ID: 1}, []byte{0xFF}, 0), s.Commit(batch)))
	rig.Must(t, migrate.Run(t.Context(), s, rekey(func() {}), 2, quiet))
	rig.Equal(t, "the records that were converted", s.Counts()[converted], 3)
}

func TestEachFormatHasItsMigration(t *testing.T) {
	format := store.FirstFormat
	for _, m := range migrate.All() {
		format++
		rig.Equal(t, "the format of: "+m.Purpose, m.To, format)
	}
	rig.Equal(t, "the newest format", format, store.Format)
}

// BenchmarkRekey rewrites every search key of every record. Set the size with -benchtime 1000000x.
func BenchmarkRekey(b *testing.B) {
	s := open(b, fill(b, b.N, ""))
	b.ResetTimer()
	rig.Must(b, migrate.Run(b.Context(), s, rekey(func() {}), 2, quiet))
	b.StopTimer()
	rig.Must(b, s.Close())
}
