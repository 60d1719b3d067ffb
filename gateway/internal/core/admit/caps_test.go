package admit_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/admit"
	"github.com/smsgw/smsgw/gateway/internal/core/escalate"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

// One part now, and five if nobody answers, of which two only if nobody answers the first three either.
const escalating = `{"to": "447700900123", "text": "q", "respond_by": "1m", "on_no_response": [
	{"to": ["447700900201", "447700900202", "447700900203"], "text": "nobody", "respond_by": "1m",
	 "on_no_response": [{"to": ["447700900204", "447700900205"], "text": "still nobody"}]}]}`

func (b *bench) use() (use admit.Use) {
	b.Do(func(tx *db.Tx) { use = admit.UseOf(tx, b.account) })
	return use
}

// escalate ends a group's watch as its deadline does when nobody has answered.
func (b *bench) escalate(group timeline.ID) []timeline.ID {
	deadlines := escalate.Deadlines{Settings: b.gate.Settings, Gate: b.gate}
	b.Do(func(tx *db.Tx) { deadlines.OnTimer(tx, tx.Message(group.Watch())) })
	return b.Message(group.Watch()).Tally.FollowUps
}

func TestFollowUpsAreReservedAndThenSentWhateverElseIsTried(t *testing.T) {
	b := newBench(t, settingstest.Tables{Account: "daily_cap = 7"})
	ticket, _ := b.sendOrder(b.order(escalating))
	rig.Equal(t, "a second such request", b.send(escalating), refusal.CapReached)
	rig.Equal(t, "the one part that is left", b.send(simple), "")
	rig.Equal(t, "a part that is reserved", b.send(simple), refusal.CapReached)

	group := ticket.IDs[0]
	for _, want := range []admit.Use{{Today: 5, Reserved: 2}, {Today: 7}} {
		b.Evict()
		group = b.escalate(group)[0]
		rig.Equal(t, "the follow-up's state", b.Message(group).State, timeline.Queued)
		rig.Equal(t, "sent and reserved", admit.Use{Today: b.use().Today, Reserved: b.use().Reserved}, want)
	}
}

func TestReservationOutlastsTheDayAndIsGivenBackWhenTheGroupEnds(t *testing.T) {
	b := newBench(t, settingstest.Tables{Account: "daily_cap = 6\ndrop_text = true"})
	ticket, _ := b.sendOrder(b.order(escalating))
	b.Pass(24 * time.Hour)
	rig.Equal(t, "two parts on the next day", b.send(`{"to": ["447700900001", "447700900002"], "text": "x"}`), refusal.CapReached)

	b.Record(ticket.IDs[0].Watch(), timeline.Event{Kind: timeline.KindConcluded, Outcome: timeline.Acknowledged}, timeline.Event{Kind: timeline.KindRedacted})
	b.Evict()
	rig.Equal(t, "reserved parts", b.use().Reserved, 0)
	rig.Equal(t, "reserved parts in the store", b.Store.Counts()[store.Reserved("app")], 0)
}

const quoting = "[[escalation]]\nname = \"page\"\nrespond_by = \"1m\"\non_no_response = [{to = [\"447700900201\", \"447700900202\"]}]"

func TestPolicyReservesForTheTextThatItQuotes(t *testing.T) {
	b := newBench(t, settingstest.Tables{Account: "daily_cap = 100\nescalation = \"page\"", Rest: quoting})
	b.submit(func(m *timeline.Envelope) { m.Content.Data, m.Units = bytes.Repeat([]byte("a"), 400), 3 })
	rig.Equal(t, "reserved for two copies of three parts", b.use().Reserved, 6)
	b.send(simple)
	rig.Equal(t, "and for two of one part", b.use().Reserved, 8)
}

func TestFollowUpThatHasOutgrownItsReservationMeetsTheCap(t *testing.T) {
	b := newBench(t, settingstest.Tables{Account: "daily_cap = 5\nescalation = \"page\"", Rest: quoting})
	id := b.submit().ID
	b.Do(func(tx *db.Tx) {
		rig.Equal(t, "the replacement's refusal", b.gate.Replace(tx, tx.Message(id), new(admit.CreditWait), func(m *timeline.Envelope) *refusal.Refusal {
			m.Content.Data, m.Units = bytes.Repeat([]byte("a"), 400), 3
			return nil
		}), nil)
	})
	rig.Equal(t, "the follow-up's code", b.Message(b.escalate(id)[0]).Refusal, "cap_reached")
}

func TestCapCountsTheOtherJournalsButNotTheirYesterday(t *testing.T) {
	b := newBench(t, settingstest.Tables{Account: "daily_cap = 5"})
	b.gate.Caps.Hear(2, map[string]admit.Use{"app": {Day: b.use().Day, Today: 3, Reserved: 2}})
	rig.Equal(t, "today", b.send(simple), refusal.CapReached)
	b.Pass(24 * time.Hour)
	rig.Equal(t, "tomorrow", b.send(simple), "")
}
