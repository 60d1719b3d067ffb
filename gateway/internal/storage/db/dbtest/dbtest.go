// Package dbtest gives unit tests a database on an in-memory journal, whose clock and frames they move themselves.
package dbtest

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/journal"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// Start is the time at which every test's clock begins: noon in the middle of a month.
var Start = time.Date(2030, time.March, 15, 12, 0, 0, 0, time.UTC)

// Journal keeps nothing, and takes every frame.
type Journal struct{ frames uint64 }

// Next implements [db.Journal].
func (j *Journal) Next() uint64 { return j.frames + 1 }

// Span implements [db.Journal].
func (*Journal) Span(*journal.Frame) uint64 { return 1 }

// Replay implements [db.Journal].
func (*Journal) Replay(context.Context, uint64, journal.Visitor) error { return nil }

// Trim implements [db.Journal].
func (*Journal) Trim(context.Context, uint64) error { return nil }

// Append implements [db.Journal].
func (j *Journal) Append(context.Context, *journal.Frame) error {
	j.frames++
	return nil
}

// DB is a database whose writer is the test.
type DB struct {
	*db.DB
	T testing.TB
	// Now is the database's clock.
	Now time.Time
	// OnTick, if it is set, is called before each frame is sealed.
	OnTick func(*db.Tick)
}

// New returns an empty database.
func New(t testing.TB) *DB {
	t.Helper()
	return NewInFormat(t, store.Format)
}

// NewInFormat is [New] for a journal that may be in an earlier format.
func NewInFormat(t testing.TB, format int) *DB {
	t.Helper()
	log := slog.New(slog.DiscardHandler)
	s, err := store.Open(t.TempDir(), store.Options{Log: log, DiskFull: func() {}})
	d := &DB{T: t, Now: Start}
	d.must(err)
	t.Cleanup(func() { d.must(s.Close()) })
	d.DB, err = db.Open(t.Context(), db.Options{Journal: new(Journal), Store: s, Logger: log, Format: format, Clock: func() time.Time { return d.Now }})
	d.must(err)
	return d
}

func (d *DB) must(err error) {
	d.T.Helper()
	if err != nil {
		d.T.Fatal(err)
	}
}

// Sync writes one frame, and runs what waited for it.
func (d *DB) Sync() {
	d.T.Helper()
	d.must(d.Step(d.T.Context(), func(t *db.Tick) {
		if d.OnTick != nil {
			d.OnTick(t)
		}
	}))
}

// Pass moves the clock on, and writes a frame.
func (d *DB) Pass(length time.Duration) {
	d.T.Helper()
	d.Now = d.Now.Add(length)
	d.Sync()
}

// Evict lets so much time pass that messages are only in the store.
func (d *DB) Evict() {
	d.T.Helper()
	d.Pass(db.Residence)
}

// While writes frames until a call that waits for them has returned.
func (d *DB) While(call func()) {
	d.T.Helper()
	returned := make(chan struct{})
	go func() {
		defer close(returned)
		call()
	}()
	for {
		select {
		case <-returned:
			return
		case <-time.After(time.Millisecond):
			d.Sync()
		}
	}
}

// Add records a new message with these events, and returns its id.
func (d *DB) Add(events ...timeline.Event) (id timeline.ID) {
	d.Do(func(tx *db.Tx) {
		r := tx.New()
		id = r.ID
		for _, e := range events {
			tx.Record(r, e)
		}
	})
	return id
}

// Record adds events to a message.
func (d *DB) Record(id timeline.ID, events ...timeline.Event) {
	d.Do(func(tx *db.Tx) {
		r := tx.Message(id)
		for _, e := range events {
			tx.Record(r, e)
		}
	})
}

// Accepted returns the first event of a message of one part from the account "app", which is valid for a day.
func (d *DB) Accepted(to string, edits ...func(*timeline.Envelope)) timeline.Event {
	m := &timeline.Envelope{
		Account: "app", From: timeline.Address{Addr: "15555550100"}, To: timeline.Address{Addr: to},
		Content: timeline.Content{Data: []byte("Hello")}, Units: 1, Expires: timeline.At(d.Now.Add(24 * time.Hour)),
	}
	for _, edit := range edits {
		edit(m)
	}
	return timeline.Event{Kind: timeline.KindAccepted, Envelope: m}
}

// Sent records a message that the carrier "a" has taken under an id of its own, and returns our id.
func (d *DB) Sent(to, carrierID string, edits ...func(*timeline.Envelope)) timeline.ID {
	return d.Add(d.Accepted(to, edits...),
		timeline.Event{Kind: timeline.KindAssigned, Carrier: "a", Plan: timeline.Plan{Parts: 1}},
		timeline.Event{Kind: timeline.KindDispatched},
		timeline.Event{Kind: timeline.KindSent, CarrierID: carrierID, Due: timeline.At(d.Now.Add(24 * time.Hour))})
}

// Message returns a copy of a message, or nil if there is none.
func (d *DB) Message(id timeline.ID) *timeline.Message {
	d.T.Helper()
	log, err := d.Log(id)
	d.must(err)
	if log == nil {
		return nil
	}
	m := &timeline.Message{ID: id}
	d.must(m.Fold(log))
	return m
}

// Timeline returns the kinds of a message's events, with spaces between.
func (d *DB) Timeline(id timeline.ID) string {
	d.T.Helper()
	log, err := d.Log(id)
	d.must(err)
	var kinds []string
	for e, err := range timeline.Events(id, log) {
		d.must(err)
		kinds = append(kinds, e.Kind.String())
	}
	return strings.Join(kinds, " ")
}

// WithoutLockedReads fails the test if a transaction reads the store during work.
func (d *DB) WithoutLockedReads(work func()) {
	d.T.Helper()
	var before, after uint64
	d.Do(func(tx *db.Tx) { before = tx.Health().LockedReads })
	work()
	d.Do(func(tx *db.Tx) { after = tx.Health().LockedReads })
	if after != before {
		d.T.Errorf("transactions read the store %d times", after-before)
	}
}
