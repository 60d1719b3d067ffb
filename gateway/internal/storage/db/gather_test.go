package db

import (
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

const syncTakes = 500 * time.Microsecond

func TestSteadySubmitsShareTheirFrames(t *testing.T) {
	var g gathering
	var writeBy time.Time
	frames, start := 0, time.Unix(1e9, 0)
	for i := range 1000 {
		now := start.Add(time.Duration(i) * 1100 * time.Microsecond)
		if g.count > 0 && !writeBy.After(now) {
			g.sealed(writeBy)
			frames++
		}
		writeBy = g.arrive(now)
		if wait := writeBy.Sub(now); wait > gatherFor || (i < busyAfter && wait > 0) {
			t.Fatalf("submit %d waits for %v", i, wait)
		}
	}
	if frames > 360 {
		t.Errorf("1,000 submits took %d frames", frames)
	}
}

func TestApplicationThatWaitsForEachAnswerIsHardlySlowed(t *testing.T) {
	for pause, mostWait := range map[time.Duration]time.Duration{0: 300 * time.Millisecond, busyGap: 0} {
		var g gathering
		var waited time.Duration
		start := time.Unix(1e9, 0)
		for now := start; now.Sub(start) < 10*time.Second; {
			writeBy := g.arrive(now)
			g.sealed(writeBy)
			waited += writeBy.Sub(now)
			now = writeBy.Add(syncTakes + pause)
		}
		if waited > mostWait {
			t.Errorf("with pauses of %v, it waited for %v of ten seconds", pause, waited)
		}
	}
}

func TestEventThatNobodyWaitsForRidesWithTheNextFrameOrLeavesSoon(t *testing.T) {
	j := new(memoryJournal)
	o := options(t, j)
	now := time.Now()
	o.Clock = func() time.Time { return now }
	d, err := Open(t.Context(), o)
	rig.Must(t, err)
	rig.Must(t, d.Step(t.Context(), idle))
	var id timeline.ID
	d.Do(func(tx *Tx) {
		tx.MayWait()
		r := tx.New()
		id = r.ID
		tx.Record(r, accepted(tx.Now(), 0))
	})
	rig.Equal(t, "the writer's calls", len(d.wake), 0)
	rig.Equal(t, "its alarm", d.alarmAt, now.Add(rideFor))
	_, err = d.Log(id)
	rig.Must(t, err)
	rig.Equal(t, "its calls once a reader has seen the event", len(d.wake), 1)
}
