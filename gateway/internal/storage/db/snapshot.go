package db

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// Snapshot is every message as it stood at the end of one frame: the store as it
// was then, and over it the logs that were in memory. It is used outside transactions.
type Snapshot struct {
	At     time.Time
	Format int
	LastID timeline.ID
	Counts store.Counts
	Totals store.Totals

	stored    *store.Snapshot
	ahead     map[timeline.ID][]byte // nil for a message that was being removed
	abandoned bool
}

// Snapshot returns once the frame that it ends with is on the disk.
func (d *DB) Snapshot(ctx context.Context) (*Snapshot, error) {
	s := new(Snapshot)
	synced := make(chan struct{})
	d.mu.Lock()
	if !d.writable() {
		d.mu.Unlock()
		return nil, ErrUnwritable
	}
	d.open.snapshots = append(d.open.snapshots, s)
	d.onCommit(func() { // no later batch has been committed, so the store has the usage of this very frame
		if !s.abandoned {
			s.stored = d.Store.Snapshot()
		}
		close(synced)
	})
	d.mu.Unlock()
	select {
	case <-synced:
		return s, nil
	case <-ctx.Done():
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	s.abandoned = true
	if s.stored != nil {
		return nil, errors.Join(ctx.Err(), s.Close())
	}
	return nil, ctx.Err()
}

// take notes what is in memory as the frame is sealed.
func (d *DB) take(s *Snapshot) {
	if s.abandoned {
		return
	}
	s.At = d.Clock()
	s.Format = d.format
	s.LastID = d.lastID
	s.Counts = maps.Clone(d.counts)
	s.Totals = d.totals
	s.ahead = make(map[timeline.ID][]byte, len(d.memory.records))
	for id, r := range d.memory.records {
		s.ahead[id] = r.log
		if r.erased {
			s.ahead[id] = nil
		}
	}
}

// Records passes each message to visit, in order of id. The log is valid only during the call.
// If some are damaged, it passes the others and then returns a [damage.Error].
func (s *Snapshot) Records(visit func(id timeline.ID, log []byte) error) error {
	ahead := slices.Sorted(maps.Keys(s.ahead))
	catchUp := func(to timeline.ID) (err error) {
		for ; err == nil && len(ahead) > 0 && ahead[0] <= to; ahead = ahead[1:] {
			if log := s.ahead[ahead[0]]; log != nil {
				err = visit(ahead[0], log)
			}
		}
		return err
	}
	err := s.stored.Records(func(id timeline.ID, log []byte) error {
		if _, replaced := s.ahead[id]; replaced {
			return nil
		} else if err := catchUp(id); err != nil {
			return err
		}
		return visit(id, log)
	})
	if err != nil && !damage.Is(err) {
		return err
	}
	return cmp.Or(catchUp(^timeline.ID(0)), err)
}

// Usage passes each row of usage to visit.
func (s *Snapshot) Usage(visit func(store.UsageKey, *store.Usage) error) error {
	return s.stored.Usage(visit)
}

// Close lets the store reclaim what has changed since.
func (s *Snapshot) Close() error { return s.stored.Close() }
