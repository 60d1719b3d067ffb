package timeline_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
)

func mustApply(t *testing.T, m *timeline.Message, events ...timeline.Event) {
	t.Helper()
	for _, e := range events {
		e.At = start
		if _, err := m.Apply(&e); err != nil {
			t.Fatal(err)
		}
	}
}

// withSegments returns a message of which those segments have come that are not empty.
func withSegments(t *testing.T, texts ...string) *timeline.Message {
	t.Helper()
	m, kind := &timeline.Message{ID: someID}, timeline.KindAccepted
	for i, words := range texts {
		if words == "" {
			continue
		}
		mustApply(t, m, timeline.Event{Kind: kind, Due: start + 100, Envelope: &timeline.Envelope{
			Total: byte(len(texts)), Seq: byte(i + 1), Content: timeline.Content{Data: []byte(words)}, Expires: start + 9000,
			Wishes: timeline.WantSuccess | timeline.WantFailure | timeline.WantIntermediate | timeline.WantUserAck,
		}})
		kind = timeline.KindSegment
	}
	return m
}

func TestTextMarksEachGap(t *testing.T) {
	decode := func(contents []timeline.Content) (words string, _ []byte) {
		for _, c := range contents {
			words += string(c.Data)
		}
		return words, nil
	}
	for want, texts := range map[string][]string{
		"pay 1000 now []":            {"pay 10", "00 now"},
		"pay 10[...]00 now [2]":      {"pay 10", "", "00 now"},
		"[...]ab[...] [1 2 5]":       {"", "", "a", "b", ""},
		"a[...]b[...]c[...] [2 4 6]": {"a", "", "b", "", "c", ""},
	} {
		m := withSegments(t, texts...)
		words, _ := m.Text(decode)
		if got := fmt.Sprint(words, " ", m.MissingSegments()); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestJoiningMessageIsNotSentUntilItsSegmentsAreInOrGivenUp(t *testing.T) {
	last := timeline.Event{Kind: timeline.KindSegment, Envelope: &timeline.Envelope{Total: 2, Seq: 2}}
	for _, end := range []timeline.Event{last, {Kind: timeline.KindIncomplete}} {
		m := withSegments(t, "a", "")
		mustApply(t, m, timeline.Event{Kind: timeline.KindJoining})
		if dues := m.Dues(); dues[timeline.Send] != 0 || dues[timeline.Timer] != m.JoinBy {
			t.Errorf("while it is joined it waits for %v", dues)
		}
		recut := timeline.Event{Kind: timeline.KindAssigned, Plan: timeline.Plan{Parts: 3, Recut: true}}
		if _, err := m.Apply(&recut); !errors.Is(err, timeline.ErrIllegal) {
			t.Errorf("cutting it anew before then gives %v", err)
		}
		mustApply(t, m, end)
		if m.Dues()[timeline.Send] == 0 {
			t.Errorf("after %v it is not ready to be sent", end.Kind)
		}
	}
}

func TestEachSegmentOfARecutMessageIsToldOnce(t *testing.T) {
	for _, last := range []timeline.State{timeline.Delivered, timeline.Undeliverable} {
		m := withSegments(t, "a", "b")
		mustApply(t, m, timeline.Event{Kind: timeline.KindAssigned, Plan: timeline.Plan{Parts: 3, Recut: true}})
		for part, state := range []timeline.State{timeline.Delivered, timeline.Delivered, last} {
			mustApply(t, m,
				timeline.Event{Kind: timeline.KindDispatched, Part: part}, timeline.Event{Kind: timeline.KindSent, Part: part},
				timeline.Event{Kind: timeline.KindReceipt, Part: part, State: timeline.Enroute},
				timeline.Event{Kind: timeline.KindAck, Part: part, Envelope: &timeline.Envelope{Wishes: timeline.WantUserAck}},
				timeline.Event{Kind: timeline.KindReceipt, Part: part, State: state})
		}
		var told []string
		for _, n := range m.Notices {
			told = append(told, fmt.Sprint(n.Seq, ":", n.State))
		}
		want := []string{"1:enroute", "2:enroute", "1:", "2:", "1:" + last.String(), "2:" + last.String()}
		if !slices.Equal(told, want) || m.State != last {
			t.Errorf("it is %v with the notices %q, want %q", m.State, told, want)
		}
	}
}
