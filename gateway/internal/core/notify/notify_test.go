package notify_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/notify"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/db/dbtest"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

// A fakeBind keeps its notices until the test answers.
type fakeBind struct {
	far     bool
	pending []func(link.Result)
}

func (b *fakeBind) Location() link.Location { return link.Location{Far: b.far} }

func (b *fakeBind) Prepare(*timeline.Message, *timeline.Notice, *settings.Account) (link.Outgoing, int) {
	return b, 1
}

func (b *fakeBind) Send(done func(link.Result)) { b.pending = append(b.pending, done) }

func (b *fakeBind) answer(result link.Result) {
	pending := b.pending
	b.pending = nil
	for _, done := range pending {
		done(result)
	}
}

// A bench is a notifier on an in-memory journal. It plays the gate and the HTTP endpoints too.
type bench struct {
	*dbtest.DB
	notifier *notify.Notifier
	result   link.CallResult
	calls    atomic.Int64
	replies  int
}

func (*bench) BeforeReplies(context.Context, *settings.Account, []*request.Order) func(*db.Tx) {
	return func(*db.Tx) {}
}

func (b *bench) Reply(*db.Tx, *settings.Account, *request.Order) timeline.ID {
	b.replies++
	return 1
}

func newBench(t *testing.T, account string) *bench {
	b := &bench{DB: dbtest.New(t)}
	b.notifier = notify.New(notify.Options{
		DB: b.DB.DB, Settings: settings.NewCurrent(settingstest.New(t, settingstest.Tables{Account: account})), Gate: b,
		Call: func(context.Context, link.Call) link.CallResult {
			b.calls.Add(1)
			return b.result
		},
	})
	b.OnTick = func(tick *db.Tick) {
		for q := range tick.Queues() {
			if q.Task == timeline.Notify {
				b.notifier.Serve(tick, q)
			}
		}
	}
	return b
}

// owe records messages that have expired, and whose application wants to know.
func (b *bench) owe(n int, edits ...func(*timeline.Envelope)) (last timeline.ID) {
	edits = append(edits, func(m *timeline.Envelope) { m.Wishes = timeline.WantFailure })
	for range n {
		last = b.Add(b.Accepted("447700900123", edits...), timeline.Event{Kind: timeline.KindClosed, State: timeline.Expired})
	}
	return last
}

func byWebhook(m *timeline.Envelope) { m.Hook = &timeline.Hook{Lane: "webhook"} }

func (b *bench) bind(far bool) *fakeBind {
	bind := &fakeBind{far: far}
	b.Do(func(tx *db.Tx) { b.notifier.Binds.Attach(tx, "app", bind) })
	return bind
}

// call lets time pass, and waits for the calls that then begin.
func (b *bench) call(after time.Duration) {
	b.Pass(after)
	rig.Eventually(b.T, "the calls to end", func() (idle bool) {
		b.Do(func(*db.Tx) { idle = b.notifier.Idle() })
		return idle
	})
}

func TestStoredNoticesWaitForABindAndKeepToItsWindow(t *testing.T) {
	b := newBench(t, "window = 2")
	last := b.owe(5)
	b.Evict()
	far, near := b.bind(true), b.bind(false)
	b.WithoutLockedReads(func() {
		b.Sync()
		rig.Equal(t, "notices on each bind", []int{len(near.pending), len(far.pending)}, []int{2, 2})
		near.answer(link.Result{Outcome: link.Accepted})
		far.answer(link.Result{Outcome: link.Accepted})
		b.Sync()
		rig.Equal(t, "the last, which this node's bind gets", []int{len(near.pending), len(far.pending)}, []int{1, 0})
		near.answer(link.Result{Outcome: link.Accepted})
	})
	rig.Equal(t, "its timeline", b.Timeline(last), "accepted closed notified")
}

func TestRefusedNoticeBacksOffAndOneOnALostBindDoesNot(t *testing.T) {
	b := newBench(t, "")
	id, first := b.owe(1), b.bind(false)
	b.Sync()
	first.answer(link.Result{Outcome: link.Refused})
	b.Pass(999 * time.Millisecond)
	rig.Equal(t, "notices before a second has passed", len(first.pending), 0)
	b.Pass(time.Millisecond)
	first.answer(link.Result{LinkLost: true})
	second := b.bind(false)
	b.Sync()
	rig.Equal(t, "notices on each bind", []int{len(first.pending), len(second.pending)}, []int{0, 1})
	rig.Equal(t, "the timeline", b.Timeline(id), "accepted closed not_notified")
}

func TestDeadEndpointGetsOneCallASecondAndItsNoticesAreGivenUpInTheEnd(t *testing.T) {
	b := newBench(t, `webhook_retry = "1h"`)
	b.result.Unreachable = true
	last := b.owe(10, byWebhook)
	b.call(0)
	b.call(2 * time.Second)
	rig.Equal(t, "calls", b.calls.Load(), 11)
	b.call(time.Hour)
	rig.Equal(t, "the timeline", b.Timeline(last), "accepted closed not_notified given_up")
}

func TestServicesReplyGoesThroughTheGateWithTheAcknowledgement(t *testing.T) {
	b := newBench(t, "")
	b.result = link.CallResult{Taken: true, Replies: []*request.Order{{}}}
	id := b.owe(1, byWebhook)
	b.call(0)
	rig.Equal(t, "replies", b.replies, 1)
	rig.Equal(t, "the timeline", b.Timeline(id), "accepted closed notified")
}

func TestEndpointSaysWhenToComeBackOrThatItIsGone(t *testing.T) {
	b := newBench(t, "")
	b.result = link.CallResult{Unreachable: true, RetryAfter: 24 * time.Hour}
	first := b.owe(1, byWebhook)
	b.call(0)
	b.owe(1, byWebhook)
	b.call(59 * time.Minute)
	rig.Equal(t, "calls within the hour that it may ask for", b.calls.Load(), 1)
	b.result = link.CallResult{Gone: true}
	b.call(15 * time.Minute)
	rig.Equal(t, "calls after it", b.calls.Load(), 3)
	rig.Equal(t, "the timeline", b.Timeline(first), "accepted closed not_notified given_up")
}

func TestCallsThatFailedTogetherDoNotReturnTogether(t *testing.T) {
	b := newBench(t, "")
	ids := make([]timeline.ID, 30)
	for i := range ids {
		ids[i] = b.owe(1, byWebhook)
	}
	b.call(0)
	waits := make(map[timeline.Time]bool)
	for _, id := range ids {
		wait := b.Message(id).Dues()[timeline.Notify] - timeline.At(b.Now)
		waits[wait] = true
		rig.Equal(t, "whether the wait is 1 to 1.2 seconds", wait >= 1000 && wait <= 1200, true)
	}
	rig.Equal(t, "whether the waits differ", len(waits) > 1, true)
}

func TestWhatIsOwedToARemovedAccountEndsAfterAWeekButNotAtItsRemoval(t *testing.T) {
	b := newBench(t, "")
	gone := func(m *timeline.Envelope) { m.Account = "gone" }
	old, kept := b.owe(1, gone), b.owe(1)
	b.Now = b.Now.Add(7 * 24 * time.Hour)
	recent := b.owe(1, gone)
	b.Sync()
	b.Pass(59 * time.Minute)
	rig.Equal(t, "an old one, just after the account was missed", b.Timeline(old), "accepted closed")
	b.Pass(time.Minute)
	rig.Equal(t, "the same after an hour", b.Timeline(old), "accepted closed given_up")
	rig.Equal(t, "a recent one", b.Timeline(recent), "accepted closed")
	rig.Equal(t, "an old one of an account that is there", b.Timeline(kept), "accepted closed")
}
