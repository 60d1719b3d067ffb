package e2e

import (
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

func TestEachUnmatchedReceiptGetsItsOwnCause(t *testing.T) {
	t.Parallel()
	const rest = "[retention]\nfinal_state = \"1ms\"\n[[route]]\nname = \"all\"\ncarriers = [\"a\"]\n"
	r := rig.Start(t, rig.Setup{Carriers: []string{"a", "b"}, Carrier: "receipts.ids = \"same\"\nin_doubt = \"wait\"", Rest: rest})
	app := r.Bind()
	diagnose := func(carrier, to, id string) (cause, cure, message string) {
		r.Carriers[carrier].Deliver(sim.Receipt(rig.SMS(to, ""), id, smpp.StateDelivered, 0))
		got := fetch[gateway.Unmatched](r, rig.Operator, "/v1/unmatched?parked=true&limit=1&carrier="+carrier).Receipts[0]
		rig.Equal(t, "the receipt", got.CarrierID, id)
		return got.Cause, got.Cure, got.Message
	}
	for _, c := range []struct{ given, carrier, to, named, cause, cure string }{
		{"abc123", "a", handset, "11256099", "id_form", `ids = "hex-to-decimal"`},
		{"q7777777", "a", handset, "smsc1/q7777777", "id_form", "pattern"},
		{"r888888899", "a", handset, "r8888888", "id_form", "whole id"},
		{"shared", "b", handset, "shared", "other_carrier", "one [[carrier]]"},
		{"moved", "a", "447700900555", "moved", "other_handset", "check_destination = false"},
		{"late", "a", handset, "late", "too_late", "final_state"},
	} {
		id, got := app.Submit(rig.SMS(handset, "hello")), r.Carrier.Next().Accept(c.given)
		if r.Await(id, "sent"); c.cause == "too_late" {
			got.Report(smpp.StateDelivered)
			app.ExpectReceipt(id, smpp.StateDelivered)
			ended := r.Get(id).FinalAt
			rig.Eventually(t, "final_state to pass", func() bool { return time.Since(ended) > 2*time.Millisecond })
		}
		cause, cure, message := diagnose(c.carrier, c.to, c.named)
		rig.Equal(t, "for "+c.named, cause+" "+message, c.cause+" "+id)
		rig.Contains(t, cure, c.cure)
	}
	cause, _, message := diagnose("a", handset, "stranger")
	rig.Equal(t, "for a stranger's", cause+message, "never_ours")

	id := app.Submit(rig.SMS("447700900777", "hello"))
	r.Carrier.Next().Session.Close()
	r.Await(id, "sent", "in_doubt")
	cause, _, message = diagnose("a", "447700900777", "unheard")
	rig.Equal(t, "after a lost response", cause+" "+message, "response_lost "+id)

	r.Carrier.Deliver(&smpp.DeliverSM{ESMClass: smpp.ESMReceipt, ShortMessage: []byte("17,ok\x1b[2J")})
	rig.Contains(t, squeezed(r, "unmatched", "--limit", "1"), `17,ok\x1b[2J`, "No id could be read", "pattern")
}

func TestReceiptThatFitsTwoMessagesIsCalledAmbiguous(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	app := r.Bind()
	for _, given := range []string{"16", "10"} {
		id := app.Submit(rig.SMS("4477009001"+given, "hello"))
		r.Carrier.Next().Accept(given)
		r.Await(id, "sent")
	}
	r.Carrier.Deliver(sim.Receipt(new(smpp.SubmitSM), "16", smpp.StateDelivered, 0))
	rig.Equal(t, "the cause", fetch[gateway.Unmatched](r, rig.Operator, "/v1/unmatched?parked=true").Receipts[0].Cause, "ambiguous")
}
