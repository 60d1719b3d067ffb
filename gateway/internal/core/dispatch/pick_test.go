package dispatch_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

const paris = "33612345678"

// newPricedBench has "a", which is cheaper in GB, and "c", which is cheaper in FR. "b" has no prices.
func newPricedBench(t *testing.T, carrierKeys, routeKeys string) (b *bench, c *fakeLink) {
	b = newBench(t, settingstest.Tables{Carrier: "price_list = \"a\"\n" + carrierKeys, Rest: settingstest.Carrier("c", "price_list = \"c\"\nwindow = 500") +
		settingstest.PriceList(t, "a", "Country,Price\nGB,0.03\nFR,0.06\n") + settingstest.PriceList(t, "c", "Country,Price\nGB,0.05\nFR,0.04\n") +
		"[[route]]\ncarriers = [\"b\", \"c\", \"a\"]\n" + routeKeys})
	c = new(fakeLink)
	b.Do(func(tx *db.Tx) { b.Carriers.Attach(tx, "c", 0, c) })
	b.Listen(func(tx *db.Tx, r *db.Record, e *timeline.Event, _ db.Change) { b.Recorded(tx, r, e) })
	return b, c
}

const cheapest = "choose = \"cheapest\"\n"

func to(number string) func(*timeline.Envelope) {
	return func(m *timeline.Envelope) { m.To = timeline.Address{TON: 1, Addr: number} }
}

func paying(millionths int64) func(*timeline.Envelope) {
	return func(m *timeline.Envelope) { m.Price, m.Priced = millionths, true }
}

func TestCheapestCarrierThatIsWellTakesEachMessage(t *testing.T) {
	b, c := newPricedBench(t, "window = 1", cheapest)
	french, british := b.queue(1, to(paris)), b.queue(2)
	b.Pass(time.Millisecond)
	rig.Equal(t, "what a and c got while a is busy", [][]timeline.ID{b.a.all, c.all}, [][]timeline.ID{british[:1], french})
	urgent := b.queue(1, func(m *timeline.Envelope) { m.Priority = 1 })
	b.Sync()
	rig.Equal(t, "what c got of a message with priority", c.all[1:], urgent)
	b.hold(shared.Carrier("a"), shared.Paused)
	b.Sync()
	rig.Equal(t, "what c got once a was paused", c.all[2:], british[1:])
	b.hold(shared.Carrier("c"), shared.Draining)
	last := b.queue(1)
	b.Sync()
	rig.Equal(t, "what the carrier without prices got", b.b.all, last)
}

func TestMessageWaitsApartRatherThanGoAtALoss(t *testing.T) {
	b, c := newPricedBench(t, "", "refuse_loss = true")
	b.hold(shared.Carrier("a"), shared.Draining)
	waits, passes, refused := b.queue(1, paying(40_000)), b.queue(1, paying(50_000)), b.queue(1, paying(29_999))
	b.Sync()
	b.Sync()
	rig.Equal(t, "what b and c got", [][]timeline.ID{b.b.all, c.all}, [][]timeline.ID{nil, passes})
	rig.Equal(t, "the code of one that no carrier can serve", b.Message(refused[0]).Refusal, "no_price")
	b.hold(shared.Carrier("a"), shared.NoHold)
	b.Sync()
	rig.Equal(t, "the timeline of the one that waited", b.Timeline(waits[0]), "accepted routed assigned dispatched")
	rig.Equal(t, "what a got", b.a.all, waits)
}

func TestFailoverNeverMakesALoss(t *testing.T) {
	for millionths, want := range map[int64]timeline.State{40_000: timeline.Rejected, 50_000: timeline.Queued} {
		b, _ := newPricedBench(t, "", cheapest+"refuse_loss = true\nfailover_on = [\"rejected\"]")
		id := b.queue(1, paying(millionths))[0]
		b.Sync()
		b.a.answer(badNumber)
		rig.Equal(t, fmt.Sprint("the state of a message at ", millionths), b.Message(id).State, want)
	}
}

func TestReceiptsOfFailureMoveTheTraffic(t *testing.T) {
	for routeKeys, want := range map[string]int{cheapest: 48, cheapest + "watch_delivery = false": 0} {
		b, c := newPricedBench(t, "window = 500", routeKeys)
		for i := range 80 {
			b.queue(1, to(fmt.Sprint(447400100000+i)))
		}
		b.Sync()
		b.a.answer(accepted)
		for _, id := range b.a.all {
			b.Record(id, timeline.Event{Kind: timeline.KindReceipt, State: timeline.Undeliverable})
		}
		b.queue(50)
		b.Sync()
		rig.Equal(t, "what the dearer carrier got of 50 with "+routeKeys, len(c.all), want)
	}
}
