package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
	"github.com/smsgw/smsgw/gateway/internal/storage/tablefile"
	"github.com/smsgw/smsgw/index/local"
)

// Folder is where Pebble's files are in a data folder.
const Folder = "store"

// Open opens the store in a data folder that has passed [CheckFormat], or creates it.
// It reads only what a start needs. If that is damaged, it returns a [damage.Error].
func Open(dataDir string, o Options) (*Store, error) {
	s := newStore(dataDir, o)
	if _, err := tablefile.CheckManifest(s.dir); err != nil {
		return nil, err
	}
	if err := RequireFormat(dataDir, FirstFormat); err != nil {
		return nil, err
	}
	volume, err := vfs.Default.GetDiskUsage(dataDir)
	if err != nil {
		return nil, fmt.Errorf("measuring the store's disk: %w", err)
	}
	tuning := tuningFor(volume.TotalBytes)
	s.endMarkers.every = tuning.endMarkersEvery
	compactions := newScheduler()
	if err := s.openDB(s.pebbleOptions(o, tuning, compactions)); err != nil {
		return nil, err
	}
	compactions.start()
	if err := errors.Join(s.loadCounts(), s.openChanges(o.Export)); err != nil {
		return nil, errors.Join(fmt.Errorf("opening the store: %w", err), s.Close())
	}
	if o.Damage != nil {
		s.checks.RLock()
		go func() {
			defer s.checks.RUnlock()
			s.checkInBackground(s.open)
		}()
	}
	return s, nil
}

// Inspect opens a store only for reading, so that even a damaged one is left as it is. It returns nil if there is none.
func Inspect(dataDir string) (*Store, error) { return inspect(dataDir, true) }

func inspect(dataDir string, checkSizes bool) (*Store, error) {
	o := Options{Log: slog.New(slog.DiscardHandler), DiskFull: func() {}}
	s := newStore(dataDir, o)
	if exists, err := tablefile.CheckManifest(s.dir); !exists || err != nil {
		return nil, err
	}
	options := s.pebbleOptions(o, tuningFor(0), newScheduler())
	options.ReadOnly = true
	options.DisableConsistencyCheck = !checkSizes
	if err := s.openDB(options); err != nil {
		return nil, err
	}
	return s, nil
}

// ReadMark returns the mark of a store that is not open, and changes nothing.
func ReadMark(dataDir string) (Mark, error) {
	s, err := Inspect(dataDir)
	if s == nil {
		return firstMark(), err
	}
	mark, err := s.Mark()
	if err == nil && mark == firstMark() {
		// Tables that the manifest does not list are of a first flush that was cut off, or else the manifest has lost its end.
		var tables []string
		tables, err = tablefile.Paths(s.dir)
		mark.Complete = len(tables) == 0
	}
	return mark, errors.Join(err, s.Close())
}

func newStore(dataDir string, o Options) *Store {
	s := &Store{dataDir: dataDir, dir: filepath.Join(dataDir, Folder), log: o.Log, damage: o.Damage, exporting: o.Export != ""}
	if s.damage == nil {
		s.damage = damage.NewRegister(o.Log)
	}
	s.holes.byPath = make(map[string][]tablefile.Hole)
	s.lookup.store = s
	return s
}

func (s *Store) openDB(options *pebble.Options) (err error) {
	s.db, err = pebble.Open(s.dir, options)
	if err != nil {
		return s.openError(err, !options.DisableConsistencyCheck)
	}
	s.open, s.beginClose = context.WithCancel(context.Background())
	s.lookup.records.reader = &local.RecordLookup{DB: s.db}
	s.lookup.terms.reader = &local.TermLookup{DB: s.db}
	return nil
}

// openError names the tables that are missing or of the wrong size, if that is why Pebble did not open.
func (s *Store) openError(cause error, sizesChecked bool) error {
	cause = damage.OfParse(s.dir, cause)
	if !damage.Is(cause) {
		return fmt.Errorf("opening the store: %w", cause)
	}
	if !sizesChecked {
		return cause
	}
	tables, err := readManifest(s.dataDir)
	if err != nil {
		return cause
	}
	if findings := wrongSizes(s.dir, tables); findings != nil {
		return damage.AsError(findings...)
	}
	return cause
}

// readManifest returns the tables that a store should have.
func readManifest(dataDir string) ([]pebble.SSTableInfo, error) {
	s, err := inspect(dataDir, false)
	if s == nil {
		return nil, err
	}
	// The usual way to list them fails if one is missing.
	var tables []pebble.SSTableInfo
	for _, level := range s.db.DebugCurrentVersion().Levels {
		for table := range level.All() {
			tables = append(tables, pebble.SSTableInfo{TableInfo: table.TableInfo(), BackingSSTNum: table.TableBacking.DiskFileNum})
		}
	}
	return tables, s.Close()
}

func wrongSizes(dir string, tables []pebble.SSTableInfo) (findings []damage.Finding) {
	for _, table := range tables {
		path := tablePath(dir, table)
		if info, err := os.Stat(path); err != nil {
			findings = append(findings, damage.Found(path, "it is missing"))
		} else if info.Size() != int64(table.Size) {
			findings = append(findings, damage.Found(path, "it has %d bytes, and had %d", info.Size(), table.Size))
		}
	}
	return findings
}

// Close does not flush: what was not flushed is replayed at the next start.
func (s *Store) Close() error {
	s.beginClose()
	s.checks.Lock() // for good
	s.lookup.reset()
	return s.db.Close()
}
