package timeline_test

import (
	"cmp"
	"errors"
	"flag"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// The same cases run each time; -rapid.seed=0 tries new ones.
func init() { _, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "500") }

const (
	start  = timeline.Time(1_800_000_000_000)
	someID = timeline.ID(0x03a7_0000_0000_0001)

	partPrice = 7
)

func drawEnvelope(t *rapid.T, total byte) *timeline.Envelope {
	e := &timeline.Envelope{
		Account: "app", Content: timeline.Content{Data: []byte("hello")}, Total: total, Units: 1, Price: partPrice, Expires: start + 9000,
		Wishes: timeline.WantSuccess | timeline.WantFailure | timeline.Wishes(rapid.IntRange(0, 15).Draw(t, "wishes")<<2),
		SendAt: rapid.SampledFrom([]timeline.Time{0, 0, 0, start + 5000}).Draw(t, "send at"),
	}
	e.DropTextEarly = rapid.Bool().Draw(t, "drop text early")
	if total > 0 {
		e.Seq = rapid.ByteRange(1, total).Draw(t, "seq")
	}
	return e
}

// drawEvent takes little notice of what is legal. It only leans towards the kinds that move a message on.
func drawEvent(t *rapid.T, m *timeline.Message, at timeline.Time) *timeline.Event {
	usual := []timeline.Kind{
		timeline.KindDispatched, timeline.KindSent, timeline.KindReceipt, timeline.KindDispatched, timeline.KindSent,
		timeline.KindReceipt, timeline.KindSegment, timeline.KindAssigned, timeline.KindReleased,
	}
	kinds := slices.AppendSeq(slices.Repeat(usual, 2), timeline.Kinds)
	e := &timeline.Event{
		Kind: kinds[rapid.Uint32().Draw(t, "kind")*2654435761>>8%uint32(len(kinds))], At: at, Due: at + 100, Carrier: "a", CarrierID: "7",
		Attempt: len(m.Attempts) - 1 - rapid.SampledFrom([]int{0, 0, 0, 0, 1, 2, -1}).Draw(t, "attempts back"),
		Part:    rapid.SampledFrom([]int{0, 0, 1, 1, 2, -1}).Draw(t, "part"),
		Reroute: rapid.IntRange(0, 5).Draw(t, "reroute") == 5,
		State: rapid.SampledFrom([]timeline.State{
			timeline.Delivered, timeline.Unknown, timeline.Undeliverable, timeline.Expired, timeline.Enroute, timeline.Sent, timeline.Cancelled, 0,
		}).Draw(t, "state"),
		Plan: timeline.Plan{Parts: cmp.Or(int(m.Total), rapid.IntRange(1, 2).Draw(t, "parts"))},
	}
	if e.Kind == timeline.KindAssigned && m.Total > 0 && rapid.Bool().Draw(t, "recut") {
		e.Plan = timeline.Plan{Parts: rapid.IntRange(1, 3).Draw(t, "new parts"), Recut: true}
	}
	if e.Kind == timeline.KindSegment || e.Kind == timeline.KindAck || e.Kind == timeline.KindReplaced || e.Kind == timeline.KindAccepted {
		e.Envelope = drawEnvelope(t, m.Total)
	}
	return e
}

func TestNoOrderOfEventsGivesTwoOutcomesOrStrandsAMessage(t *testing.T) {
	seen := make(map[string]bool)
	rapid.Check(t, func(t *rapid.T) { foldAtRandom(t, seen) })
	for _, what := range []string{"illegal", "suppressed", "corrected", "delivered", "undeliverable", "rejected", "cancelled", "joining", "recut", "open without its text"} {
		if !seen[what] && !t.Failed() {
			t.Errorf("no case reached %q", what)
		}
	}
}

func foldAtRandom(t *rapid.T, seen map[string]bool) {
	first := &timeline.Event{Kind: timeline.KindAccepted, At: start, Due: start + 100, Envelope: drawEnvelope(t, rapid.SampledFrom([]byte{0, 0, 2}).Draw(t, "total"))}
	m, log, correctable := &timeline.Message{ID: someID}, first.Append(nil, someID), false
	if _, err := m.Apply(first); err != nil {
		t.Fatal(err)
	}
	for step := range timeline.Time(150) {
		e, before, agenda := drawEvent(t, m, start+step), m.State, m.Agenda()
		kind, err := m.Apply(e)
		if err == nil {
			log, seen[kind.String()], seen[m.State.String()] = e.Append(log, someID), true, true
		} else if seen["illegal"] = true; !errors.Is(err, timeline.ErrIllegal) {
			t.Fatal(err)
		}
		// The log lacks the illegal events, so this also shows that they change nothing.
		again := &timeline.Message{ID: someID}
		if err := again.Fold(log); err != nil || !reflect.DeepEqual(again, m) {
			t.Fatalf("after %v the message is\n%+v, but its log folds to\n%+v (%v)", e.Kind, m, again, err)
		}
		if before.Final() && m.State != before {
			if !correctable || !m.State.Final() {
				t.Fatalf("%v turned %v into %v", e.Kind, before, m.State)
			}
			correctable, seen["corrected"] = false, true
		} else if kind == timeline.KindClosed {
			correctable = m.State == timeline.Unknown || m.State == timeline.Expired
		}
		if a := m.Current(); a != nil && a.Recut && a.Begun() {
			seen["recut"] = true
		}
		checkNotices(t, m)
		if m.Unsent < 0 || m.Charge != partPrice*int64(m.Units-m.Unsent) {
			t.Fatalf("after %v it is charged for other parts than were sent: %+v", e.Kind, m)
		}
		if m.Redacted && !m.State.Final() {
			seen["open without its text"] = true
			if m.State != timeline.Sent || m.Entry(timeline.Send).Due != 0 || m.Current().Reroute {
				t.Fatalf("after %v it is to be sent without its text: %+v", e.Kind, m)
			}
		}
		for task, entry := range m.Agenda() {
			if was := agenda[task]; timeline.Task(task) != timeline.Send && entry.Due == was.Due && entry != was {
				t.Fatalf("%v moved it from %+v to %+v, which Dues does not show", e.Kind, was, entry)
			}
		}
		if idle := m.Agenda() == (timeline.Agenda{}); idle && (m.Owner() != timeline.Nobody || m.Notified < len(m.Notices)) {
			t.Fatalf("after %v it waits for nothing, though it is not done: %+v", e.Kind, m)
		}
		if m.State.Final() && (m.Entry(timeline.Send).Due != 0 || m.Entry(timeline.Timer).Due != 0) {
			t.Fatalf("after %v it is final and still queued: %+v", e.Kind, m)
		}
	}
}

// checkNotices requires one final notice for each id that has an outcome, and no status after it.
func checkNotices(t *rapid.T, m *timeline.Message) {
	told := make(map[byte]bool)
	for _, n := range m.Notices {
		if n.Kind == timeline.StatusNotice && (n.Seq > 0 || m.Segments == nil) {
			if told[n.Seq] {
				t.Fatalf("a status follows the final one: %+v", m.Notices)
			}
			told[n.Seq] = n.State.Final()
		}
	}
	if m.Segments == nil && told[0] != m.State.Final() {
		t.Fatalf("it is %v, with the notices %+v", m.State, m.Notices)
	}
	for i, s := range m.Segments {
		if told[byte(i+1)] != (s.Outcome != 0) || (s.Present && m.State.Final() && s.Outcome == 0) {
			t.Fatalf("it is %v and segment %d is %v, with the notices %+v", m.State, i+1, s.Outcome, m.Notices)
		}
	}
}
