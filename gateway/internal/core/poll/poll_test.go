package poll

import (
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/db/dbtest"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

// A bench is a poller on an in-memory journal, whose polls last until the test ends them.
type bench struct {
	*dbtest.DB
	*Poller
	asked chan link.Poll
	rests chan time.Duration
}

func newBench(t *testing.T) *bench {
	const supplier = "[[carrier]]\nname = \"s\"\nkind = \"twilio\"\nurl = \"http://127.0.0.1:9\"\nuser = \"AC1\"\npassword = \"x\"\nwindow = 1\npoll_after = \"1m\"\n"
	b := &bench{DB: dbtest.New(t), asked: make(chan link.Poll, 1), rests: make(chan time.Duration)}
	b.Poller = &Poller{DB: b.DB.DB, Settings: settings.NewCurrent(settingstest.New(t, settingstest.Tables{Rest: supplier})), Ask: func(p link.Poll) time.Duration {
		b.asked <- p
		return <-b.rests
	}}
	b.OnTick = func(tick *db.Tick) {
		for q := range tick.Queues() {
			for r := q.Peek(tick.Now()); r != nil && r.PollsNext() && b.Poll(tick, r); {
				r = q.Peek(tick.Now())
			}
		}
	}
	return b
}

func (b *bench) sent(carrier, carrierID string) timeline.ID {
	now := timeline.At(b.Now)
	return b.Add(b.Accepted("447700900123"),
		timeline.Event{Kind: timeline.KindAssigned, Carrier: carrier, Plan: timeline.Plan{Parts: 1, Whole: true}}, timeline.Event{Kind: timeline.KindDispatched},
		timeline.Event{Kind: timeline.KindSent, CarrierID: carrierID, PollAt: now.Add(time.Minute), Due: now.Add(time.Hour)})
}

// finish requires that a poll is about an id, and ends it.
func (b *bench) finish(carrierID string, rest time.Duration) {
	b.T.Helper()
	rig.Equal(b.T, "the ids", rig.Receive(b.T, "a poll", b.asked).IDs, []string{carrierID})
	b.rests <- rest
	rig.Eventually(b.T, "the poll to end", func() (ended bool) {
		b.Do(func(*db.Tx) { ended = b.carriers["s"].asking == 0 })
		return ended
	})
}

func (b *bench) polled(id timeline.ID) bool {
	return b.Timeline(id) != "accepted assigned dispatched sent"
}

func TestPollsOfStoredMessagesKeepToTheWindowAndRestAfterAFailure(t *testing.T) {
	b := newBench(t)
	first, second := b.sent("s", "x"), b.sent("s", "y")
	b.Evict()
	rig.Equal(t, "whether it is polled before its time", b.polled(first), false)
	b.Pass(time.Minute)
	rig.Equal(t, "which are polled at once", []bool{b.polled(first), b.polled(second)}, []bool{true, false})
	b.finish("x", 5*time.Second)
	b.Pass(4 * time.Second)
	rig.Equal(t, "whether it is polled during the rest", b.polled(second), false)
	b.Pass(time.Second)
	b.finish("y", 0)
}

func TestPollsGrowRarerAndEndAtTheDeadline(t *testing.T) {
	b := newBench(t)
	id, polls := b.sent("s", "x"), 0
	for ; b.Message(id).PollsNext(); polls++ {
		b.Evict()
		b.Pass(b.Message(id).Current().PollAt.UTC().Sub(b.Now))
		b.finish("x", 0)
	}
	rig.Equal(t, "the polls in an hour", polls, 10)
	rig.Equal(t, "its timer", b.Message(id).Entry(timeline.Timer), timeline.Entry{Lane: timeline.Lane{Task: timeline.Timer}, Due: b.Message(id).Current().Due})
}

func TestMessageOfACarrierThatIsGoneWaitsOnlyForItsDeadline(t *testing.T) {
	b := newBench(t)
	id := b.sent("gone", "x")
	b.Evict()
	b.Pass(time.Minute)
	rig.Equal(t, "whether it is polled again", b.Message(id).PollsNext(), false)
}
