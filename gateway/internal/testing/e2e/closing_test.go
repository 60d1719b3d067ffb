package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

func TestMessageThatOutlivesItsValidityExpiresUnsent(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Setup{Account: `validity = "1s"`, Carrier: `rebind_delay = "10ms"`})
	r.Carrier.SetDown(true)
	r.Start()
	app := r.Bind()
	short, long := rig.SMS(handset, "short"), rig.SMS(handset, "long")
	short.ValidityPeriod, long.ValidityPeriod = smpp.RelativeTime(2*time.Second), smpp.RelativeTime(time.Hour)
	byDefault, byItself := app.Submit(rig.SMS(handset, "default")), app.Submit(short)
	app.Submit(long)
	app.ExpectReceipt(byDefault, smpp.StateExpired)
	app.ExpectReceipt(byItself, smpp.StateExpired)

	r.Carrier.SetDown(false)
	rig.Equal(t, "the first message at the carrier", r.Carrier.Take().Text(), "long")
}

func TestUnknownIsCorrectedByALateReceiptWithoutASecondNotification(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carrier: `receipts.timeout = "200ms"`})
	app := r.Bind()
	id, got := app.Submit(rig.SMS(handset, "hello")), r.Carrier.Take()
	app.ExpectReceipt(id, smpp.StateUnknown)
	r.Await(id, "unknown", "notified")

	got.Report(smpp.StateDelivered)
	got.Report(smpp.StateUndeliverable)
	m := r.AwaitFound("state=delivered", 1)[0]
	late := rig.Named(m, "suppressed")
	rig.Equal(t, "which receipts corrected it", []bool{late[0].Corrected, late[1].Corrected}, []bool{true, false})
	rig.Equal(t, "owner", m.Owner, "none")
	rig.Equal(t, "notifications", len(rig.Named(m, "notified")), 1)
	r.AwaitFound("state=unknown", 0)
}

func TestTimersSurviveAKill(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carrier: `receipts.timeout = "1s"`})
	id := r.BindAs(smpp.Bind{SystemID: rig.App, Mode: smpp.Transmitter}).Submit(rig.SMS(handset, "hello"))
	r.Carrier.Take().Report(smpp.StateEnroute)
	r.Crash()
	r.Bind().ExpectReceipt(id, smpp.StateUnknown)
}

func TestReceiptAfterFinalStateHasLapsedStandsAlone(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Rest: "[retention]\nfinal_state = \"1ms\""})
	app := r.Bind()
	id, got := app.Submit(rig.SMS(handset, "hello")), r.Carrier.Take()
	got.Report(smpp.StateDelivered)
	app.ExpectReceipt(id, smpp.StateDelivered)
	final := r.Await(id, "delivered", "notified").FinalAt
	rig.Eventually(t, "final_state to pass", func() bool { return time.Since(final) > 5*time.Millisecond })

	got.Report(smpp.StateDelivered)
	r.AwaitFound("state=parked&carrier_id="+got.ID, 1)
	rig.Equal(t, "suppressed receipts", len(rig.Named(r.Get(id), "suppressed")), 0)
	app.ExpectNothingElse(r.Carrier)
}

func TestPurgeTakesOnlyWhatIsClosedAndOwesNothing(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Rest: "[retention]\nhistory = \"100ms\"\nfinal_state = \"100ms\"\npurge_every = \"50ms\""})
	app := r.BindAs(smpp.Bind{SystemID: rig.App, Mode: smpp.Transmitter})
	open := app.Submit(rig.SMS(handset, "open"))
	r.Carrier.Take()
	owed := app.Submit(rig.SMS(handset, "owed"))
	r.Carrier.Take().Report(smpp.StateDelivered)
	r.Stop() // so that both are in the store, where the purge looks
	r.Start()
	unasked := rig.SMS(handset, "done")
	unasked.RegisteredDelivery = 0
	done, got := r.BindAs(smpp.Bind{SystemID: rig.Other}).Submit(unasked), r.Carrier.Take()
	got.Report(smpp.StateDelivered)

	r.AwaitMetric("smsgw_purged_total", 1)
	rig.Equal(t, "status of the purged message", r.Do(rig.Operator, http.MethodGet, "/v1/messages/"+done, "").Status, http.StatusNotFound)
	r.AwaitFound("carrier_id="+got.ID, 0)
	r.Await(open, "sent")
	r.Bind().ExpectReceipt(owed, smpp.StateDelivered)
}
