package db

import (
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func TestFullMemoryKeepsTheMessagesWhoseReceiptsComeFirst(t *testing.T) {
	clock := time.Now()
	now := timeline.At(clock)
	queued := []timeline.Event{accepted(now, 0)}
	sent := []timeline.Event{
		accepted(now, 0), {Kind: timeline.KindAssigned, Carrier: "a", Plan: timeline.Plan{Parts: 1}},
		{Kind: timeline.KindDispatched}, {Kind: timeline.KindSent, Due: now.Add(time.Hour)},
	}
	for name, c := range map[string]struct {
		filling    []timeline.Event
		firstStays bool
	}{"full of sent messages": {sent, true}, "full of queued messages": {queued, false}} {
		t.Run(name, func(t *testing.T) {
			o := options(t, new(memoryJournal))
			o.Clock = func() time.Time { return clock }
			d, err := Open(t.Context(), o)
			rig.Must(t, err)
			add := func(events []timeline.Event) (r *Record) {
				d.Do(func(tx *Tx) {
					r = tx.New()
					for _, e := range events {
						tx.Record(r, e)
					}
				})
				return r
			}
			first := add(c.filling)
			rig.Must(t, d.Step(t.Context(), idle))
			d.memory.changes = maxResident // as if more of its kind had followed
			last := add(sent)
			rig.Must(t, d.Step(t.Context(), idle))
			rig.Equal(t, "the changed messages in memory", d.memory.changes, maxResident)
			rig.Equal(t, "whether the first stays", first.AheadOfStore(), c.firstStays)
			rig.Equal(t, "whether the last stays", last.AheadOfStore(), !c.firstStays)
		})
	}
}
