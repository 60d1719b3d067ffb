// Package store is the journal's snapshot, in Pebble: each message's log and the
// keys that are derived from it, which make up the queues, timers and search index.
//
// It has no write-ahead log of its own. Each batch records the journal frame
// from which replay must begin, and batches reach the disk in order, so whatever
// a crash leaves is a consistent earlier state.
//
// A read that meets a damaged file returns a [damage.Error], and the store notes it in
// its register. Queues are read past the damage, so that the other messages still leave.
package store

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"log/slog"
	"sync"

	"github.com/cockroachdb/pebble/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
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
	dir        string // of Pebble's files
	log        *slog.Logger
	db         *pebble.DB
	lookup     Lookup
	counts     Counts
	usageCache map[UsageKey]Usage
	exporting  bool
	lastChange uint64
	endMarkers endMarkers
	removed    map[string]*removals // by list

	damage     *damage.Register
	holes      holeCache
	open       context.Context // ends when Close begins
	beginClose context.CancelFunc
	checks     sync.RWMutex // each holds it for reading, so that the store is not closed under one
}

// Flush puts every committed batch on the disk.
func (s *Store) Flush() error { return s.db.Flush() }

// Reader gives package local its view.
func (s *Store) Reader() pebble.Reader { return s.db }

// Log returns a message's events, or nil if it is not stored.
func (s *Store) Log(id timeline.ID) ([]byte, error) {
	log, err := s.get(local.RecordKey(nil, id))
	if damage.Is(err) {
		s.damage.SetAside(id)
	}
	return log, err
}

func (s *Store) get(key []byte) ([]byte, error) {
	value, closer, err := s.db.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, s.ReadError(err)
	}
	return bytes.Clone(value), closer.Close()
}

// scan passes the pairs from low up to high to visit, until it returns false. It fails if any is damaged.
func (s *Store) scan(low, high []byte, visit func(key, value []byte) bool) error {
	return s.scanIn(s.db, low, high, visit)
}

// scanReadable is scan for work that goes on without what is damaged. That is reported all the same.
func (s *Store) scanReadable(low, high []byte, visit func(key, value []byte) bool) error {
	return s.register(s.scan(low, high, visit))
}

// Records passes the readable messages with ids from low up to high to visit,
// until it returns false. The log is valid only during the call.
func (s *Store) Records(low, high timeline.ID, visit func(id timeline.ID, log []byte) bool) error {
	return s.register(s.EveryRecord(low, high, visit))
}

// EveryRecord is Records for work that must not pass over any. If some are damaged, it returns a [damage.Error].
func (s *Store) EveryRecord(low, high timeline.ID, visit func(id timeline.ID, log []byte) bool) error {
	return s.scan(local.RecordKey(nil, low), local.RecordKey(nil, max(low, high)), func(key, log []byte) bool { return visit(idOf(key), log) })
}

const idLength = 8

func idOf(key []byte) timeline.ID {
	return timeline.ID(binary.BigEndian.Uint64(key[len(key)-idLength:]))
}

// Mark ties the store to the journal.
type Mark struct {
	Replay    uint64 // the first frame that the store may lack
	LastID    timeline.ID
	Counted   uint64 // the last frame whose events are in Totals and in the usage
	Totals    Totals
	ScrubFrom timeline.ID // if not zero, files may still hold what was redacted or erased from this id on
	Complete  bool        // it lacks nothing, so it can do without its journal
}

// firstMark is that of a new store.
func firstMark() Mark { return Mark{Replay: 1, Complete: true} }

// Mark returns the mark of the last batch.
func (s *Store) Mark() (Mark, error) {
	value, err := s.get([]byte(markKey))
	if err != nil || value == nil {
		return firstMark(), err
	}
	var m Mark
	_, err = binary.Decode(value, binary.BigEndian, &m)
	return m, err
}
