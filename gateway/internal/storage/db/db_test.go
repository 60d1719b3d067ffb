package db

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/journal"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

// memoryJournal only counts frames, and can be made to fail.
type memoryJournal struct {
	frames atomic.Uint64
	broken atomic.Bool
}

func (j *memoryJournal) Next() uint64                     { return j.frames.Load() + 1 }
func (*memoryJournal) Span(*journal.Frame) uint64         { return 1 }
func (*memoryJournal) Trim(context.Context, uint64) error { return nil }
func (*memoryJournal) Replay(context.Context, uint64, func(uint64, []journal.Entry) error) error {
	return nil
}

func (j *memoryJournal) Append(context.Context, *journal.Frame) error {
	if j.broken.Load() {
		return syscall.ENOSPC
	}
	j.frames.Add(1)
	return nil
}

func options(t *testing.T, j Journal) Options {
	t.Helper()
	log := slog.New(slog.DiscardHandler)
	s, err := store.Open(t.TempDir(), store.Options{Log: log, DiskFull: func() {}})
	rig.Must(t, err)
	t.Cleanup(func() { rig.Must(t, s.Close()) })
	return Options{Journal: j, Store: s, Logger: log, Repair: func() error { return nil }}
}

func accepted(at, sendAt timeline.Time) timeline.Event {
	return timeline.Event{Kind: timeline.KindAccepted, At: at, Envelope: &timeline.Envelope{Account: "app", Units: 1, SendAt: sendAt, Expires: at + 1e9}}
}

func idle(*Tick) {}

// direct returns a transaction for a test that is the only caller.
func direct(d *DB) *Tx { return d.begin(nil) }

func TestNothingIsAnsweredWhileTheJournalFails(t *testing.T) {
	j := new(memoryJournal)
	d, err := Open(t.Context(), options(t, j))
	rig.Must(t, err)
	opening := j.frames.Load() // the frame that sets the format
	ctx, stop := context.WithCancel(t.Context())
	ended, answered := make(chan error), make(chan uint64, 1)
	go func() { ended <- d.Run(ctx, idle) }()
	writable := func() bool { return d.Update(func(*Tx) error { return nil }) == nil }

	j.broken.Store(true)
	now := timeline.At(time.Now())
	d.Do(func(tx *Tx) {
		tx.Record(tx.New(), accepted(now, 0))
		tx.AfterSync(func() { answered <- j.frames.Load() })
	})
	rig.Eventually(t, "new work to be refused", func() bool { return !writable() })
	j.broken.Store(false)
	rig.Equal(t, "frames written before the answer", rig.Receive(t, "the answer", answered), opening+1)
	rig.Equal(t, "whether work is taken again", writable(), true)
	stop()
	rig.Must(t, <-ended)
}

func TestIllegalEventStopsTheDatabaseBeforeAnythingIsWritten(t *testing.T) {
	j := new(memoryJournal)
	d, err := Open(t.Context(), options(t, j))
	rig.Must(t, err)
	opening := j.frames.Load()
	now := timeline.At(time.Now())
	r := direct(d).New()
	direct(d).Record(r, accepted(now, 0))
	direct(d).AfterSync(func() { t.Error("it was answered") })
	direct(d).Record(r, timeline.Event{Kind: timeline.KindSent, At: now})
	if err := d.Run(t.Context(), idle); !errors.Is(err, timeline.ErrIllegal) || j.frames.Load() != opening {
		t.Errorf("Run gives %v after %d frames", err, j.frames.Load())
	}
}

// fixedJournal replays the same entries from wherever it is asked to.
type fixedJournal struct {
	memoryJournal
	entries []journal.Entry
}

func (j *fixedJournal) Replay(_ context.Context, from uint64, apply func(uint64, []journal.Entry) error) error {
	return apply(from, j.entries)
}

func TestReplaySkipsWhatTheStoreHasAndRefusesAGap(t *testing.T) {
	now := timeline.At(time.Now())
	id := timeline.ID(0).Next(now.Add(time.Hour), 1) // given before the clock was set back
	entry := func(position int, e timeline.Event) journal.Entry {
		return journal.Entry{Message: id, Position: position, Event: e.Append(nil, id)}
	}
	routed := timeline.Event{Kind: timeline.KindRouted, At: now, Name: "new"}
	j := &fixedJournal{entries: []journal.Entry{entry(0, accepted(now, 0))}}
	o := options(t, j)
	for events := 1; events <= 3; events++ {
		d, err := Open(t.Context(), o)
		rig.Must(t, err)
		rig.Equal(t, "events", direct(d).Message(id).Events, events)
		rig.Equal(t, "the backlog", direct(d).Count(store.Counter{Account: "app"}), 1)
		rig.Equal(t, "whether new ids follow it", direct(d).New().ID > id, true)
		j.entries = append(j.entries, entry(events, routed))
	}
	j.entries = append(j.entries, entry(5, routed))
	_, err := Open(t.Context(), o)
	rig.Contains(t, fmt.Sprint(err), "event 6 follows event 4")
}

func TestTimerOfAReplayedMessageThatAwaitsItsReceiptIsNotLost(t *testing.T) {
	now, j := timeline.At(time.Now()), new(fixedJournal)
	var ids []timeline.ID
	for i, wait := range []time.Duration{time.Second, time.Hour} {
		id := timeline.ID(0).Next(now+timeline.Time(i), 1)
		for position, e := range []timeline.Event{
			accepted(now, 0), {Kind: timeline.KindAssigned, At: now, Carrier: "a", Plan: timeline.Plan{Parts: 1}},
			{Kind: timeline.KindDispatched, At: now}, {Kind: timeline.KindSent, At: now, CarrierID: id.String(), Due: now.Add(wait)},
		} {
			j.entries = append(j.entries, journal.Entry{Message: id, Position: position, Event: e.Append(nil, id)})
		}
		ids = append(ids, id)
	}
	o := options(t, j)
	o.Format = 1 // as it is, since a change of format stores everything
	d, err := Open(t.Context(), o)
	rig.Must(t, err)
	timers := d.queue(timeline.Lane{Task: timeline.Timer})
	rig.Equal(t, "the near timer, straight after the start", peek(timers, Forever).ID, ids[0])
	timers.Skip()
	rig.Equal(t, "the messages whose storing was put off", d.memory.changes, 1)
	rig.Must(t, d.storeAll())
	rig.Equal(t, "the far timer, once its message is stored", peek(timers, Forever).ID, ids[1])
}

func TestPinnedRecordLeavesMemoryWithItsPinEvenIfErased(t *testing.T) {
	d, err := Open(t.Context(), options(t, new(memoryJournal)))
	rig.Must(t, err)
	now := timeline.At(time.Now())
	r := direct(d).New()
	id := r.ID
	direct(d).Record(r, accepted(now, 0))
	pin := direct(d).Pin(r)
	rig.Must(t, d.storeAll())
	rig.Equal(t, "whether it is still the same record", direct(d).Message(id) == r, true)
	direct(d).Erase(r)
	rig.Must(t, d.storeAll())
	rig.Equal(t, "whether it is found after its erasure", direct(d).Message(id) != nil, false)
	direct(d).Unpin(pin)
	rig.Equal(t, "the records in memory", len(d.memory.records), 0)
}
