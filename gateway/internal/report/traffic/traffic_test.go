package traffic

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

var noon = timeline.At(time.Date(2027, 1, 5, 12, 0, 0, 0, time.UTC))

// A life is one message, whose events are counted as the engine does it.
type life struct {
	timeline.Message
	t      testing.TB
	series *Series
}

func (l *life) at(after time.Duration, e timeline.Event) *life {
	l.t.Helper()
	e.At = noon.Add(after)
	change := db.Change{PartWasTaken: e.Kind == timeline.KindReceipt && l.Attempts[e.Attempt].Parts[e.Part].Step == timeline.Taken}
	wasFinal := l.State.Final()
	if _, err := l.Apply(&e); err != nil {
		l.t.Fatal(err)
	}
	change.BecameFinal = !wasFinal && l.State.Final()
	l.series.Observe(&l.Message, &e, change)
	return l
}

func accept(t testing.TB, s *Series, after time.Duration, account, to string) *life {
	return (&life{t: t, series: s}).at(after, timeline.Event{Kind: timeline.KindAccepted, Envelope: &timeline.Envelope{Account: account, To: timeline.Address{Addr: to}}})
}

func (l *life) send(after time.Duration, carrier string, parts int) *life {
	l.at(after, timeline.Event{Kind: timeline.KindAssigned, Carrier: carrier, Plan: timeline.Plan{Parts: parts}})
	for part := range parts {
		l.at(after, timeline.Event{Kind: timeline.KindDispatched, Attempt: len(l.Attempts) - 1, Part: part})
		l.at(after, timeline.Event{Kind: timeline.KindSent, Attempt: len(l.Attempts) - 1, Part: part, CarrierID: "1"})
	}
	return l
}

func (l *life) report(after time.Duration, part int, state timeline.State) *life {
	return l.at(after, timeline.Event{Kind: timeline.KindReceipt, Attempt: len(l.Attempts) - 1, Part: part, State: state})
}

func chart(s *Series, q Query) Chart {
	q.Last, q.Step, q.Limit = 10*time.Minute, time.Minute, 2
	return s.Chart(q, noon.Add(9*time.Minute).UTC())
}

func expect(t *testing.T, what string, p Point, want string) {
	t.Helper()
	if got := fmt.Sprintf("submitted %d delivered %d failed %d sent %d missing %d", p.Submitted, p.Delivered, p.Failed, p.Sent, p.Missing); got != want {
		t.Errorf("%s: %s, want %s", what, got, want)
	}
}

func TestReceiptIsMissedInTheMinuteOfSendingUntilItComes(t *testing.T) {
	s := new(Series)
	m := accept(t, s, 0, "app", "447700900123").send(0, "a", 3).report(time.Minute, 0, timeline.Enroute)
	expect(t, "before a final receipt", chart(s, Query{}).All.Points[0], "submitted 1 delivered 0 failed 0 sent 3 missing 3")
	// The second is a repeat, and the third comes for a message that has ended.
	m.report(5*time.Minute, 0, timeline.Undeliverable).report(6*time.Minute, 0, timeline.Undeliverable).report(6*time.Minute, 1, timeline.Delivered)
	all := chart(s, Query{}).All
	expect(t, "the minute of sending", all.Points[0], "submitted 1 delivered 0 failed 0 sent 3 missing 1")
	expect(t, "the minute of the receipt", all.Points[5], "submitted 0 delivered 0 failed 1 sent 0 missing 0")
	if all.Points[0].DeliveryRate != nil || all.Points[0].DelayP50 != nil || *all.Points[5].DeliveryRate != 0 {
		t.Errorf("no outcome is taken for a bad one, or the reverse: %+v", all.Points)
	}
}

func TestReceiptForAPartOfTheLastRunHidesNoMissingOne(t *testing.T) {
	old := accept(t, new(Series), 0, "app", "447700900123").send(time.Second, "a", 1)
	old.series = new(Series)
	accept(t, old.series, 5*time.Second, "app", "447700900124").send(5*time.Second, "a", 1)
	old.report(9*time.Second, 0, timeline.Delivered)
	expect(t, "after a restart", chart(old.series, Query{}).All.Total, "submitted 1 delivered 1 failed 0 sent 1 missing 1")
}

func TestFailoverCountsAgainstTheCarrierAndNotTheAccount(t *testing.T) {
	s := new(Series)
	accept(t, s, 0, "app", "447700900123").send(0, "a", 1).
		at(0, timeline.Event{Kind: timeline.KindReceipt, State: timeline.Undeliverable, Reroute: true}).send(0, "b", 1).report(0, 0, timeline.Delivered)
	accept(t, s, 0, "app", "447700900123").at(0, timeline.Event{Kind: timeline.KindClosed, State: timeline.Cancelled})
	byCarrier := chart(s, Query{By: "carrier"})
	expect(t, "a", byCarrier.Lines[0].Total, "submitted 1 delivered 0 failed 1 sent 1 missing 0")
	expect(t, "b", byCarrier.Lines[1].Total, "submitted 1 delivered 1 failed 0 sent 1 missing 0")
	expect(t, "the account", chart(s, Query{By: "account"}).Lines[0].Total, "submitted 2 delivered 1 failed 0 sent 2 missing 0")
}

func TestFiltersCombineAndTheBusiestLinesAreKept(t *testing.T) {
	s := new(Series)
	for to, n := range map[string]int{"+44 7700 900123": 3, "14165550100": 2, "4915123456789": 1} {
		for range n {
			accept(t, s, 0, "app", to).send(0, "a", 1)
			accept(t, s, 0, "app", to).send(0, "b", 1)
			accept(t, s, 0, "other", to).send(0, "a", 1)
		}
	}
	got := chart(s, Query{By: "country", Carrier: "a", Account: "app"})
	if got.Lines[0].Name != "GB" || got.Lines[1].Name != "CA" || got.Omitted != 1 || got.All.Total.Submitted != 6 || got.Lines[0].Total.Submitted != 3 {
		t.Errorf("got %+v", got)
	}
}

func TestPercentilesOfEvenDelaysAreExact(t *testing.T) {
	s := new(Series)
	for i := range 1000 {
		accept(t, s, 0, "app", "447700900123").send(0, "a", 1).report(time.Duration(i+1)*10*time.Millisecond, 0, timeline.Delivered)
	}
	if p := chart(s, Query{}).All.Total; *p.DelayP50 != 5 || *p.DelayP95 != 9.5 || *p.DelayP99 != 9.9 {
		t.Errorf("got %v, %v and %v", *p.DelayP50, *p.DelayP95, *p.DelayP99)
	}
	if totals := s.Totals("a"); math.Abs(totals.DelaySeconds-5005) > 0.01 || totals.Delays.Cumulative()[1] != 100 {
		t.Errorf("got %+v", totals)
	}
}

func TestOldMinutesMakeWayAndTheChartSaysSo(t *testing.T) {
	s := new(Series)
	for minute := range 8 {
		for account := range maxCells / 5 {
			accept(t, s, time.Duration(minute)*time.Minute, fmt.Sprint(account), "447700900123")
		}
	}
	if got := chart(s, Query{}); s.cells != maxCells || got.All.Total.Submitted != maxCells || !got.Since.Equal(noon.Add(3*time.Minute).UTC()) {
		t.Errorf("%d cells hold %d messages since %v", s.cells, got.All.Total.Submitted, got.Since)
	}
	if accept(t, s, 2*Span, "app", "447700900123"); s.cells != 1 {
		t.Errorf("%d cells are left two days later", s.cells)
	}
}
