// Package store is the journal's snapshot, in Pebble: each message's log and the
// keys that are derived from it, which make up the queues, timers and search index.
//
// It has no write-ahead log of its own. Each batch records the journal frame
// from which replay must begin, and batches reach the disk in order, so whatever
// a crash leaves is a consistent earlier state.
package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index/local"
)

// The first byte of each key, beside those of package local.
const (
	counterPrefix = 'n' // state, day, account → count
	lanePrefix    = 'q' // lane, due, id
	usagePrefix   = 'u' // slot, account, carrier, country → usage
	changePrefix  = 'x' // serial → ids that the exporter has yet to send

	markKey   = "z mark"
	exportKey = "z export"
)

// Store is an open database. Reads are safe from any goroutine; [Store.Commit] has one caller at a time.
type Store struct {
	dataDir    string
	db         *pebble.DB
	lookup     Lookup
	counts     Counts
	meters     map[Meter]Usage
	exporting  bool
	lastChange uint64
	endMarkers endMarkers
	removed    map[string]*removals // by list
}

// Open opens the store in a data folder that has passed [CheckFormat], or creates it.
func Open(dataDir string, o Options) (*Store, error) {
	if err := RequireFormat(dataDir, FirstFormat); err != nil {
		return nil, err
	}
	volume, err := vfs.Default.GetDiskUsage(dataDir)
	if err != nil {
		return nil, fmt.Errorf("measuring the store's disk: %w", err)
	}
	tuning := tuningFor(volume.TotalBytes)
	compactions := newScheduler()
	db, err := pebble.Open(filepath.Join(dataDir, "store"), o.pebble(tuning, compactions))
	if err != nil {
		return nil, fmt.Errorf("opening the store: %w", err)
	}
	compactions.start()
	s := &Store{dataDir: dataDir, db: db, endMarkers: endMarkers{every: tuning.endMarkersEvery}, exporting: o.Export != ""}
	s.lookup.records.reader = &local.RecordLookup{DB: db}
	s.lookup.terms.reader = &local.TermLookup{DB: db}
	if err := errors.Join(s.loadCounts(), s.openChanges(o.Export)); err != nil {
		return nil, errors.Join(fmt.Errorf("opening the store: %w", err), db.Close())
	}
	return s, nil
}

// Close does not flush: what was not flushed is replayed at the next start.
func (s *Store) Close() error {
	s.lookup.reset()
	return s.db.Close()
}

// Flush puts every committed batch on the disk.
func (s *Store) Flush() error { return s.db.Flush() }

// Reader gives package local its view.
func (s *Store) Reader() pebble.Reader { return s.db }

// Log returns a message's events, or nil if it is not stored.
func (s *Store) Log(id timeline.ID) ([]byte, error) { return s.get(local.RecordKey(nil, id)) }

func (s *Store) get(key []byte) ([]byte, error) {
	value, closer, err := s.db.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading the store: %w", err)
	}
	return bytes.Clone(value), closer.Close()
}

// scan passes the pairs from low up to high to visit, until it returns false.
func (s *Store) scan(low, high []byte, visit func(key, value []byte) bool) error {
	it, err := s.db.NewIter(&pebble.IterOptions{LowerBound: low, UpperBound: high})
	if err == nil {
		for ok := it.First(); ok && visit(it.Key(), it.Value()); {
			ok = it.Next()
		}
		err = it.Close()
	}
	if err != nil {
		return fmt.Errorf("reading the store: %w", err)
	}
	return nil
}

// Records passes the stored messages with ids from low up to high to visit,
// until it returns false. The log is valid only during the call.
func (s *Store) Records(low, high timeline.ID, visit func(id timeline.ID, log []byte) bool) error {
	return s.scan(local.RecordKey(nil, low), local.RecordKey(nil, max(low, high)), func(key, log []byte) bool { return visit(idOf(key), log) })
}

const idLength = 8

func idOf(key []byte) timeline.ID {
	return timeline.ID(binary.BigEndian.Uint64(key[len(key)-idLength:]))
}

// Mark ties the store to the journal.
type Mark struct {
	Replay  uint64 // the first frame that the store may lack
	LastID  timeline.ID
	Counted uint64 // the last frame whose events are in Totals and in the usage
	Totals  Totals
	Tainted timeline.ID // if not zero, files may still hold what was redacted or erased from this id on
	Whole   bool        // it lacks nothing, so it can do without its journal
}

// Mark returns the mark of the last batch.
func (s *Store) Mark() (Mark, error) {
	value, err := s.get([]byte(markKey))
	if err != nil || value == nil {
		return Mark{Replay: 1, Whole: true}, err
	}
	var m Mark
	_, err = binary.Decode(value, binary.BigEndian, &m)
	return m, err
}
