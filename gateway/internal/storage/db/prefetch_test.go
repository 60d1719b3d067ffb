package db_test

import (
	"slices"
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/db/dbtest"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/index"
)

const handset = "447700900123"

var cancelled = timeline.Event{Kind: timeline.KindClosed, State: timeline.Cancelled}

func TestTransactionSeesAChangeThatWasStoredAfterItsPrefetch(t *testing.T) {
	d := dbtest.New(t)
	old := d.Add(d.Accepted(handset))
	d.Evict()

	p := d.Prefetch()
	rig.Equal(t, "the state that is prefetched", p.Message(old).State, timeline.Queued)
	rig.Equal(t, "whether the key is prefetched", db.First(p, timeline.RequestHandle("app", "k")) != nil, false)
	rig.Equal(t, "the handset's prefetched messages", len(slices.Collect(p.SentTo(handset, 10))), 1)
	d.Record(old, cancelled)
	added := d.Add(d.Accepted(handset, func(m *timeline.Envelope) { m.RequestKey = "k" }), cancelled)
	d.Evict()
	d.Evict()

	d.WithoutLockedReads(func() {
		p.Do(func(tx *db.Tx) {
			rig.Equal(t, "the state", tx.Message(old).State, timeline.Cancelled)
			rig.Equal(t, "the message with the key", db.First(tx, timeline.RequestHandle("app", "k")).ID, added)
			rig.Equal(t, "the handset's messages", len(slices.Collect(tx.SentTo(handset, 10))), 2)
		})
	})
	rig.Equal(t, "the messages left in memory", len(d.Recent(new(index.Query))), 0)
}

func TestTransactionDoesNotBringBackWhatWasErasedAfterItsPrefetch(t *testing.T) {
	d := dbtest.New(t)
	id := d.Add(d.Accepted(handset))
	d.Evict()
	p := d.Prefetch()
	p.Load(id)
	d.Do(func(tx *db.Tx) { tx.Erase(tx.Message(id)) })
	d.Evict()
	p.Do(func(tx *db.Tx) { rig.Equal(t, "whether it is found", tx.Message(id) != nil, false) })
}

func TestTransactionReadsWhatWasNotPrefetchedAndCountsThat(t *testing.T) {
	d := dbtest.New(t)
	older, newer := d.Add(d.Accepted(handset)), d.Add(d.Accepted(handset))
	d.Evict()
	p := d.Prefetch()
	for range p.SentTo(handset, 10) {
		break
	}
	p.Do(func(tx *db.Tx) {
		var ids []timeline.ID
		for r := range tx.SentTo(handset, 10) {
			ids = append(ids, r.ID)
		}
		rig.Equal(t, "the handset's messages", ids, []timeline.ID{newer, older})
		rig.Equal(t, "reads under the lock", tx.Health().LockedReads, 2) // the rest of the list, and the older message
	})
}

func TestStoredBacklogDrainsInOrderWithoutAReadInAnyTransaction(t *testing.T) {
	d := dbtest.New(t)
	var want, got []timeline.ID
	for range 20_000 { // more than a queue keeps in memory
		want = append(want, d.Add(d.Accepted(handset)))
	}
	for range 6 {
		d.Evict()
	}
	d.Record(want[3], cancelled) // while it is read ahead
	want = slices.Delete(want, 3, 4)
	d.Sync()

	d.OnTick = func(tick *db.Tick) {
		for q := range tick.Queues() {
			for r := q.Peek(tick.Now()); r != nil; r = q.Peek(tick.Now()) {
				got = append(got, r.ID)
				tick.Record(r, cancelled)
			}
		}
	}
	d.WithoutLockedReads(func() {
		for range 40 {
			d.Sync()
		}
	})
	rig.Equal(t, "whether each came once and in order", slices.Equal(got, want), true)
}
