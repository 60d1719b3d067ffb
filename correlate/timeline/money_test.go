package timeline_test

import (
	"slices"
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
)

func TestAccountPaysOnlyForThePartsThatACarrierHasTaken(t *testing.T) {
	type events = []timeline.Event
	accepted := func(units int) events {
		return events{{Kind: timeline.KindAccepted, Envelope: &timeline.Envelope{Units: units, Price: 10 * int64(units), Priced: true}}}
	}
	segment := func(kind timeline.Kind, seq byte) events {
		return events{{Kind: kind, Due: start + 100, Envelope: &timeline.Envelope{Total: 3, Seq: seq, Units: 1, Price: 10, Priced: true}}}
	}
	assigned := func(parts int) events {
		return events{{Kind: timeline.KindAssigned, Plan: timeline.Plan{Parts: parts}}}
	}
	dispatched := func(part int) events { return events{{Kind: timeline.KindDispatched, Part: part}} }
	answered := func(e timeline.Event) events {
		return events{{Kind: timeline.KindDispatched, Attempt: e.Attempt, Part: e.Part}, e}
	}
	sent := func(attempt, part int) events {
		return answered(timeline.Event{Kind: timeline.KindSent, Attempt: attempt, Part: part, Cost: 3, Costed: true})
	}
	failed := func(attempt, part int) events {
		return answered(timeline.Event{Kind: timeline.KindFailed, Attempt: attempt, Part: part})
	}
	closed := func(state timeline.State) events { return events{{Kind: timeline.KindClosed, State: state}} }
	undelivered := func(reroute bool) events {
		return events{{Kind: timeline.KindReceipt, State: timeline.Undeliverable, Reroute: reroute}}
	}
	for name, c := range map[string]struct {
		steps        []events
		charge, cost int64
		unsent       int
	}{
		"queued":                 {[]events{accepted(2)}, 20, 0, 0},
		"cancelled":              {[]events{accepted(2), closed(timeline.Cancelled)}, 0, 0, 2},
		"opted out as it waited": {[]events{accepted(1), closed(timeline.Refused)}, 0, 0, 1},
		"refused by the carrier": {[]events{accepted(1), assigned(1), failed(0, 0)}, 0, 0, 1},
		"undeliverable":          {[]events{accepted(1), assigned(1), sent(0, 0), undelivered(false)}, 10, 3, 0},
		"sent by two carriers": {
			[]events{accepted(1), assigned(1), sent(0, 0), undelivered(true), assigned(1), sent(1, 0), closed(timeline.Unknown)}, 10, 6, 0},
		"taken by one carrier and refused by the next": {
			[]events{accepted(1), assigned(1), sent(0, 0), undelivered(true), assigned(1), failed(1, 0)}, 10, 3, 0},
		"half sent":                 {[]events{accepted(3), assigned(3), sent(0, 0), failed(0, 1)}, 10, 3, 2},
		"cut into more parts there": {[]events{accepted(1), assigned(2), sent(0, 0), failed(0, 1)}, 10, 3, 0},
		"final with a part in flight": {
			[]events{accepted(2), assigned(2), dispatched(1), failed(0, 0)}, 20, 0, 0},
		"which is then taken": {
			[]events{accepted(2), assigned(2), dispatched(1), failed(0, 0), {{Kind: timeline.KindSent, Part: 1}}}, 10, 0, 1},
		"in doubt, and expired before it was sent again": {
			[]events{accepted(1), assigned(1), answered(timeline.Event{Kind: timeline.KindInDoubt}), closed(timeline.Expired)}, 0, 0, 1},
		"in doubt, and treated as sent": {
			[]events{accepted(1), assigned(1), answered(timeline.Event{Kind: timeline.KindInDoubt, State: timeline.Sent}), closed(timeline.Unknown)}, 10, 0, 0},
		"replaced by a longer text": {
			[]events{accepted(1), {{Kind: timeline.KindReplaced, Envelope: &timeline.Envelope{Units: 2, Price: 20}}}}, 20, 0, 0},
		"two of three segments came": {[]events{segment(timeline.KindAccepted, 1), segment(timeline.KindSegment, 3)}, 20, 0, 0},
		"and one of those was taken": {
			[]events{segment(timeline.KindAccepted, 1), segment(timeline.KindSegment, 3), assigned(3), sent(0, 0), closed(timeline.Expired)}, 10, 3, 1},
		"refused at the gate": {[]events{{{Kind: timeline.KindRefused, Envelope: &timeline.Envelope{Units: 1, Price: 10}}}}, 0, 0, 0},
	} {
		m := &timeline.Message{ID: someID}
		mustApply(t, m, slices.Concat(c.steps...)...)
		if m.Charge != c.charge || m.Cost != c.cost || m.Unsent != c.unsent {
			t.Errorf("%s: it is charged %d and costs %d, with %d parts unsent; want %d, %d and %d", name, m.Charge, m.Cost, m.Unsent, c.charge, c.cost, c.unsent)
		}
	}
}
