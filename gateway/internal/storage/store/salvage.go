package store

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
	"github.com/smsgw/smsgw/gateway/internal/storage/tablefile"
	"github.com/smsgw/smsgw/index/local"
)

// Salvaged is what [Store.Salvage] has found of a damaged store, beside what it has saved.
type Salvaged struct {
	// Mark is the newest that could be read.
	Mark Mark
	// NeedsNoJournal is what that mark claimed. The new store does not claim it yet.
	NeedsNoJournal bool
	// Lost are the records that could not be read, and for each whether a queue or a timer still had it.
	Lost map[timeline.ID]bool
	// Reverted are those of which a newer version may have been in a damaged file.
	Reverted map[timeline.ID]bool
	// Notes say what else may be missing.
	Notes []string
}

// A hole is a range of keys, without its ends, in which a table had versions up to a sequence that cannot be read.
type hole struct {
	after, before []byte
	newest        uint64
}

func (h hole) contains(key []byte) bool {
	return bytes.Compare(h.after, key) < 0 && bytes.Compare(key, h.before) < 0
}

// Salvage fills an empty store with all that can be read of the one in another data folder, and derives the queues,
// search keys and counts anew. It calls pace before each batch, and stops if that fails. The caller must flush.
func (s *Store) Salvage(dataDir string, pace func() error) (*Salvaged, error) {
	v := &salvage{
		Salvaged: Salvaged{Mark: Mark{Replay: 1}, Lost: make(map[timeline.ID]bool), Reverted: make(map[timeline.ID]bool)},
		into:     s, pace: pace, saved: make(map[timeline.ID]bool), counts: make(Counts),
	}
	// What a migration changes is derived anew, as the latest format has it.
	if err := s.RequireFormat(Format); err != nil {
		return nil, err
	}
	v.batch.SetFormatState(FormatState{Format: Format})
	tables, err := v.survey(dataDir, pace)
	if err != nil {
		return nil, err
	}
	if err := tablefile.Merge(tables, v.add); err != nil {
		return nil, err
	}
	if err := v.commit(); err != nil {
		return nil, err
	}
	counts := s.Counts()
	for counter, n := range v.counts {
		if counter.Day != 0 { // these also cover messages that have been purged
			counts[counter] = max(counts[counter], n)
		}
	}
	if err := s.salvageSums(&counts, v.counts); err != nil {
		return nil, err
	}
	s.SetCounts(&v.batch, counts)
	v.Mark.LastID = max(v.Mark.LastID, v.lastID)
	return &v.Salvaged, v.commit()
}

type salvage struct {
	Salvaged
	into   *Store
	pace   func() error
	holes  []hole               // among the records
	saved  map[timeline.ID]bool // the records in those that another table had
	counts Counts               // as they were stored
	lastID timeline.ID
	batch  Batch
	size   int // of the batch
}

// survey reads the tables that the manifest lists, and any newer. If the manifest is not to be trusted, it reads them all.
// An obsolete table does little harm then, since each key says how new it is.
func (v *salvage) survey(dataDir string, pace func() error) ([]*tablefile.Survey, error) {
	dir := filepath.Join(dataDir, Folder)
	listed, err := readManifest(dataDir)
	if err != nil && !damage.Is(err) {
		return nil, err
	}
	paths, err := tablefile.Paths(dir)
	if err != nil {
		return nil, err
	}
	infos := make(map[string]*pebble.SSTableInfo)
	newest, complete := "", len(listed) > 0
	for i, table := range listed {
		path := tablePath(dir, table)
		infos[path] = &listed[i]
		if compareNames(path, newest) > 0 {
			newest = path
		}
		if !slices.Contains(paths, path) {
			paths = append(paths, path)
			complete = false
		}
	}
	var tables []*tablefile.Survey
	for _, path := range paths {
		if complete && infos[path] == nil && compareNames(path, newest) < 0 {
			continue
		}
		table, err := tablefile.Salvage(path)
		if err != nil {
			return nil, err
		}
		if infos[path] != nil || !complete { // any other was still being written
			v.noteHoles(path, table, infos[path])
		}
		tables = append(tables, table)
		if err := pace(); err != nil {
			return nil, err
		}
	}
	return tables, nil
}

// compareNames orders the paths of tables by their numbers.
func compareNames(a, b string) int {
	if len(a) != len(b) {
		return len(a) - len(b)
	}
	return bytes.Compare([]byte(a), []byte(b))
}

// noteHoles works out what a table's damage means. info is nil if the manifest does not list it.
func (v *salvage) noteHoles(path string, table *tablefile.Survey, info *pebble.SSTableInfo) {
	if len(table.Holes) == 0 && !table.DeletionsLost {
		return
	}
	note := func(format string, args ...any) {
		v.Notes = append(v.Notes, filepath.Base(path)+": "+fmt.Sprintf(format, args...))
	}
	var whole hole
	switch {
	case info != nil:
		first := info.Smallest.UserKey
		whole = hole{after: first[:len(first)-1], before: justAfter(info.Largest.UserKey), newest: uint64(info.LargestSeqNum)}
		if len(first) == 1+idLength && first[0] == local.RecordPrefix {
			whole.after = local.RecordKey(nil, max(idOf(first), 1)-1)
		}
	case table.FirstKey != nil:
		whole = hole{after: table.FirstKey[:1], before: endOfFamily(table.FirstKey), newest: ^uint64(0)}
	}
	switch family := whole.after; {
	case len(family) == 0:
		note("nothing of it can be read, and what it held is unknown")
	case isDerived(family), family[0] == changePrefix: // they are made again
	case family[0] == local.RecordPrefix:
		note("messages that were purged or erased may be back")
		for _, h := range table.Holes {
			v.holes = append(v.holes, hole{after: firstOf(h.After, whole.after), before: firstOf(h.Before, whole.before), newest: whole.newest})
		}
	case len(table.Holes) > 0:
		note("usage, or the counts of the ledger, the caps and the balances, may be wrong")
	}
}

func firstOf(key, fallback []byte) []byte {
	if key == nil {
		return fallback
	}
	return key
}

// add takes the keys in order, so the records come before the keys that are derived from them.
func (v *salvage) add(e tablefile.Entry) error {
	switch key := e.Key; {
	case key[0] == local.RecordPrefix:
		if err := v.addRecord(e); err != nil {
			return err
		}
	case isDerived(key):
		v.noteIfLost(idOf(key), key[0] == lanePrefix)
		return nil
	case key[0] == counterPrefix:
		v.counts[counterOf(key)], _ = binary.Varint(e.Value)
	case string(key) == markKey:
		_, err := binary.Decode(e.Value, binary.BigEndian, &v.Mark)
		v.NeedsNoJournal = v.Mark.Complete
		v.Mark.Complete = false
		return err
	case string(key) == formatKey:
		return checkReadable(int(binary.BigEndian.Uint64(e.Value)), v.into.dataDir)
	case key[0] == changePrefix, string(key) == exportKey: // without them, everything is exported again
	default:
		v.batch.add(key, e.Value, false)
	}
	v.size += len(e.Key) + len(e.Value)
	if v.size < 1<<20 {
		return nil
	}
	return v.commit()
}

func (v *salvage) addRecord(e tablefile.Entry) error {
	m := &timeline.Message{ID: idOf(e.Key)}
	v.lastID = m.ID
	if m.Fold(e.Value) != nil {
		v.Lost[m.ID] = false
		return nil
	}
	for _, h := range v.holes {
		if !h.contains(e.Key) {
			continue
		}
		v.saved[m.ID] = true
		if e.Sequence <= h.newest {
			v.Reverted[m.ID] = true
		}
	}
	return v.batch.Put(m, e.Value, 0)
}

// noteIfLost names a lost record by a key that still points at it.
func (v *salvage) noteIfLost(id timeline.ID, queued bool) {
	key := local.RecordKey(v.batch.scratch[:0], id)
	wasQueued, known := v.Lost[id]
	if known || (!v.saved[id] && slices.ContainsFunc(v.holes, func(h hole) bool { return h.contains(key) })) {
		v.Lost[id] = wasQueued || queued
	}
}

func (v *salvage) commit() error {
	if err := v.pace(); err != nil {
		return err
	}
	v.batch.Mark, v.size = v.Mark, 0
	return v.into.Commit(&v.batch)
}
