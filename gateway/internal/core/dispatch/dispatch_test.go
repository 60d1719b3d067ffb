package dispatch_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/dispatch"
	"github.com/smsgw/smsgw/gateway/internal/core/optout"
	"github.com/smsgw/smsgw/gateway/internal/core/pace"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/db/dbtest"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

const handset = "447700900123"

// A fakeLink takes a message in as many parts as it counts for, and keeps them until the test answers.
type fakeLink struct {
	sent []sentPart // and unanswered
	all  []timeline.ID
}

type sentPart struct {
	link    *fakeLink
	message timeline.ID
	done    func(link.Result)
}

func (*fakeLink) Location() link.Location { return link.Location{} }

func (*fakeLink) Plan(m *timeline.Message, _ *settings.Carrier, _ bool) (timeline.Plan, error) {
	if m.Units == 0 {
		return timeline.Plan{}, errors.New("it is empty")
	}
	return timeline.Plan{Parts: m.Units}, nil
}

func (l *fakeLink) Prepare(p link.Part) (link.Outgoing, error) {
	return sentPart{link: l, message: p.Message.ID}, nil
}

func (p sentPart) Send(done func(link.Result)) {
	p.done = done
	p.link.sent = append(p.link.sent, p)
	p.link.all = append(p.link.all, p.message)
}

func (l *fakeLink) answer(result link.Result) {
	sent := l.sent
	l.sent = nil
	for _, p := range sent {
		p.done(result)
	}
}

var (
	accepted  = link.Result{Outcome: link.Accepted, CarrierID: "1"}
	throttled = link.Result{Outcome: link.Refused, About: link.AboutRate, Temporary: true}
	broken    = link.Result{Outcome: link.Refused, About: link.AboutLink, Status: 0x45, Error: "069"}
	badNumber = link.Result{Outcome: link.Refused, About: link.AboutMessage, Status: 0x0B, Error: "011"}
)

// A bench is a dispatcher on an in-memory journal, with a link to each carrier.
type bench struct {
	*dbtest.DB
	*dispatch.Dispatcher
	optOuts *optout.List
	a, b    *fakeLink
}

const twoTiers = "[[route]]\ncarriers = [{name = \"a\"}, {name = \"b\", tier = 2}]\n"

func newBench(t *testing.T, tables settingstest.Tables) *bench {
	return newBenchOn(t, dbtest.New(t), tables)
}

func newBenchOn(t *testing.T, d *dbtest.DB, tables settingstest.Tables) *bench {
	tables.Rest = settingstest.Carrier("b", "") + cmp.Or(tables.Rest, "[[route]]\ncarriers = [\"a\"]")
	s := settingstest.New(t, tables)
	b := &bench{DB: d, optOuts: optout.New(), a: new(fakeLink), b: new(fakeLink)}
	b.Dispatcher = dispatch.New(dispatch.Options{
		DB: b.DB.DB, Settings: settings.NewCurrent(s), Routes: route.NewCurrent(s), Carriers: new(dispatch.Carriers), OptOuts: b.optOuts, Pacer: new(pace.Pacer),
	})
	b.Do(func(tx *db.Tx) {
		b.Carriers.Configure(tx, s)
		b.Carriers.Attach(tx, "a", 0, b.a)
		b.Carriers.Attach(tx, "b", 0, b.b)
	})
	b.OnTick = func(tick *db.Tick) {
		for q := range tick.Queues() {
			if r := q.Peek(tick.Now()); r != nil && q.Task == timeline.Timer {
				dispatch.OnTimer(tick.Tx, r)
			}
		}
		for q := range tick.Queues() {
			if q.Task == timeline.Send {
				b.Offer(tick, q)
			}
		}
		b.Dispatch(tick, 0, 0)
	}
	return b
}

func (b *bench) queue(n int, edits ...func(*timeline.Envelope)) (ids []timeline.ID) {
	edits = append(edits, func(m *timeline.Envelope) { m.Route = b.Routes.Load().Match(m.Account, "", m.To.Addr).Key })
	for range n {
		ids = append(ids, b.Add(b.Accepted(handset, edits...)))
	}
	return ids
}

func (b *bench) hold(s shared.Subject, hold shared.Hold) {
	b.Do(func(tx *db.Tx) { b.Carriers.Holds.Set(tx, s, hold, "ops") })
}

func (b *bench) health() (health route.Health) {
	b.Do(func(tx *db.Tx) { health = b.Carriers.Status(tx)[0].Health })
	return health
}

func TestPartLeavesAfterItsFrameAndWithinTheWindow(t *testing.T) {
	b := newBench(t, settingstest.Tables{Carrier: "window = 2"})
	ids := b.queue(3)
	inner := b.OnTick
	b.OnTick = func(tick *db.Tick) {
		inner(tick)
		rig.Equal(t, "parts sent before the frame is written", len(b.a.sent), 0)
	}
	b.Sync()
	rig.Equal(t, "the first window", b.a.all, ids[:2])
	b.a.answer(accepted)
	b.Sync()
	rig.Equal(t, "all", b.a.all, ids)
	rig.Equal(t, "a timeline", b.Timeline(ids[0]), "accepted assigned dispatched sent")
}

func TestStoredBacklogsKeepPriorityAndFairSharesWithoutLockedReads(t *testing.T) {
	b := newBench(t, settingstest.Tables{Carrier: "window = 100"})
	b.hold(shared.Carrier("a"), shared.Paused)
	campaign := b.queue(300)
	other := b.queue(50, func(m *timeline.Envelope) { m.Account = "other" })
	urgent := b.queue(60, func(m *timeline.Envelope) { m.Priority = 1 })
	b.Evict()
	b.hold(shared.Carrier("a"), shared.NoHold)
	b.WithoutLockedReads(func() {
		for len(b.a.all) < 410 {
			b.Sync()
			b.a.answer(accepted)
		}
	})
	rig.Equal(t, "the first to leave", b.a.all[:60], urgent)
	rig.Equal(t, "whether the small account waited for the campaign", slices.Index(b.a.all, other[49]) > 60+100, false)
	rig.Equal(t, "the campaign's order", slices.DeleteFunc(b.a.all[60:], func(id timeline.ID) bool { return id >= other[0] }), campaign)
}

func TestCarrierRateSpacesParts(t *testing.T) {
	b := newBench(t, settingstest.Tables{Carrier: "rate = 10\nburst = 2"})
	b.queue(5)
	b.Sync()
	rig.Equal(t, "parts at once", len(b.a.all), 2)
	b.Pass(100 * time.Millisecond)
	rig.Equal(t, "parts after a tenth of a second", len(b.a.all), 3)
}

func TestEachResultLeadsToItsEvent(t *testing.T) {
	lost := link.Result{Outcome: link.InDoubt, LinkLost: true}
	for name, c := range map[string]struct {
		tables settingstest.Tables
		result link.Result
		event  string
		state  timeline.State
	}{
		"a refusal":              {result: badNumber, event: "failed", state: timeline.Rejected},
		"one that fails over":    {tables: settingstest.Tables{Rest: twoTiers + "failover_on = [\"0x0B\"]"}, result: badNumber, event: "failed", state: timeline.Queued},
		"throttling":             {result: throttled, event: "deferred", state: timeline.Queued},
		"a lost link":            {result: lost, event: "in_doubt", state: timeline.Queued},
		"the same, with wait":    {tables: settingstest.Tables{Carrier: `in_doubt = "wait"`}, result: lost, event: "in_doubt", state: timeline.Sent},
		"a part that never left": {result: link.Result{Outcome: link.NotSent}, event: "deferred", state: timeline.Queued},
		"one that never can":     {result: link.Result{Outcome: link.NotSent, About: link.AboutMessage}, event: "failed", state: timeline.Rejected},
	} {
		b := newBench(t, c.tables)
		id := b.queue(1)[0]
		b.Sync()
		b.Evict() // an answer may take that long
		b.WithoutLockedReads(func() { b.a.answer(c.result) })
		rig.Equal(t, "the timeline after "+name, b.Timeline(id), "accepted assigned dispatched "+c.event)
		rig.Equal(t, "the state after "+name, b.Message(id).State, c.state)
	}
}

func TestThrottledLinkPausesAndHalvesItsWindow(t *testing.T) {
	b := newBench(t, settingstest.Tables{Carrier: "window = 8"})
	b.queue(8)
	b.Sync()
	b.Now = b.Now.Add(time.Millisecond)
	b.a.answer(throttled)
	b.Pass(199 * time.Millisecond)
	rig.Equal(t, "parts during the pause", len(b.a.sent), 0)
	b.Pass(time.Millisecond)
	rig.Equal(t, "parts after it", len(b.a.sent), 4)
	rig.Equal(t, "its health, with eight refusals from one window", b.health(), route.Busy)
}

func TestOnlyRefusalsAboutTheLinkMoveTrafficToTheNextTier(t *testing.T) {
	for _, c := range []struct {
		result link.Result
		toB    int
	}{{badNumber, 0}, {broken, 2}} {
		b := newBench(t, settingstest.Tables{Rest: twoTiers})
		b.queue(10)
		b.Sync()
		b.a.answer(c.result)
		b.queue(1)
		b.Sync()
		rig.Equal(t, fmt.Sprintf("messages at the second tier after %+v", c.result), len(b.b.all), c.toB)
	}
}

func TestFailingCarrierIsProbedAndRecovers(t *testing.T) {
	b := newBench(t, settingstest.Tables{Rest: twoTiers})
	b.queue(10)
	b.Sync()
	b.a.answer(broken)
	b.Sync()
	rig.Equal(t, "its health", b.health(), route.Failing)
	b.queue(3)
	b.Pass(3 * time.Second)
	rig.Equal(t, "probes", len(b.a.sent), 1)
	b.a.answer(accepted)
	rig.Equal(t, "its health after one success", b.health(), route.Ready)
}

func TestPauseHoldsMessagesAndDrainMovesThem(t *testing.T) {
	b := newBench(t, settingstest.Tables{Rest: twoTiers})
	b.queue(1)
	for _, held := range []shared.Subject{shared.Carrier("a"), shared.Account("app")} {
		b.hold(held, shared.Paused)
		b.Sync()
		b.hold(held, shared.NoHold)
	}
	rig.Equal(t, "parts sent under a pause", len(b.a.all)+len(b.b.all), 0)
	b.hold(shared.Carrier("a"), shared.Draining)
	b.Sync()
	rig.Equal(t, "parts at the next tier", len(b.b.all), 1)
}

func TestMessageThatMayNoLongerLeaveIsClosed(t *testing.T) {
	b := newBench(t, settingstest.Tables{Account: "opt_out = true"})
	expired := b.queue(1, func(m *timeline.Envelope) { m.Expires = timeline.At(b.Now) })[0]
	unsendable := b.queue(1, func(m *timeline.Envelope) { m.Units, m.To.Addr = 0, "447700900999" })[0]
	optedOut := b.queue(1)[0]
	b.Do(func(tx *db.Tx) {
		b.optOuts.Apply(tx, shared.Change{Subject: shared.Account("app"), Handset: handset, Out: true})
	})
	b.Sync()
	rig.Equal(t, "parts sent", len(b.a.all), 0)
	rig.Equal(t, "the first", b.Message(expired).State, timeline.Expired)
	rig.Equal(t, "the second", b.Message(unsendable).State, timeline.Rejected)
	rig.Equal(t, "the third", b.Message(optedOut).Refusal, "opted_out")
}

func TestMessageWithoutAReceiptFailsOverOrEndsAsUnknown(t *testing.T) {
	b := newBench(t, settingstest.Tables{Rest: twoTiers + `failover_after = "1m"`})
	id := b.queue(1)[0]
	b.Sync()
	b.a.answer(accepted)
	b.Evict()
	b.Pass(time.Minute)
	b.b.answer(accepted)
	b.Evict()
	b.Pass(7 * 24 * time.Hour)
	rig.Equal(t, "the timeline", b.Timeline(id), "accepted assigned dispatched sent rerouted assigned dispatched sent closed")
	rig.Equal(t, "the state", b.Message(id).State, timeline.Unknown)
}
