package store

import (
	"bytes"
	"log/slog"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
	"github.com/smsgw/smsgw/index/local"
)

const sampleSize = 1500

func quietOptions() Options { return Options{Log: slog.New(slog.DiscardHandler), DiskFull: func() {}} }

// sample writes a store of queued messages, some of which a second flush has removed again. It returns the others' logs.
func sample(t *testing.T) (dir string, logs map[timeline.ID][]byte) {
	dir, logs = t.TempDir(), make(map[timeline.ID][]byte)
	s, err := Open(dir, quietOptions())
	must(t, err)
	batch := new(Batch)
	for id := timeline.ID(1); id <= sampleSize; id++ {
		m, log := queued(t, id)
		must(t, batch.Put(m, log, 0))
		logs[id] = log
	}
	must(t, s.Commit(batch))
	must(t, s.Flush())
	for id := timeline.ID(1); id <= 20; id++ {
		m, _ := queued(t, id)
		batch.Delete(m)
		delete(logs, id)
	}
	must(t, s.Commit(batch))
	must(t, s.deleteDeadRange(local.RecordKey(nil, 1), local.RecordKey(nil, 11)))
	must(t, s.Flush())
	must(t, s.Close())
	return dir, logs
}

// tableOf returns the path of the largest table whose keys begin so.
func tableOf(t *testing.T, dir string, prefix ...byte) string {
	tables, err := readManifest(dir)
	must(t, err)
	tables = slices.DeleteFunc(tables, func(table pebble.SSTableInfo) bool { return !bytes.HasPrefix(table.Smallest.UserKey, prefix) })
	return tablePath(filepath.Join(dir, Folder), slices.MaxFunc(tables, func(a, b pebble.SSTableInfo) int { return int(a.Size) - int(b.Size) }))
}

// change edits a file, and returns a function that puts it back.
func change(t *testing.T, path string, edit func([]byte) []byte) (undo func()) {
	content, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, edit(slices.Clone(content)), 0o600))
	return func() { must(t, os.WriteFile(path, content, 0o600)) }
}

func zeroTheMiddle(b []byte) []byte {
	clear(b[len(b)/3:][:8])
	return b
}

func records(t *testing.T, s *Store) map[timeline.ID][]byte {
	logs := make(map[timeline.ID][]byte)
	must(t, s.Records(0, math.MaxUint64, func(id timeline.ID, log []byte) bool { logs[id] = slices.Clone(log); return true }))
	return logs
}

func TestUnreadableRecordsAreSetAsideAndTheRestIsRead(t *testing.T) {
	dir, logs := sample(t)
	path := tableOf(t, dir, local.RecordPrefix)
	change(t, path, zeroTheMiddle)
	s, err := Open(dir, quietOptions())
	must(t, err)
	defer func() { must(t, s.Close()) }()
	unreadable := 0
	for _, id := range slices.Sorted(maps.Keys(logs)) {
		log, err := s.Lookup().Log(id)
		if damage.Is(err) {
			unreadable++
		} else if err != nil || !bytes.Equal(log, logs[id]) {
			t.Fatalf("%v reads as %q: %v", id, log, err)
		}
	}
	if findings := s.Damage().Findings(); len(findings) != 1 || findings[0].File != path {
		t.Errorf("the findings are %v", findings)
	}
	scanned := len(records(t, s))
	if unreadable == 0 || unreadable > sampleSize/8 || s.Damage().SetAsideCount() != unreadable || scanned < len(logs)-unreadable {
		t.Errorf("of %d, %d are unreadable, %d are set aside, and a scan finds %d", len(logs), unreadable, s.Damage().SetAsideCount(), scanned)
	}
}

func TestQueuesAreReadPastDamage(t *testing.T) {
	for name, c := range map[string]struct {
		task      timeline.Task
		edit      func([]byte) []byte
		leastLeft int
	}{
		"a block of the queue":    {task: timeline.Send, edit: zeroTheMiddle, leastLeft: sampleSize * 3 / 4},
		"all of another's tables": {task: timeline.Timer, edit: func(b []byte) []byte { clear(b); return b }, leastLeft: sampleSize - 23},
	} {
		dir, _ := sample(t)
		change(t, tableOf(t, dir, lanePrefix, byte(c.task)), c.edit)
		s, err := Open(dir, quietOptions())
		must(t, err)
		lane := timeline.Lane{Task: timeline.Send, Account: "a"}
		lanes, err := s.QueueFronts()
		must(t, err)
		places, _, err := s.Places(lane, Place{}, sampleSize)
		must(t, err)
		if lanes[lane].ID != 21 || len(places) < c.leastLeft || places[len(places)-1].ID != sampleSize || len(s.Damage().Findings()) != 1 {
			t.Errorf("%s: the lanes are %v, %d places are left, and the findings are %v", name, lanes, len(places), s.Damage().Findings())
		}
		must(t, s.Close())
	}
}

func TestBackgroundCheckFindsWhatNobodyReads(t *testing.T) {
	t.Parallel()
	dir, _ := sample(t)
	change(t, tableOf(t, dir, []byte(local.StatePrefix)...), zeroTheMiddle)
	o := quietOptions()
	o.Damage = damage.NewRegister(o.Log)
	s, err := Open(dir, o)
	must(t, err)
	for end := time.Now().Add(time.Minute); len(o.Damage.Findings()) == 0; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatal("the damage was not found")
		}
	}
	must(t, s.Close())
}

func TestVerifyFindsWrongKeysAndLogsUnderGoodChecksums(t *testing.T) {
	m, _ := queued(t, 100)
	for name, spoil := range map[string]func(*Batch){
		"nothing":        func(*Batch) {},
		"a missing key":  func(b *Batch) { b.derive(m, true); b.ops = b.ops[:1] },
		"a stray key":    func(b *Batch) { b.add(appendPlace(appendLane(nil, timeline.Lane{}), Place{ID: 5}), nil, false) },
		"a nonsense log": func(b *Batch) { b.add(local.RecordKey(nil, m.ID), []byte("nonsense"), false) },
	} {
		dir, _ := sample(t)
		s, err := Open(dir, quietOptions())
		must(t, err)
		batch := new(Batch)
		spoil(batch)
		must(t, s.Commit(batch))
		must(t, s.Verify(t.Context()))
		if findings := s.Damage().Findings(); (len(findings) == 0) != (name == "nothing") {
			t.Errorf("with %s, the findings are %v", name, findings)
		}
		must(t, s.Close())
	}
}

// The footer has no checksum, so each of its bits is tried.
func TestFlippedBitIsFoundOrHarmless(t *testing.T) {
	t.Parallel()
	dir, logs := sample(t)
	path, random := tableOf(t, dir, local.RecordPrefix), rand.New(rand.NewPCG(1, 1))
	const footerBits = 53 * 8
	step := 1
	if testing.Short() {
		step = 13
	}
	for i := 0; i < footerBits+100; i += step {
		undo := change(t, path, func(b []byte) []byte {
			bit := 8*len(b) - 1 - i
			if i >= footerBits {
				bit = random.IntN(8 * len(b))
			}
			b[bit/8] ^= 1 << (bit % 8)
			return b
		})
		s, err := Inspect(dir)
		must(t, err)
		must(t, s.checkFiles(func(int) error { return nil }))
		found := len(s.Damage().Findings()) > 0
		if got := records(t, s); !found && !maps.EqualFunc(got, logs, bytes.Equal) {
			t.Errorf("flip %d goes unnoticed, and leaves %d records", i, len(got))
		}
		must(t, s.Close())
		undo()
	}
}

func TestSalvageSavesOrNamesEachRecord(t *testing.T) {
	t.Parallel()
	dir, logs := sample(t)
	table := tableOf(t, dir, local.RecordPrefix)
	manifests, err := filepath.Glob(filepath.Join(dir, Folder, "MANIFEST-*"))
	must(t, err)
	for name, c := range map[string]struct {
		path     string
		edit     func([]byte) []byte
		mostLost int
	}{
		"no damage":           {path: table, edit: func(b []byte) []byte { return b }},
		"a flipped bit":       {path: table, edit: func(b []byte) []byte { b[len(b)/3] ^= 4; return b }},
		"no footer":           {path: table, edit: func(b []byte) []byte { return b[:len(b)-10] }},
		"a damaged manifest":  {path: manifests[0], edit: zeroTheMiddle},
		"half of a manifest":  {path: manifests[0], edit: func(b []byte) []byte { return b[:len(b)/2] }},
		"a damaged block":     {path: table, edit: zeroTheMiddle, mostLost: sampleSize / 8},
		"half of a table":     {path: table, edit: func(b []byte) []byte { return b[:len(b)/2] }, mostLost: sampleSize * 2 / 3},
		"nothing of a table":  {path: table, edit: func([]byte) []byte { return nil }, mostLost: sampleSize},
		"no keys for a state": {path: tableOf(t, dir, []byte(local.StatePrefix)...), edit: func([]byte) []byte { return nil }},
	} {
		undo := change(t, c.path, c.edit)
		s, err := Open(t.TempDir(), quietOptions())
		must(t, err)
		salvaged, err := s.Salvage(dir, func() error { return nil })
		must(t, err)
		want := maps.Clone(logs)
		maps.DeleteFunc(want, func(id timeline.ID, _ []byte) bool { return salvaged.Lost[id] })
		got := records(t, s)
		if !maps.EqualFunc(got, want, bytes.Equal) || len(got)+len(salvaged.Lost) != len(logs) || len(salvaged.Lost) > c.mostLost {
			t.Errorf("%s: of %d, %d are saved and %d named as lost", name, len(logs), len(got), len(salvaged.Lost))
		}
		must(t, s.Verify(t.Context()))
		if backlog := s.Counts()[Counter{State: timeline.Queued}]; s.Damage().Findings() != nil || backlog != int64(len(got)) {
			t.Errorf("%s: the new store counts %d of %d, and has the findings %v", name, backlog, len(got), s.Damage().Findings())
		}
		must(t, s.Close())
		undo()
	}
}

func TestDamagedManifestIsRefusedBeforePebbleDeletesTables(t *testing.T) {
	dir, _ := sample(t)
	manifests, err := filepath.Glob(filepath.Join(dir, Folder, "MANIFEST-*"))
	must(t, err)
	undo := change(t, manifests[0], zeroTheMiddle)
	if _, err := Open(dir, quietOptions()); !damage.Is(err) {
		t.Fatalf("opening gives %v", err)
	}
	undo()
	change(t, manifests[0], func(b []byte) []byte { return append(b, "a torn write"...) })
	s, err := Open(dir, quietOptions())
	must(t, err)
	must(t, s.Close())
}
