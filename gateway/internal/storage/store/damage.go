package store

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"syscall"

	"github.com/cockroachdb/pebble/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
	"github.com/smsgw/smsgw/gateway/internal/storage/tablefile"
)

// Damage returns where the store notes the damage that it meets.
func (s *Store) Damage() *damage.Register { return s.damage }

// Unreadable sets a record aside whose log does not fold, and returns that as a [damage.Error].
func (s *Store) Unreadable(id timeline.ID, cause error) error {
	finding := damage.Found(s.dir, "the record %v is malformed: %v", id, cause)
	s.damage.Add(finding)
	s.damage.SetAside(id)
	return damage.AsError(finding)
}

// IsDamage is [damage.Is] for an error that may have come straight from [Store.Reader].
func IsDamage(err error) bool { return damage.Is(err) || pebble.IsCorruptionError(err) }

// ReadError returns what a caller should see of an error from [Store.Reader]: a [damage.Error] if a file is to blame.
func (s *Store) ReadError(err error) error {
	var finding damage.Finding
	failure, ofFile := errors.AsType[*fs.PathError](err)
	switch info := pebble.ExtractDataCorruptionInfo(err); {
	case err == nil:
		return nil
	case info != nil:
		finding = findingOf(*info)
	case ofFile && (errors.Is(err, syscall.EIO) || errors.Is(err, fs.ErrNotExist)):
		finding = damage.Found(failure.Path, "%v", failure.Err)
	case pebble.IsCorruptionError(err):
		finding = damage.Found(s.dir, "%v", err)
	default:
		return fmt.Errorf("reading the store: %w", err)
	}
	s.damage.Add(finding)
	return damage.AsError(finding)
}

func findingOf(info pebble.DataCorruptionInfo) damage.Finding {
	return damage.Found(info.Path, "%v", info.Details)
}

// recordError is ReadError for the read of one record, which is set aside if it is damaged.
func (s *Store) recordError(id timeline.ID, err error) error {
	err = s.ReadError(err)
	if damage.Is(err) {
		s.damage.SetAside(id)
	}
	return err
}

// scanIn passes the pairs from low up to high to visit, until it returns false. It steps
// over what it cannot read, and at the end returns a [damage.Error] if it has done so.
func (s *Store) scanIn(db pebble.Reader, low, high []byte, visit func(key, value []byte) bool) (skipped error) {
	for bytes.Compare(low, high) < 0 {
		next, err := scanSound(db, low, high, visit)
		if err == nil {
			break
		}
		skipped = s.ReadError(err)
		info := pebble.ExtractDataCorruptionInfo(err)
		if info == nil && damage.Is(skipped) {
			break // nothing says where it ends
		}
		if info == nil {
			return skipped
		}
		// A seek fails as soon as it looks into the table, though other tables may have keys before that one's.
		if start := info.Bounds.Start; bytes.Compare(next, start) < 0 && bytes.Compare(start, high) < 0 {
			more := true
			err := s.scanIn(db, next, start, func(key, value []byte) bool {
				more = visit(key, value)
				return more
			})
			if !more || (err != nil && !damage.Is(err)) {
				return cmp.Or(err, skipped)
			}
		}
		if low, err = s.holes.endOfNext(info, next); err != nil {
			return err
		}
	}
	return skipped
}

// scanSound stops at the first error, and then returns the key that follows the last one that it visited.
func scanSound(db pebble.Reader, low, high []byte, visit func(key, value []byte) bool) (next []byte, err error) {
	it, err := db.NewIter(&pebble.IterOptions{LowerBound: low, UpperBound: high})
	if err != nil {
		return low, err
	}
	next = slices.Clone(low)
	for ok := it.First(); ok; ok = it.Next() {
		value, err := it.ValueAndErr()
		if err != nil || !visit(it.Key(), value) {
			return next, errors.Join(err, it.Close())
		}
		next = append(append(next[:0], it.Key()...), 0)
	}
	return next, it.Close()
}

// holeCache knows where damaged tables cannot be read. Finding that out takes a read of the whole file.
type holeCache struct {
	mu     sync.Mutex
	byPath map[string][]tablefile.Hole
}

// endOfNext returns where a scan can go on that has failed in a table on its way from a key. That is always past the key.
func (c *holeCache) endOfNext(table *pebble.DataCorruptionInfo, from []byte) ([]byte, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	holes, known := c.byPath[table.Path]
	if !known {
		var err error
		if holes, err = tablefile.Holes(table.Path); err != nil {
			return nil, err
		}
		c.byPath[table.Path] = holes
	}
	for _, hole := range holes {
		if bytes.Compare(hole.Before, from) > 0 {
			return hole.Before, nil
		}
	}
	return justAfter(slices.MaxFunc([][]byte{table.Bounds.End.Key, from}, bytes.Compare)), nil
}

func justAfter(key []byte) []byte { return append(slices.Clone(key), 0) }
