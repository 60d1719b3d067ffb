package db

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// Cut is every message as it stood at the end of one frame: a snapshot of the
// store, and over it the logs that were in memory. Using it needs no lock.
type Cut struct {
	At     time.Time
	LastID timeline.ID
	Counts store.Counts
	Totals store.Totals

	stored    *store.Snapshot
	ahead     map[timeline.ID][]byte // nil for a message that was being removed
	abandoned bool
}

// Cut returns once the frame that it ends with is on the disk. It takes the lock itself.
func (b *Book) Cut(ctx context.Context) (*Cut, error) {
	c, synced := new(Cut), make(chan struct{})
	b.Lock()
	if !b.Writable() {
		b.Unlock()
		return nil, errors.New("the journal cannot be written at present")
	}
	b.open.cuts = append(b.open.cuts, c)
	b.thenStored(func() { // no later batch has landed, so the snapshot has the usage of this very frame
		if !c.abandoned {
			c.stored = b.Store.Snapshot()
		}
		close(synced)
	})
	b.Unlock()
	select {
	case <-synced:
		return c, nil
	case <-ctx.Done():
	}
	b.Lock()
	defer b.Unlock()
	if c.abandoned = true; c.stored != nil {
		return nil, errors.Join(ctx.Err(), c.Close())
	}
	return nil, ctx.Err()
}

// take notes what is in memory as the frame is sealed.
func (b *Book) take(c *Cut) {
	if c.abandoned {
		return
	}
	c.At, c.LastID, c.Counts, c.Totals = time.Now(), b.lastID, maps.Clone(b.counts), b.totals
	c.ahead = make(map[timeline.ID][]byte, len(b.memory.records))
	for id, r := range b.memory.records {
		if c.ahead[id] = r.log; r.erased {
			c.ahead[id] = nil
		}
	}
}

// Records passes each message to visit, in order of id. The log is valid only during the call.
func (c *Cut) Records(visit func(id timeline.ID, log []byte) error) error {
	ahead := slices.Sorted(maps.Keys(c.ahead))
	catchUp := func(to timeline.ID) (err error) {
		for ; err == nil && len(ahead) > 0 && ahead[0] <= to; ahead = ahead[1:] {
			if log := c.ahead[ahead[0]]; log != nil {
				err = visit(ahead[0], log)
			}
		}
		return err
	}
	err := c.stored.Records(func(id timeline.ID, log []byte) error {
		if _, replaced := c.ahead[id]; replaced {
			return nil
		} else if err := catchUp(id); err != nil {
			return err
		}
		return visit(id, log)
	})
	if err != nil {
		return err
	}
	return catchUp(^timeline.ID(0))
}

// Usage passes each row of usage to visit.
func (c *Cut) Usage(visit func(store.Meter, *store.Usage) error) error { return c.stored.Usage(visit) }

// Close lets the store reclaim what has changed since.
func (c *Cut) Close() error { return c.stored.Close() }
