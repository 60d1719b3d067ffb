package tablefile

import (
	"bytes"
	"context"
	"errors"
	"io/fs"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/sstable/block"

	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
)

// Hole is where a table had keys that cannot be read. Its ends are the readable keys on either side, or nil for an end of the table.
type Hole struct{ After, Before []byte }

// A rangeDeletion removes the older versions of the keys from start up to end.
type rangeDeletion struct {
	start, end []byte
	sequence   uint64
}

// Survey is what can be saved of a table.
type Survey struct {
	Holes []Hole
	// FirstKey is the first that can be read, if any can.
	FirstKey []byte
	// DeletionsLost says that the table may have had range deletions which cannot be read.
	DeletionsLost bool

	path      string
	blocks    []block.Handle // of keys, and readable
	deletions []rangeDeletion
}

// Salvage reads a table, however damaged. One that is missing is all one hole. A block that is off by one bit is corrected.
func Salvage(path string) (*Survey, error) { return survey(path, true) }

// Holes returns where Pebble itself fails to read a table.
func Holes(path string) ([]Hole, error) {
	s, err := survey(path, false)
	if err != nil {
		return nil, err
	}
	return s.Holes, nil
}

func survey(path string, salvaging bool) (s *Survey, err error) {
	s = &Survey{path: path}
	t, err := openTable(path)
	if errors.Is(err, fs.ErrNotExist) {
		s.Holes, s.DeletionsLost = []Hole{{}}, true
		return s, nil
	}
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, t.file.Close()) }()
	layout, err := t.layout()
	switch {
	case err == nil:
		return s, s.followLayout(t, layout, salvaging)
	case !damage.Is(damage.OfParse(path, err)):
		return nil, err
	case salvaging:
		return s, s.followChecksums(t)
	default:
		s.Holes = []Hole{{}}
		return s, nil
	}
}

// entries returns those of a block, or none if it is bad.
func (t *table) entries(h block.Handle, correct bool) ([]Entry, error) {
	raw, err := t.read(h)
	if err != nil {
		return nil, err
	}
	if isSound(raw) || (correct && damage.CorrectBit(raw, func() bool { return isSound(raw) })) {
		return decode(raw), nil
	}
	return nil, nil
}

func (s *Survey) followLayout(t *table, layout *sstable.Layout, correct bool) error {
	var last []byte
	inHole := false
	for _, h := range dataBlocks(layout) {
		entries, err := t.entries(h, correct)
		if err != nil {
			return err
		}
		if len(entries) == 0 {
			if !inHole && h.Length > emptyBlockLength {
				s.Holes = append(s.Holes, Hole{After: last})
				inHole = true
			}
			continue
		}
		if inHole {
			s.Holes[len(s.Holes)-1].Before, inHole = entries[0].Key, false
		}
		last = s.addKeys(h, entries)
	}
	if layout.RangeDel.Length == 0 {
		return nil
	}
	entries, err := t.entries(layout.RangeDel, correct)
	s.DeletionsLost = len(entries) == 0
	s.addDeletions(entries)
	return err
}

// emptyBlockLength is that of the one block of keys in a table that has none.
const emptyBlockLength = 8

func (s *Survey) followChecksums(t *table) error {
	blocks, err := t.findBlocks()
	if err != nil {
		return err
	}
	var last []byte
	pastKeys := false
	s.DeletionsLost = true
	for _, h := range blocks {
		raw, err := t.read(h)
		if err != nil {
			return err
		}
		entries := decode(raw)
		pastKeys = pastKeys || !holdsKeys(entries, last)
		switch {
		case !pastKeys:
			last = s.addKeys(h, entries)
		case len(entries) > 0 && entries[0].kind == pebble.InternalKeyKindRangeDelete:
			s.addDeletions(entries)
			s.DeletionsLost = false
		case bytes.Contains(raw, []byte("rocksdb.")): // the properties, which follow any range deletions
			s.DeletionsLost = false
		}
	}
	if !pastKeys {
		s.Holes = append(s.Holes, Hole{After: last})
	}
	if s.DeletionsLost { // if only the index is bad, Pebble can still find them
		s.DeletionsLost = t.withReader(s.readDeletions) != nil
	}
	return nil
}

func (s *Survey) readDeletions(r *sstable.Reader) error {
	spans, err := r.NewRawRangeDelIter(context.Background(), sstable.NoFragmentTransforms, sstable.NoReadEnv)
	if err != nil || spans == nil {
		return err
	}
	defer spans.Close()
	span, err := spans.First()
	for ; span != nil; span, err = spans.Next() {
		s.deletions = append(s.deletions, rangeDeletion{start: bytes.Clone(span.Start), end: bytes.Clone(span.End), sequence: uint64(span.LargestSeqNum())})
	}
	return err
}

// addKeys notes a readable block, and returns its last key.
func (s *Survey) addKeys(h block.Handle, entries []Entry) []byte {
	if s.FirstKey == nil {
		s.FirstKey = entries[0].Key
	}
	s.blocks = append(s.blocks, h)
	return entries[len(entries)-1].Key
}

func (s *Survey) addDeletions(entries []Entry) {
	for _, e := range entries {
		s.deletions = append(s.deletions, rangeDeletion{start: e.Key, end: e.Value, sequence: e.Sequence})
	}
}
