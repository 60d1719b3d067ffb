package sharing_test

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/sharing"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/db/dbtest"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

var errDown = errors.New("no quorum")

// A memoryLog also stands for the journal that applies it, and keeps the order of what happens to both.
type memoryLog struct {
	mu         sync.Mutex
	changes    []shared.Change
	applied    uint64
	failAppend int // so many times
	failRead   bool
	failApply  bool
	steps      []string
}

func (l *memoryLog) with(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
}

func (l *memoryLog) step(what string) { l.with(func() { l.steps = append(l.steps, what) }) }

func (l *memoryLog) taken() (steps []string) {
	l.with(func() { steps, l.steps = l.steps, nil })
	return steps
}

func (l *memoryLog) Append(_ context.Context, changes []shared.Change) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failAppend > 0 {
		l.failAppend--
		return errDown
	}
	l.changes = append(l.changes, changes...)
	l.steps = append(l.steps, "append")
	return nil
}

func (l *memoryLog) AppendAt(_ context.Context, changes []shared.Change, position uint64) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if position != uint64(len(l.changes)) {
		return shared.ErrOvertaken
	}
	l.changes = append(l.changes, changes...)
	return nil
}

func (l *memoryLog) Read(_ context.Context, after uint64, visit func([]shared.Change, uint64) error) error {
	l.mu.Lock()
	changes, fail := slices.Clone(l.changes), l.failRead
	l.mu.Unlock()
	if fail {
		return errDown
	} else if uint64(len(changes)) == after {
		return nil
	}
	return visit(changes[after:], uint64(len(changes)))
}

func (l *memoryLog) Applied() (position uint64) {
	l.with(func() { position = l.applied })
	return position
}
func (l *memoryLog) SetApplied(position uint64)   { l.with(func() { l.applied = position }) }
func (l *memoryLog) NotifyOthers(context.Context) { l.step("notify") }

func (l *memoryLog) apply(_ context.Context, changes []shared.Change) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failApply {
		return db.ErrUnwritable
	}
	for _, c := range changes {
		l.steps = append(l.steps, "apply "+c.Handset+" "+c.Reason)
	}
	return nil
}

func (l *memoryLog) follower() *sharing.Follower {
	return sharing.NewFollower(sharing.Options{Log: l, Apply: l.apply, CaughtUp: func(uint64) {}, Wake: func() {}, Logger: slog.New(slog.DiscardHandler)})
}

func word(handset, reason string) shared.Change {
	return shared.Change{Subject: shared.Account("app"), Handset: handset, Out: reason == "STOP", Reason: reason}
}

func TestFrameWaitsUntilItsChangesAreInTheLog(t *testing.T) {
	d, log := dbtest.New(t), &memoryLog{failAppend: 1}
	w, before := sharing.NewWriter(log), d.Journal.Next()
	d.Repair = func() error {
		log.step("fail")
		rig.Equal(t, "the journal's next frame", d.Journal.Next(), before)
		rig.Equal(t, "new work meanwhile", d.Update(func(*db.Tx) error { return nil }), db.ErrUnwritable)
		return nil
	}
	d.Do(func(tx *db.Tx) {
		tx.Record(tx.New(), timeline.Event{Kind: timeline.KindAudited, Envelope: new(timeline.Envelope)})
		w.Write(tx, word("1", "STOP"))
		w.Write(tx, word("2", "STOP"))
		tx.AfterSync(func() { log.step("answer") })
	})
	d.Sync()
	rig.Equal(t, "what happened", log.taken(), []string{"fail", "append", "answer"})
	rig.Equal(t, "the changes in the log", len(log.changes), 2)
}

func TestJournalIsBehindUntilItHasAppliedWhatItMissed(t *testing.T) {
	log := &memoryLog{changes: []shared.Change{word("1", "STOP"), word("2", "START"), word("3", "STOP"), word("2", "STOP")}, applied: 1, failApply: true}
	f := log.follower()
	rig.Equal(t, "whether a catch-up on a failing disk says so", errors.Is(f.CatchUp(t.Context()), db.ErrUnwritable), true)
	rig.Equal(t, "whether it is behind", f.Behind(), true)
	rig.Equal(t, "its position", log.applied, 1)

	log.failApply = false
	rig.Must(t, f.CatchUp(t.Context()))
	rig.Equal(t, "what it applied", log.taken(), []string{"apply 3 STOP", "apply 2 STOP"})
	rig.Equal(t, "whether it is behind", f.Behind(), false)
	rig.Equal(t, "its position", log.applied, 4)
}

func TestJournalSendsThroughAnElectionButNotThroughAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log := new(memoryLog)
		f := log.follower()
		go f.Run(t.Context())
		synctest.Wait()
		log.with(func() {
			log.failRead = true
			log.changes = append(log.changes, word("1", "STOP"))
		})
		time.Sleep(10 * time.Second)
		rig.Equal(t, "whether it is behind after an election's time", f.Behind(), false)
		time.Sleep(10 * time.Second)
		rig.Equal(t, "whether it is behind after twice that", f.Behind(), true)
		log.with(func() { log.failRead = false })
		time.Sleep(2 * time.Second)
		rig.Equal(t, "whether it is behind once the log is back", f.Behind(), false)
		rig.Equal(t, "what it applied untold", log.taken(), []string{"apply 1 STOP"})
	})
}

func TestChangeIsAnsweredOnceItIsAppliedAndTheOthersAreTold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log := new(memoryLog)
		f := log.follower()
		ctx, stop := context.WithCancel(t.Context())
		go f.Run(ctx)
		announce := func() error { return db.Wait(t.Context(), f.Announce) }
		synctest.Wait()
		rig.Must(t, log.Append(ctx, []shared.Change{word("1", "STOP")}))
		rig.Must(t, announce())
		rig.Equal(t, "what came before the answer", log.taken(), []string{"append", "apply 1 STOP", "notify"})

		log.with(func() { log.failRead = true })
		rig.Equal(t, "the answer while the log cannot be read", announce(), db.ErrUnsure)
		stop()
		synctest.Wait()
		rig.Equal(t, "the answer after the stop", announce(), db.ErrUnsure)
	})
}
