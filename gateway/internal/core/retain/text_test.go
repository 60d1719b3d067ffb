package retain_test

import (
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/retain"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func dropsEarly(m *timeline.Envelope) {
	m.DropText = true
	m.DropTextEarly = true
}

func TestSentTextIsKeptOnlyForAFailoverAndUntilItsValidityEnds(t *testing.T) {
	d, k := newKeeper(t, "")
	mayFailOver := false
	k.MayFailOver = func(*db.Tx, *db.Record) bool { return mayFailOver }
	rig.Equal(t, "without a failover", d.Message(d.Sent(handset, "1", dropsEarly)).Redacted, true)
	rig.Equal(t, "in the first format", d.Message(d.Sent(handset, "2", func(m *timeline.Envelope) { m.DropText = true })).Redacted, false)

	mayFailOver = true
	expires := timeline.At(d.Now) + 1000
	id := d.Sent(handset, "3", dropsEarly, func(m *timeline.Envelope) { m.Expires = expires })
	rig.Equal(t, "with a failover", d.Message(id).Redacted, false)
	rig.Equal(t, "its timer", d.Message(id).Dues()[timeline.Timer], expires)
	d.Do(func(tx *db.Tx) {
		r := tx.Message(id)
		rig.Equal(t, "before and at the end", [2]bool{retain.TextExpired(r, expires-1), retain.TextExpired(r, expires)}, [2]bool{false, true})
		retain.OnTimer(tx, r)
	})
	m := d.Message(id)
	rig.Equal(t, "it awaits its receipt without its text", m.Redacted && m.State == timeline.Sent && m.Dues()[timeline.Timer] > expires, true)
}

func TestWatchKeepsTheTextAsItWasSent(t *testing.T) {
	d, _ := newKeeper(t, "")
	accepted := d.Accepted(handset, dropsEarly, func(m *timeline.Envelope) { m.Place = 1 })
	id := d.Add(accepted)
	d.Do(func(tx *db.Tx) {
		watch := &timeline.Envelope{RespondBy: tx.Now() + 1000, Question: &timeline.Question{Handsets: 1}, Content: accepted.Envelope.Content}
		tx.Record(tx.NewWatch(id), timeline.Event{Kind: timeline.KindAsked, Envelope: watch})
	})
	replacement := d.Accepted(handset, func(m *timeline.Envelope) { m.Content.Data = []byte("Corrected") }).Envelope
	d.Record(id, timeline.Event{Kind: timeline.KindReplaced, Envelope: replacement}, expired)
	rig.Equal(t, "the watch's copy", string(d.Message(id.Watch()).Content.Data), "Corrected")
}

func TestErasureTakesWhatAnnouncesAnOptOut(t *testing.T) {
	d, k := newKeeper(t, "")
	from := timeline.Address{Addr: handset}
	announcement := d.Add(timeline.Event{Kind: timeline.KindAnnounced, Envelope: &timeline.Envelope{From: from, Hook: &timeline.Hook{Lane: "webhook"}}})
	stop := d.Add(timeline.Event{Kind: timeline.KindReceived, Envelope: &timeline.Envelope{From: from}},
		timeline.Event{Kind: timeline.KindStopWord, Others: []timeline.ID{announcement}})
	d.While(func() {
		if _, _, err := k.Erase(t.Context(), []timeline.ID{stop}, true); err != nil {
			t.Error(err)
		}
	})
	rig.Equal(t, "the announcement", d.Message(announcement), nil)
}
