package rig

import (
	"reflect"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/smpp"
)

// Equal ends the test if two values differ.
func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %#v, want %#v", what, got, want)
	}
}

// Contains ends the test if a text lacks any of the pieces.
func Contains(t testing.TB, text string, pieces ...string) {
	t.Helper()
	for _, piece := range pieces {
		if !strings.Contains(text, piece) {
			t.Fatalf("%q is missing from:\n%s", piece, text)
		}
	}
}

// Named returns a message's events of one kind.
func Named(m index.Message, event string) (events []index.Event) {
	for _, e := range m.Timeline {
		if e.Event == event {
			events = append(events, e)
		}
	}
	return events
}

// ExpectNothingElse shows, without waiting out a silence, that nothing is due to
// the carrier or to the application: a new message and its receipt are next at both.
func (a *Application) ExpectNothingElse(c *Carrier) {
	a.t.Helper()
	id := a.Submit(SMS("447700900999", "marker"))
	got := c.Take()
	Equal(a.t, "the next submit_sm", got.Text(), "marker")
	got.Report(smpp.StateDelivered)
	a.ExpectReceipt(id, smpp.StateDelivered)
}

// AwaitFound waits until a search finds n messages, and returns them.
func (r *Rig) AwaitFound(query string, n int) (found []index.Message) {
	r.T.Helper()
	Eventually(r.T, "a search for "+query, func() bool {
		found = r.Search(query)
		return len(found) >= n
	})
	Equal(r.T, "messages with "+query, len(found), n)
	return found
}

// AwaitMetric waits until a series has a value.
func (r *Rig) AwaitMetric(series string, value float64) {
	r.T.Helper()
	Eventually(r.T, series, func() bool { return r.Metric(series) == value })
}

// AwaitLinks waits until the gateway counts n transmitting binds to a carrier.
func (r *Rig) AwaitLinks(carrier string, n int) {
	r.T.Helper()
	r.AwaitMetric(`smsgw_carrier_binds{carrier="`+carrier+`"}`, float64(n))
}

// Sync returns once all that the gateway has shown so far is on its disk, which an answer to a submit proves.
func (r *Rig) Sync() {
	r.T.Helper()
	later := SMS("447700900998", "sync")
	later.ScheduleDeliveryTime = "000100000000000R"
	a := r.BindAs(smpp.Bind{SystemID: Other, Mode: smpp.Transmitter})
	defer a.Close()
	a.Submit(later)
}
