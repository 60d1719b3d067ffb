package store

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// Changes are messages that were stored and have not been exported since.
type Changes struct {
	IDs []timeline.ID
	// UpTo is when the last of them was stored. It is long ago for those that [Store.ExportAll] added.
	UpTo time.Time

	serials []uint64
	counts  []int // of the ids under each serial
}

// A change's serial is the time of its batch in microseconds, so it sorts after
// the small serials that ExportAll gives.
func (s *Store) nextChange() uint64 {
	s.lastChange = max(s.lastChange+1, uint64(time.Now().UnixMicro()))
	return s.lastChange
}

func changeKey(serial uint64) []byte {
	return binary.BigEndian.AppendUint64([]byte{changePrefix}, serial)
}

func encodeIDs(ids []timeline.ID) []byte {
	b := make([]byte, 0, 8*len(ids))
	for _, id := range ids {
		b = binary.BigEndian.AppendUint64(b, uint64(id))
	}
	return b
}

// openChanges forgets what was collected for another index, or for none.
func (s *Store) openChanges(export string) error {
	known, err := s.get([]byte(exportKey))
	if err != nil {
		return err
	}
	if known != nil && string(known) != export {
		return errors.Join(s.db.Delete([]byte(exportKey), pebble.NoSync), s.db.DeleteRange(changeKey(0), changeKey(math.MaxUint64), pebble.NoSync))
	}
	it, err := s.db.NewIter(&pebble.IterOptions{LowerBound: changeKey(0), UpperBound: changeKey(math.MaxUint64)})
	if err != nil {
		return err
	}
	if it.Last() {
		s.lastChange = uint64(idOf(it.Key()))
	}
	return it.Close()
}

// ExportAll adds every stored message to the changes, the first time that it is called for an index.
func (s *Store) ExportAll(ctx context.Context, export string) error {
	if known, err := s.get([]byte(exportKey)); err != nil || string(known) == export {
		return err
	}
	for serial, from := uint64(1), timeline.ID(0); ctx.Err() == nil; serial++ {
		var ids []timeline.ID
		err := s.Records(from, math.MaxUint64, func(id timeline.ID, _ []byte) bool {
			ids = append(ids, id)
			from = id + 1
			return len(ids) < 1000
		})
		if err == nil && len(ids) == 0 {
			return s.db.Set([]byte(exportKey), []byte(export), pebble.NoSync)
		}
		if err == nil {
			err = s.db.Set(changeKey(serial), encodeIDs(ids), pebble.NoSync)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// ChangesAfter returns about limit of the oldest changes that follow those already taken.
func (s *Store) ChangesAfter(taken Changes, limit int) (c Changes, err error) {
	from := uint64(0)
	if n := len(taken.serials); n > 0 {
		from = taken.serials[n-1] + 1
	}
	err = s.scanReadable(changeKey(from), changeKey(math.MaxUint64), func(key, value []byte) bool {
		serial := uint64(idOf(key))
		c.serials = append(c.serials, serial)
		c.UpTo = time.UnixMicro(int64(serial))
		c.counts = append(c.counts, len(value)/8)
		for ; len(value) >= 8; value = value[8:] {
			c.IDs = append(c.IDs, timeline.ID(binary.BigEndian.Uint64(value)))
		}
		return len(c.IDs) < limit
	})
	return c, err
}

// Exported removes changes that have been sent. Those for which hold reports true stay where they are in the list.
func (s *Store) Exported(c Changes, hold func(id timeline.ID, stored time.Time) bool) error {
	batch := s.db.NewBatch()
	rest := c.IDs
	for i, serial := range c.serials {
		var held []timeline.ID
		for _, id := range rest[:c.counts[i]] {
			if hold(id, time.UnixMicro(int64(serial))) {
				held = append(held, id)
			}
		}
		rest = rest[c.counts[i]:]
		var err error
		if len(held) == 0 {
			err = batch.Delete(changeKey(serial), nil)
		} else if len(held) < c.counts[i] {
			err = batch.Set(changeKey(serial), encodeIDs(held), nil)
		}
		if err != nil {
			return errors.Join(err, batch.Close())
		}
	}
	return errors.Join(batch.Commit(pebble.NoSync), batch.Close())
}

// ForgetChanges drops the changes that were stored before a time, which another copy of the store has exported.
func (s *Store) ForgetChanges(before time.Time) error {
	if !s.exporting || before.UnixMicro() <= 0 {
		return nil
	}
	return s.db.DeleteRange(changeKey(0), changeKey(uint64(before.UnixMicro())), pebble.NoSync)
}
