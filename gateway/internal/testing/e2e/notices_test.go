package e2e

import (
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

func TestReceiptsFollowRegisteredDelivery(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	app := r.Bind()
	for _, c := range []struct {
		registered byte
		state      smpp.MessageState
		told       bool
	}{
		{0, smpp.StateDelivered, false}, {0, smpp.StateUndeliverable, false},
		{1, smpp.StateDelivered, true}, {1, smpp.StateUndeliverable, true}, {1, smpp.StateExpired, true},
		{1, smpp.StateDeleted, true}, {1, smpp.StateRejected, true}, {1, smpp.StateUnknown, true},
		{2, smpp.StateDelivered, false}, {2, smpp.StateUndeliverable, true},
	} {
		m := rig.SMS(handset, "hello")
		m.RegisteredDelivery = c.registered
		id, got := app.Submit(m), r.Carrier.Take()
		rig.Equal(t, "registered_delivery at the carrier", got.RegisteredDelivery, 1)
		if got.Report(c.state); c.told {
			app.ExpectReceipt(id, c.state)
		}
		app.ExpectNothingElse(r.Carrier)
	}
}

func TestReceiptCarriesOurIDAndTheCarriersErrorCode(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	app := r.Bind()
	id, got := app.Submit(rig.SMS(handset, "hello")), r.Carrier.Take()
	original := sim.Receipt(got.SubmitSM, got.ID, smpp.StateUndeliverable, 34)
	r.Carrier.Deliver(original)

	receipt := app.ExpectReceipt(id, smpp.StateUndeliverable)
	rig.Contains(t, string(receipt.ShortMessage), " err:034 ")
	rig.Equal(t, "addresses", receipt.Source.Addr+" "+receipt.Dest.Addr, handset+" "+rig.Number)
	rig.Equal(t, "esm_class", receipt.ESMClass, smpp.ESMReceipt)
	rig.Equal(t, "TLVs", receipt.TLVs, smpp.TLVs{
		{Tag: smpp.TagReceiptedMessageID, Value: []byte(id + "\x00")},
		{Tag: smpp.TagMessageState, Value: []byte{5}}, {Tag: smpp.TagNetworkErrorCode, Value: []byte{3, 0, 34}},
	})
	kept := rig.Named(r.Await(id, "undeliverable"), "receipt")[0]
	rig.Equal(t, "the timeline's receipt", kept.Error+" "+kept.Raw, "034 "+string(original.ShortMessage))
}

func TestReceiptWaitsOnDiskUntilAReceiverBinds(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	id := r.BindAs(smpp.Bind{SystemID: rig.App, Mode: smpp.Transmitter}).Submit(rig.SMS(handset, "hello"))
	r.Carrier.Take().Report(smpp.StateDelivered)
	r.Crash()
	rig.Equal(t, "owner", r.Get(id).Owner, "application")

	r.BindAs(smpp.Bind{SystemID: rig.Other}).ExpectNothingElse(r.Carrier)
	r.BindAs(smpp.Bind{SystemID: rig.App, Mode: smpp.Receiver}).ExpectReceipt(id, smpp.StateDelivered)
	rig.Equal(t, "owner", r.Await(id, "delivered", "notified").Owner, "none")
}

func TestReceiptIsSentAgainUntilAcknowledged(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	app := r.Bind()
	id := app.Submit(rig.SMS(handset, "hello"))
	r.Carrier.Take().Report(smpp.StateDelivered)

	rig.Receive(t, "the receipt", app.Deliveries).Refuse(smpp.StatusTemporaryAppError)
	rig.Receive(t, "the receipt after a refusal", app.Deliveries)
	app.Close()
	rig.Receive(t, "the receipt on a new bind", r.Bind().Deliveries)
	r.Crash()
	r.Bind().ExpectReceipt(id, smpp.StateDelivered)

	r.Await(id, "delivered", "not_notified", "notified")
	r.Sync()
	r.Crash()
	r.Bind().ExpectNothingElse(r.Carrier)
}

func TestIntermediateStatesReachOnlyThoseWhoAskAndEndNothing(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	app := r.Bind()
	for _, asked := range []bool{false, true} {
		m := rig.SMS(handset, "hello")
		if asked {
			m.RegisteredDelivery |= smpp.RegisterIntermediate
		}
		id, got := app.Submit(m), r.Carrier.Take()
		got.Report(smpp.StateAccepted)
		got.Report(smpp.StateAccepted)
		r.Await(id, "sent", "receipt")
		got.Report(smpp.StateDelivered)
		got.Report(smpp.StateEnroute)
		if asked {
			rig.Equal(t, "esm_class", app.ExpectReceipt(id, smpp.StateAccepted).ESMClass, smpp.ESMIntermediate)
		}
		app.ExpectReceipt(id, smpp.StateDelivered)
		r.Await(id, "delivered", "suppressed")
	}
	app.ExpectNothingElse(r.Carrier)
}

func TestReceiptsAfterTheFinalOneAreSuppressed(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	app := r.Bind()
	id, got := app.Submit(rig.SMS(handset, "hello")), r.Carrier.Take()
	got.Report(smpp.StateDelivered)
	app.ExpectReceipt(id, smpp.StateDelivered)
	got.Report(smpp.StateDelivered)
	r.Await(id, "delivered", "suppressed", "notified")
	r.Stop()
	r.Start()
	got.Report(smpp.StateUndeliverable)

	r.Bind().ExpectNothingElse(r.Carrier)
	rig.Equal(t, "suppressed receipts", len(rig.Named(r.Await(id, "delivered"), "suppressed")), 2)
}

func TestReadReceiptPassesAFinalStateIfItWasAskedFor(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	app := r.Bind()
	for _, registered := range []byte{smpp.RegisterFinal | smpp.RegisterUserAck, smpp.RegisterFinal} {
		m := rig.SMS(handset, "hello")
		m.RegisteredDelivery = registered
		id, got := app.Submit(m), r.Carrier.Take()
		rig.Equal(t, "registered_delivery at the carrier", got.RegisteredDelivery, registered)
		got.Report(smpp.StateDelivered)
		app.ExpectReceipt(id, smpp.StateDelivered)
		r.Carrier.Deliver(&smpp.DeliverSM{
			Source: got.Dest, Dest: got.Source, ESMClass: smpp.ESMUserAck,
			TLVs: smpp.TLVs{{Tag: smpp.TagReceiptedMessageID, Value: []byte(got.ID + "\x00")}},
		})
		if registered&smpp.RegisterUserAck != 0 {
			read := app.Next()
			named, _ := read.TLVs.Text(smpp.TagReceiptedMessageID)
			rig.Equal(t, "esm_class", read.ESMClass, smpp.ESMUserAck)
			rig.Equal(t, "the id in the read receipt", named, id)
		}
		r.Await(id, "delivered", "acknowledged")
		app.ExpectNothingElse(r.Carrier)
	}
}

func TestBindThatNeverAcknowledgesIsDroppedAndAnotherGetsItsReceipt(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	silent := r.Bind()
	id := silent.Submit(rig.SMS(handset, "Hello"))
	r.Carrier.Take().Report(smpp.StateDelivered)
	rig.Receive(t, "the receipt at the silent bind", silent.Deliveries)
	other := r.Bind()
	r.AwaitMetric(`smsgw_account_binds{account="app"}`, 1)
	other.ExpectReceipt(id, smpp.StateDelivered)
}
