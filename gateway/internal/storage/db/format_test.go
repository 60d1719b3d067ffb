package db_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/broker"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/journal"
	"github.com/smsgw/smsgw/gateway/internal/storage/migrate"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

// untrimmed keeps its frames for the other copies, as in a cluster.
type untrimmed struct{ *journal.Journal }

func (untrimmed) Trim(context.Context, uint64) error { return nil }

// A migratedCopy is a store of one journal, whose migration counts the records that it finds.
type migratedCopy struct {
	t       *testing.T
	broker  *broker.Broker
	dir     string
	convert func() // is called for each record

	*db.DB
	journal *journal.Journal
}

var convertedRecords = store.Counter{Account: "converted"}

// restart loses what was not flushed, as a kill does.
func (c *migratedCopy) restart(format int) {
	t, log := c.t, slog.New(slog.DiscardHandler)
	if c.DB == nil {
		t.Cleanup(func() { rig.Must(t, c.Store.Close()) })
	} else {
		rig.Must(t, c.Store.Close())
	}
	js, err := c.broker.Connect()
	rig.Must(t, err)
	c.journal, err = journal.Open(t.Context(), js, journal.Single(), 1)
	rig.Must(t, err)
	s, err := store.Open(c.dir, store.Options{Log: log, DiskFull: func() {}})
	rig.Must(t, err)
	count := func(_ *timeline.Message, batch *store.Batch) error {
		c.convert()
		batch.AddCount(convertedRecords, 1)
		return nil
	}
	c.DB, err = db.Load(db.Options{Journal: untrimmed{c.journal}, Store: s, Logger: log, Format: format, Migrations: []migrate.Migration{{To: 2, Convert: count}}})
	rig.Must(t, err)
}

func (c *migratedCopy) accept(messages int) {
	c.Do(func(tx *db.Tx) {
		for range messages {
			tx.Record(tx.New(), timeline.Event{Kind: timeline.KindAccepted, Envelope: &timeline.Envelope{Account: "app", Units: 1, Expires: tx.Now().Add(time.Hour)}})
		}
	})
	rig.Must(c.t, c.Step(c.t.Context(), func(*db.Tick) {}))
}

func (c *migratedCopy) follow(ctx context.Context) error {
	return (&db.Follower{DB: c.DB, Read: c.journal.Read}).Follow(ctx)
}

func (c *migratedCopy) describe() (text string) {
	c.Do(func(tx *db.Tx) {
		text = fmt.Sprintf("format %d, %d converted, %d queued", tx.Format(), tx.Count(convertedRecords), tx.Count(store.Counter{Account: "app"}))
	})
	return text
}

// interrupted returns a context that ends in the migration's first batch.
func (c *migratedCopy) interrupted() context.Context {
	ctx, stop := context.WithCancel(c.t.Context())
	c.convert = stop
	return ctx
}

func TestEveryCopyChangesFormatAtTheSameFrameHoweverItIsInterrupted(t *testing.T) {
	b, err := broker.Start(t.TempDir(), slog.New(slog.DiscardHandler))
	rig.Must(t, err)
	t.Cleanup(b.Close)
	var copies []*migratedCopy
	for range 3 {
		c := &migratedCopy{t: t, broker: b, dir: t.TempDir(), convert: func() {}}
		c.restart(1)
		copies = append(copies, c)
	}
	host, follower, latecomer := copies[0], copies[1], copies[2]
	rig.Must(t, host.Lead(t.Context()))
	host.accept(4500)
	rig.Must(t, follower.follow(t.Context()))
	host.accept(500)
	rig.Equal(t, "the host before", host.describe(), "format 1, 0 converted, 5000 queued")

	host.restart(2)
	rig.Equal(t, "whether the host was stopped halfway", errors.Is(host.Lead(host.interrupted()), context.Canceled), true)
	host.restart(1) // the journal has decided, whatever is asked for now
	rig.Equal(t, "the records converted by then", host.Store.Counts()[convertedRecords], 2000)
	rig.Must(t, host.Lead(t.Context()))
	host.accept(7)

	rig.Equal(t, "whether the follower was stopped halfway", errors.Is(follower.follow(follower.interrupted()), context.Canceled), true)
	for _, c := range []*migratedCopy{follower, latecomer} {
		rig.Must(t, c.follow(t.Context()))
	}
	for _, c := range slices.Backward(copies) {
		rig.Equal(t, "a copy", c.describe(), "format 2, 5000 converted, 5007 queued")
		c.restart(2)
		rig.Must(t, c.follow(t.Context()))
		rig.Equal(t, "that copy after a kill", c.describe(), "format 2, 5000 converted, 5007 queued")
	}
}
