package e2e

import (
	"fmt"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

func matchedIn(r *rig.Rig, source string) float64 {
	return r.Metric(`smsgw_receipts_matched_total{found_in="` + source + `"}`)
}

func TestReceiptBeforeResponseIsParkedThenApplied(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	app := r.Bind()
	id, got := app.Submit(rig.SMS(handset, "hello")), r.Carrier.Next()
	r.Carrier.Deliver(sim.Receipt(got.SubmitSM, "early", smpp.StateDelivered, 0))
	r.AwaitFound("state=parked", 1)
	got.Accept("early")
	app.ExpectReceipt(id, smpp.StateDelivered)
	rig.Equal(t, "its message", rig.Named(r.AwaitFound("state=matched", 1)[0], "matched")[0].Message, id)
}

func TestParkedReceiptSurvivesAKill(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	id := r.Bind().Submit(rig.SMS(handset, "hello"))
	r.Carrier.Deliver(sim.Receipt(r.Carrier.Next().SubmitSM, "early", smpp.StateDelivered, 0))
	r.Crash()
	r.Carrier.Next().Accept("early")
	r.Bind().ExpectReceipt(id, smpp.StateDelivered)
}

func TestEarlyReceiptWithAReusedIDIsNotSpentOnTheOldMessage(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	app := r.Bind()
	old := app.Submit(rig.SMS(handset, "old"))
	r.Carrier.Next().Accept("7").Report(smpp.StateDelivered)
	app.ExpectReceipt(old, smpp.StateDelivered)

	id, got := app.Submit(rig.SMS(handset, "new")), r.Carrier.Next()
	r.Carrier.Deliver(sim.Receipt(got.SubmitSM, "7", smpp.StateUndeliverable, 1))
	got.Accept("7")
	app.ExpectReceipt(id, smpp.StateUndeliverable)
}

func TestReceiptOnAnotherBindMatchesButNotFromAnotherCarrier(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carriers: []string{"a", "b"}, Carrier: "binds = 2", Rest: "[[route]]\ncarriers = [\"a\"]"})
	r.Carrier.AwaitBinds(2)
	app := r.Bind()
	id, got := app.Submit(rig.SMS(handset, "hello")), r.Carrier.Take()
	r.Await(id, "sent")
	r.Carriers["b"].Deliver(sim.Receipt(got.SubmitSM, got.ID, smpp.StateUndeliverable, 1))
	for _, b := range r.Carrier.Binds() {
		if b.Session != got.Session {
			rig.Must(t, b.Call(t.Context(), sim.Receipt(got.SubmitSM, got.ID, smpp.StateDelivered, 0)).Err)
		}
	}
	app.ExpectReceipt(id, smpp.StateDelivered)
}

func TestReceiptIsResolvedThroughTheBucketWithNothingInMemory(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	id, got := r.Bind().Submit(rig.SMS(handset, "hello")), r.Carrier.Take()
	r.AwaitMetric("smsgw_correlation_puts_total", 1)
	for range 2 {
		r.Stop()
		r.Start()
	}
	got.Report(smpp.StateDelivered)
	r.Bind().ExpectReceipt(id, smpp.StateDelivered)
	rig.Equal(t, "matches in memory, bucket and store", []float64{matchedIn(r, "memory"), matchedIn(r, "bucket"), matchedIn(r, "store")}, []float64{0, 1, 0})
}

func TestStoreResolvesWhatTheBucketHasShed(t *testing.T) {
	t.Parallel()
	const keys = 1000
	r := rig.Start(t, rig.Setup{Carrier: "window = 100", Rest: fmt.Sprintf("[storage]\ncorrelation_keys = %d", keys)})
	app := r.Bind()
	id, got := app.Submit(rig.SMS(handset, "oldest")), r.Carrier.Take()
	r.Carrier.Handle(func(s *rig.Submit) { s.Accept("") })
	app.Flood(keys, func(int) *smpp.SubmitSM { return rig.SMS("447700900124", "newer") })
	r.AwaitMetric("smsgw_correlation_puts_total", keys+1)
	r.Stop()
	r.Start()
	got.Report(smpp.StateDelivered)
	r.Bind().ExpectReceipt(id, smpp.StateDelivered)
	rig.Equal(t, "matches in bucket and store", []float64{matchedIn(r, "bucket"), matchedIn(r, "store")}, []float64{0, 1})
}

func TestReusedIDsAreToldApartByHandsetAfterAKill(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	app := r.Bind()
	first, one := app.Submit(rig.SMS(handset, "one")), r.Carrier.Next().Accept("00FF")
	second, two := app.Submit(rig.SMS("447700900124", "two")), r.Carrier.Next().Accept("00FF")
	r.Await(second, "sent")
	r.Sync()
	r.Crash()
	app = r.Bind()
	r.Carrier.Deliver(sim.Receipt(one.SubmitSM, "255", smpp.StateUndeliverable, 1))
	app.ExpectReceipt(first, smpp.StateUndeliverable)
	r.Carrier.Deliver(sim.Receipt(two.SubmitSM, "255", smpp.StateDelivered, 0))
	app.ExpectReceipt(second, smpp.StateDelivered)
}

func TestReceiptsWithoutAMessageStaySearchable(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	r.Carrier.Deliver(sim.Receipt(rig.SMS(handset, ""), "nobody", smpp.StateDelivered, 0))
	r.Carrier.Deliver(&smpp.DeliverSM{Dest: smpp.Address{Addr: rig.Number}, ESMClass: smpp.ESMReceipt, ShortMessage: []byte("17,ok,done")})
	r.Crash()
	rig.Contains(t, r.AwaitFound("carrier_id=nobody&to="+handset, 1)[0].Timeline[0].Raw, "id:nobody ")
	rig.Equal(t, "the unreadable receipt", r.AwaitFound("state=unmatched", 1)[0].Timeline[0].Raw, "17,ok,done")
	r.Bind().ExpectNothingElse(r.Carrier)
}

func TestCarriersOwnPatternStatesAndErrorsApply(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carrier: `
receipts.pattern = '^(?P<id>[^,]+),(?P<stat>\d+),(?P<err>\w+)$'
receipts.states = { "9" = "undeliverable" }
receipts.errors = { barred = "013" }`})
	app := r.Bind()
	id, got := app.Submit(rig.SMS(handset, "hello")), r.Carrier.Take()
	r.Carrier.Deliver(&smpp.DataSM{
		Source: got.Dest, Dest: got.Source, ESMClass: smpp.ESMReceipt,
		TLVs: smpp.TLVs{{Tag: smpp.TagMessagePayload, Value: []byte(got.ID + ",9,barred")}},
	})
	rig.Contains(t, string(app.ExpectReceipt(id, smpp.StateUndeliverable).ShortMessage), " err:013 ")
}

func TestTextThatOnlyLooksLikeAReceiptReachesTheApplication(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	app := r.Bind()
	app.Submit(rig.SMS(handset, "hello"))
	got := r.Carrier.Next() // while it is unanswered, the text may be its receipt
	typed := string(sim.Receipt(got.SubmitSM, "typed", smpp.StateDelivered, 0).ShortMessage)
	r.Carrier.Inbound(handset, rig.Number, typed)
	got.Accept("")
	rig.Equal(t, "the inbound text", app.NextText(), typed)
}
