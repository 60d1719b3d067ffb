package timeline_test

import (
	"bytes"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/smsgw/smsgw/correlate/timeline"
)

func TestOnlyTheOwnerCanActAndTheExchangeEndsWithTheAcknowledgement(t *testing.T) {
	owners := make(map[timeline.Owner]bool)
	rapid.Check(t, func(t *rapid.T) {
		m := &timeline.Message{ID: someID}
		log := (&timeline.Event{Kind: timeline.KindAccepted, At: start, Envelope: drawEnvelope(t, 0)}).Append(nil, someID)
		legal := func(e *timeline.Event) bool {
			twin := &timeline.Message{ID: someID}
			return twin.Fold(e.Append(slices.Clone(log), someID)) == nil
		}
		if err := m.Fold(log); err != nil {
			t.Fatal(err)
		}
		for step := range timeline.Time(60) {
			// The owner is worked out here from the parts and notices, not asked of the message.
			want := timeline.Gateway
			switch a := m.Current(); {
			case m.State.Final() && m.Notified < len(m.Notices):
				want = timeline.Application
			case m.State.Final():
				want = timeline.Nobody
			case a != nil && slices.ContainsFunc(a.Parts, func(p timeline.Part) bool { return p.Step != timeline.Waiting }):
				want = timeline.Carrier
			}
			cancels := legal(&timeline.Event{Kind: timeline.KindClosed, State: timeline.Cancelled, At: start})
			replaces := legal(&timeline.Event{Kind: timeline.KindReplaced, Envelope: &m.Envelope, At: start})
			if owners[want] = true; m.Owner() != want || cancels != (want == timeline.Gateway) || replaces != cancels {
				t.Fatalf("owner %v, want %v; a cancel is legal: %v, a replace: %v; in %+v", m.Owner(), want, cancels, replaces, m)
			}
			if m.State.Final() && legal(&timeline.Event{Kind: timeline.KindDispatched, Attempt: len(m.Attempts) - 1, At: start}) {
				t.Fatalf("a final message can still be sent: %+v", m)
			}
			if e := drawEvent(t, m, start+step); legal(e) {
				log = e.Append(log, someID)
				_, _ = m.Apply(e)
			}
		}
	})
	if len(owners) != 4 && !t.Failed() {
		t.Errorf("the cases reached only the owners %v", owners)
	}
}

func TestWatchCountsEachHandsetOnceAndEndsOnce(t *testing.T) {
	const deadline = start + 1000
	rapid.Check(t, func(t *rapid.T) {
		w, accepted := &timeline.Message{ID: someID.Watch()}, make([]bool, rapid.IntRange(1, 3).Draw(t, "handsets"))
		if _, err := w.Apply(&timeline.Event{Kind: timeline.KindAsked, At: start, Envelope: &timeline.Envelope{
			RespondBy: deadline, Question: &timeline.Question{Handsets: len(accepted)}, Hook: &timeline.Hook{Lane: "webhook"},
		}}); err != nil {
			t.Fatal(err)
		}
		heard := make([]bool, len(accepted))
		for range rapid.IntRange(0, 8).Draw(t, "answers") {
			i, verdict := rapid.IntRange(0, len(accepted)-1).Draw(t, "handset"), rapid.SampledFrom([]timeline.Verdict{timeline.Accepts, timeline.Declines, timeline.Unreachable}).Draw(t, "verdict")
			_, _ = w.Apply(&timeline.Event{Kind: timeline.KindAnswered, At: start + 1, Part: i, Verdict: verdict}) // a repeat is illegal
			heard[i], accepted[i] = true, accepted[i] || verdict == timeline.Accepts
		}
		want := timeline.PartialResponse
		if !slices.Contains(accepted, false) {
			want = timeline.AllAnswered
		} else if !slices.Contains(accepted, true) {
			want = timeline.NoResponse
		}
		early := want != timeline.PartialResponse && !slices.Contains(heard, false)
		if due := w.Entry(timeline.Timer).Due; w.Tally.Result() != want || (due < deadline) != early || due == 0 {
			t.Fatalf("with %v it is %v and due at %v; want %v, early: %v", w.Tally.Answers, w.Tally.Result(), due, want, early)
		}
		end := &timeline.Event{Kind: timeline.KindConcluded, At: deadline, Outcome: want}
		_, first := w.Apply(end)
		if _, second := w.Apply(end); first != nil || second == nil || len(w.Notices) != 1 || w.Entry(timeline.Timer).Due != 0 {
			t.Fatalf("ending it twice gives %v and %v, and the notices %v", first, second, w.Notices)
		}
	})
}

func TestRedactedLogSaysNothingAndFoldsAlike(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := &timeline.Message{ID: someID}
		e := &timeline.Event{Kind: timeline.KindAccepted, At: start, Due: start + 100, Envelope: drawEnvelope(t, rapid.SampledFrom([]byte{0, 2}).Draw(t, "total"))}
		var log []byte
		for step := range timeline.Time(60) {
			e.Raw, e.RawTLVs = []byte("id:7 sub:001 dlvrd:001 submit date:1 done date:2 stat:DELIVRD err:000 text:hello"), []byte("hello")
			if _, err := m.Apply(e); err == nil {
				log = e.Append(log, someID)
			}
			e = drawEvent(t, m, start+step)
		}
		bare, err := timeline.AppendRedacted(nil, someID, log)
		again := &timeline.Message{ID: someID}
		if err != nil || again.Fold(bare) != nil || bytes.Contains(bare, []byte("hello")) || !bytes.Contains(bare, []byte("stat:DELIVRD")) {
			t.Fatalf("the redacted log is %q (%v)", bare, err)
		}
		if again.State != m.State || again.Events != m.Events || again.Agenda() != m.Agenda() || len(again.Notices) != len(m.Notices) {
			t.Fatalf("it folds to\n%+v, want\n%+v", again, m)
		}
	})
}

func TestFirstToAcceptTakesItWhateverFollows(t *testing.T) {
	const deadline = start + 1000
	rapid.Check(t, func(t *rapid.T) {
		w := &timeline.Message{ID: someID.Watch()}
		asked := &timeline.Envelope{RespondBy: deadline, Question: &timeline.Question{Handsets: 3, FirstToAccept: true}}
		log := (&timeline.Event{Kind: timeline.KindAsked, At: start, Envelope: asked}).Append(nil, w.ID)
		if err := w.Fold(log); err != nil {
			t.Fatal(err)
		}
		taker, takenAt := 0, timeline.Time(0)
		for step := range timeline.Time(rapid.IntRange(0, 8).Draw(t, "answers")) {
			e := &timeline.Event{
				Kind: timeline.KindAnswered, At: start + step, Part: rapid.IntRange(0, 2).Draw(t, "handset"),
				Verdict: rapid.SampledFrom([]timeline.Verdict{timeline.Accepts, timeline.Declines, timeline.Unreachable, timeline.Withdrawn}).Draw(t, "verdict"),
			}
			if _, err := w.Apply(e); err != nil {
				continue // a repeat
			}
			log = e.Append(log, w.ID)
			if taker == 0 && e.Verdict == timeline.Accepts {
				taker, takenAt = e.Part+1, e.At
			}
		}
		bare, err := timeline.AppendRedacted(nil, w.ID, log)
		again := &timeline.Message{ID: w.ID}
		if err != nil || again.Fold(bare) != nil || again.Tally.TakenBy != taker || w.Tally.TakenBy != taker {
			t.Fatalf("%v is taken by %d, want %d (%v)", w.Tally.Answers, w.Tally.TakenBy, taker, err)
		}
		if taken := w.Tally.Result() == timeline.FirstAccepted; taken != (taker != 0) || (taken && w.Entry(timeline.Timer).Due != takenAt) {
			t.Fatalf("with %v it is %v and due at %v", w.Tally.Answers, w.Tally.Result(), w.Entry(timeline.Timer).Due)
		}
	})
}
