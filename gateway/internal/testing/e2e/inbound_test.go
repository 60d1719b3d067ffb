package e2e

import (
	"fmt"
	"slices"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

func TestInboundIsStoredBeforeItsAcknowledgementAndHeldUntilTaken(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	r.Carrier.Inbound("+"+handset, "00"+rig.Number, "Grüße @ 5€")
	r.Crash()
	held := r.AwaitFound("from="+handset, 1)[0]
	rig.Equal(t, "the held message", []string{held.State, held.Owner, held.Account, held.To}, []string{"received", "application", rig.App, rig.Number})

	app := r.Bind()
	rig.Receive(t, "the message", app.Deliveries).Refuse(smpp.StatusTemporaryAppError)
	rig.Equal(t, "the text", app.NextText(), "Grüße @ 5€")
	r.Await(held.ID, "delivered")
	app.ExpectNothingElse(r.Carrier)
}

func TestInboundPartsAreJoinedInAnyOrderAcrossBindsAndKills(t *testing.T) {
	t.Parallel()
	setup := rig.Setup{Account: `long_messages = "payload"`}
	r := rig.Start(t, setup)
	var messages [][]*smpp.SubmitSM
	for i, method := range []text.Method{text.UDH8, text.UDH16, text.SAR} {
		messages = append(messages, rig.Split(handset, rig.Number, fmt.Sprint(i, threeParts), method, uint16(i)))
	}
	deliver := func(part int) {
		for _, parts := range messages {
			r.Carrier.Deliver((*smpp.DeliverSM)(parts[part]))
		}
	}
	deliver(2)
	r.Crash()
	deliver(0)
	deliver(0) // as if the acknowledgement had been lost
	r.Carrier.Binds()[0].Close()
	deliver(1)

	app := r.Bind()
	for i := range messages {
		rig.Equal(t, "the joined text", app.NextText(), fmt.Sprint(i, threeParts))
	}
	r.AwaitFound("from="+handset, len(messages))
}

func TestLongInboundIsSplitAsTheAccountWants(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Account: `long_messages = "udh16"`})
	app := r.Bind()
	r.Carrier.Inbound(handset, rig.Number, threeParts)
	whole := ""
	for seq := range byte(3) {
		got := app.Next()
		rig.Equal(t, "the header, without its reference", slices.Concat(got.ShortMessage[:3], got.ShortMessage[5:7]), []byte{6, 8, 4, 3, seq + 1})
		whole += string(got.ShortMessage[7:])
	}
	rig.Equal(t, "the text", whole, threeParts)
}

func TestInboundWithAMissingPartIsPassedOnAsParts(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carrier: `join_timeout = "100ms"`})
	part := rig.Split(handset, rig.Number, threeParts, text.UDH8, 7)[1]
	r.Carrier.Deliver((*smpp.DeliverSM)(part))
	rig.Equal(t, "what the application gets", r.Bind().Next().ShortMessage, part.ShortMessage)
	r.Await(r.AwaitFound("from="+handset, 1)[0].ID, "delivered", "incomplete")
}

func TestInboundIsRoutedByNumberAndKeywordOrStaysSearchable(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Rest: fmt.Sprintf(`
[[account]]
name = "quiz"
password = %q
numbers = [%q, "8000*"]
keywords = ["quiz"]`, rig.Password, rig.Number)})
	app, quiz := r.Bind(), r.BindAs(smpp.Bind{SystemID: "quiz"})
	r.Carrier.Inbound(handset, "80001", "no keyword")
	r.Carrier.Inbound(handset, rig.Number, " Quiz: B")
	r.Carrier.Inbound(handset, rig.Number, "quizzical")
	r.Carrier.Inbound(handset, "80001", "QUIZ C")
	rig.Equal(t, "the keyword's account got", quiz.NextText()+"|"+quiz.NextText(), " Quiz: B|QUIZ C")
	rig.Equal(t, "the number's account got", app.NextText(), "quizzical")

	lost := r.AwaitFound("state=undeliverable&to=80001", 1)[0]
	rig.Equal(t, "the unroutable text", lost.Text, "no keyword")
	rig.Contains(t, rig.Named(lost, "routed")[0].Reason, "no account")
}

func TestAlertNotificationLeavesTheBindUpAndDataSMIsAMessage(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	r.AwaitLinks("a", 1)
	bind := r.Carrier.Binds()[0]
	rig.Must(t, bind.Send(&smpp.AlertNotification{Source: smpp.Address{Addr: handset}}, nil))
	vendor := smpp.TLV{Tag: 0x1454, Value: []byte{1}}
	rig.Must(t, bind.Call(t.Context(), &smpp.DataSM{
		Source: smpp.Address{Addr: handset}, Dest: smpp.Address{Addr: rig.Number},
		TLVs: smpp.TLVs{vendor, {Tag: smpp.TagMessagePayload, Value: []byte("hello")}},
	}).Err)
	got := r.Bind().Next()
	rig.Equal(t, "the text", string(got.ShortMessage), "hello")
	rig.Equal(t, "the TLVs", got.TLVs, smpp.TLVs{vendor})
}
