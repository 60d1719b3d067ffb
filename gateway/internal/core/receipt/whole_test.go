package receipt

import (
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func TestOneReceiptStandsForAllPartsOnlyWhereTheCarrierSaysSo(t *testing.T) {
	for keys, want := range map[string]timeline.State{"": timeline.Sent, "receipts.one_per_message = true": timeline.Delivered} {
		b := newBench(t)
		b.matcher.Settings.Store(settingstest.New(t, settingstest.Tables{Carrier: keys}))
		id := b.Add(b.Accepted(handset), timeline.Event{Kind: timeline.KindAssigned, Carrier: "a", Plan: timeline.Plan{Parts: 3}})
		take := func(part int, carrierID string) {
			b.Record(id, timeline.Event{Kind: timeline.KindDispatched, Part: part},
				timeline.Event{Kind: timeline.KindSent, Part: part, CarrierID: carrierID, Due: timeline.At(b.Now.Add(time.Hour))})
		}
		take(0, "")
		take(1, "zz2")
		b.deliver("zz2 delivered")
		b.resolve(0)
		rig.Equal(t, "while a part has not left", b.Message(id).State, timeline.Queued)
		take(2, "zz3")
		rig.Equal(t, "with "+keys, b.Message(id).State, want)
	}
}
