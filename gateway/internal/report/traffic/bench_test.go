package traffic

import (
	"fmt"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// BenchmarkMessage counts the six events of a delivered message, each against the message as it then stood.
func BenchmarkMessage(b *testing.B) {
	type step struct {
		before, after timeline.Message
		event         timeline.Event
	}
	var steps []step
	var m timeline.Message
	snapshot := func() timeline.Message {
		copied := m
		copied.Attempts = nil
		for _, a := range m.Attempts {
			a.Parts = append([]timeline.Part(nil), a.Parts...)
			copied.Attempts = append(copied.Attempts, a)
		}
		return copied
	}
	for _, e := range []timeline.Event{
		{Kind: timeline.KindAccepted, Envelope: &timeline.Envelope{Account: "app", To: timeline.Address{Addr: "447700900123"}, Wishes: timeline.WantSuccess}},
		{Kind: timeline.KindAssigned, Carrier: "acme", Plan: timeline.Plan{Parts: 1}}, {Kind: timeline.KindDispatched},
		{Kind: timeline.KindSent, CarrierID: "1"}, {Kind: timeline.KindReceipt, State: timeline.Delivered}, {Kind: timeline.KindNotified},
	} {
		before := snapshot()
		e.At = noon + timeline.Time(len(steps)) // so that each looks its cell up
		if _, err := m.Apply(&e); err != nil {
			b.Fatal(err)
		}
		steps = append(steps, step{before, snapshot(), e})
	}
	s := new(Series)
	for account := range 100 {
		accept(b, s, 0, fmt.Sprint(account), "447700900123")
	}
	b.ReportAllocs()
	for b.Loop() {
		for i := range steps {
			step := &steps[i]
			change := db.Change{BecameFinal: !step.before.State.Final() && step.after.State.Final(), PartWasTaken: step.event.Kind == timeline.KindReceipt}
			s.Observe(&step.after, &step.event, change)
		}
	}
}

func BenchmarkChartOfAFullSeries(b *testing.B) {
	s := new(Series)
	for i := range maxCells {
		accept(b, s, time.Duration(i/1000)*time.Minute, fmt.Sprint(i%1000), "447700900123")
	}
	for b.Loop() {
		s.Chart(Query{By: "account", Last: time.Hour, Step: time.Minute, Limit: 20}, noon.Add(time.Hour).UTC())
	}
}
