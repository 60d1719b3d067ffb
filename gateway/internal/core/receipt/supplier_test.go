package receipt

import (
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func TestWholeTextIsDeliveredOnlyWhenEachIDIs(t *testing.T) {
	for last, want := range map[string]timeline.State{"a delivered": timeline.Delivered, "a expired": timeline.Expired} {
		b := newBench(t)
		id := b.Add(b.Accepted(handset), timeline.Event{Kind: timeline.KindAssigned, Carrier: "a", Plan: timeline.Plan{Parts: 3, Whole: true}})
		for part, carrierID := range []string{"a", "b", ""} {
			b.Record(id, timeline.Event{Kind: timeline.KindDispatched, Part: part}, timeline.Event{Kind: timeline.KindSent, Part: part, CarrierID: carrierID})
		}
		b.deliver("b delivered")
		rig.Equal(t, "the part without an id, while another is open", b.Message(id).Attempts[0].Parts[2].Step, timeline.Taken)
		b.deliver(last)
		rig.Equal(t, "its state after "+last, b.Message(id).State, want)
	}
}
