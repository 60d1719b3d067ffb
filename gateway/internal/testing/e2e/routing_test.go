package e2e

import (
	"fmt"
	"slices"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

// routed starts a gateway with the carriers a and b, and waits until it can send to both.
func routed(t *testing.T, s rig.Setup) (r *rig.Rig, a, b *rig.Carrier) {
	t.Helper()
	s.Carriers, s.Carrier = []string{"a", "b"}, "rebind_delay = \"20ms\"\n"+s.Carrier
	r = rig.Start(t, s)
	r.AwaitLinks("a", 1)
	r.AwaitLinks("b", 1)
	return r, r.Carriers["a"], r.Carriers["b"]
}

const aThenB = "[[route]]\ncarriers = [\"a\", {name = \"b\", tier = 2}]\n"

func TestFirstRuleForPrefixAccountAndSenderWins(t *testing.T) {
	t.Parallel()
	r, a, b := routed(t, rig.Setup{Rest: `
[[route]]
accounts = ["other"]
carriers = ["b"]
[[route]]
senders = ["Bank*"]
prefixes = ["+44"]
carriers = ["b"]
[[route]]
prefixes = ["44", "1"]
carriers = ["a"]`})
	app, other := r.Bind(), r.BindAs(smpp.Bind{SystemID: rig.Other})
	for i, c := range []struct {
		by       *rig.Application
		from, to string
		want     *rig.Carrier
	}{{app, rig.Number, handset, a}, {other, rig.Number, handset, b}, {app, "BANK24", handset, b}, {app, "BANK24", "15555550123", a}} {
		m := rig.SMS(c.to, fmt.Sprint(i))
		m.Source.Addr = c.from
		c.by.Submit(m)
		rig.Equal(t, "the message at its carrier", c.want.Take().Text(), fmt.Sprint(i))
	}
	app.Expect(rig.SMS("33199001234", "no route"), smpp.StatusInvalidDest)
}

func TestWeightsShareATier(t *testing.T) {
	t.Parallel()
	r, a, b := routed(t, rig.Setup{Carrier: "window = 100", Rest: "[[route]]\ncarriers = [{name = \"a\", weight = 3}, \"b\"]"})
	r.Bind().Flood(40, func(int) *smpp.SubmitSM { return rig.SMS(handset, "hello") })
	rig.Eventually(t, "all to leave", func() bool { return len(a.Submits)+len(b.Submits) == 40 })
	rig.Equal(t, "shares", []int{len(a.Submits), len(b.Submits)}, []int{30, 10})
}

func TestBacklogLeavesACarrierThatIsDownAndTrafficReturns(t *testing.T) {
	t.Parallel()
	r, a, b := routed(t, rig.Setup{Carrier: "window = 1", Rest: aThenB})
	app := r.Bind()
	app.Flood(5, func(i int) *smpp.SubmitSM { return rig.SMS(handset, fmt.Sprint(i)) })
	a.Next()
	rig.Equal(t, "messages at the second tier while the first is only busy", len(r.Search("carrier=b")), 0)

	a.SetDown(true)
	var moved []string
	for range 5 {
		moved = append(moved, b.Take().Text())
	}
	rig.Equal(t, "the backlog", slices.Sorted(slices.Values(moved)), []string{"0", "1", "2", "3", "4"})
	a.SetDown(false)
	r.AwaitLinks("a", 1)
	app.ExpectNothingElse(a)
}

func TestTrafficLeavesACarrierThatRefusesEverythingAndReturns(t *testing.T) {
	t.Parallel()
	for status, rejected := range map[smpp.Status]int{smpp.StatusSystemError: 0, smpp.StatusSubmitFailed: 9} {
		t.Run(status.String(), func(t *testing.T) {
			t.Parallel()
			r, a, b := routed(t, rig.Setup{Rest: aThenB})
			a.Handle(func(s *rig.Submit) { s.Refuse(status) })
			b.Handle(func(s *rig.Submit) { s.Accept("") })
			app := r.Bind()
			app.Flood(40, func(int) *smpp.SubmitSM { return rig.SMS(handset, "hello") })
			r.AwaitFound("state=sent&carrier=b", 40-rejected)
			r.AwaitFound("state=rejected", rejected) // until the tenth, a refusal is taken to be about the message

			a.Handle(func(s *rig.Submit) { s.Accept("") })
			rig.Eventually(t, "a probe", func() bool { return r.Await(app.Submit(rig.SMS(handset, "probe")), "sent").Carrier == "a" })
			rig.Equal(t, "the carrier after the probe", r.Await(app.Submit(rig.SMS(handset, "back")), "sent").Carrier, "a")
		})
	}
}

func TestBacklogFollowsAChangedRule(t *testing.T) {
	t.Parallel()
	setup := rig.Setup{Carriers: []string{"a", "b"}, Rest: "[[route]]\ncarriers = [\"a\"]\n"}
	r := rig.Start(t, setup)
	app := r.Bind()
	moves, stays := app.Submit(rig.SMS(handset, "moves")), app.Submit(rig.SMS("15555550123", "stays"))
	r.Carrier.Next()
	r.Carrier.Next()
	r.Kill()
	setup.Rest = "[[route]]\nprefixes = [\"44\"]\ncarriers = [\"b\"]\n" + setup.Rest + `sender = "Shop"`
	r.Configure(setup)
	r.Start()
	rig.Equal(t, "the message at the new carrier", r.Carriers["b"].Take().Text(), "moves")
	rig.Equal(t, "the sender of the one that stays", r.Carrier.Take().Source.Addr, "Shop")
	r.Await(moves, "sent", "routed")
	r.Await(stays, "sent")
}

func TestFailoverOnChosenOutcomesGivesOneFinalReceipt(t *testing.T) {
	t.Parallel()
	r, a, b := routed(t, rig.Setup{Rest: aThenB + `failover_on = ["0x45", "expired", "err:34"]`})
	app := r.Bind()
	withCode := func(code int) func(*rig.Submit) {
		return func(s *rig.Submit) {
			a.Deliver(sim.Receipt(s.SubmitSM, s.Accept("").ID, smpp.StateUndeliverable, code))
		}
	}
	for _, fail := range []func(*rig.Submit){
		func(s *rig.Submit) { s.Refuse(smpp.StatusSubmitFailed) }, func(s *rig.Submit) { s.Accept("").Report(smpp.StateExpired) }, withCode(34),
	} {
		id := app.Submit(rig.SMS(handset, "hello"))
		fail(a.Next())
		b.Take().Report(smpp.StateDelivered)
		app.ExpectReceipt(id, smpp.StateDelivered)
	}

	id := app.Submit(rig.SMS(handset, "another error"))
	withCode(1)(a.Next())
	app.ExpectReceipt(id, smpp.StateUndeliverable)

	id = app.Submit(rig.SMS(handset, "no carrier is left"))
	a.Next().Refuse(smpp.StatusSubmitFailed)
	b.Next().Refuse(smpp.StatusSubmitFailed)
	app.ExpectReceipt(id, smpp.StateRejected)
	app.ExpectNothingElse(a)
}

func TestFailoverSendsAllOfALongMessageAgain(t *testing.T) {
	t.Parallel()
	r, a, b := routed(t, rig.Setup{Rest: aThenB + `failover_on = ["0x45"]`})
	app := r.Bind()
	id := app.Submit(rig.SMS(handset, threeParts))
	a.Take().Report(smpp.StateDelivered)
	a.Next().Refuse(smpp.StatusSubmitFailed)
	a.Next().Refuse(smpp.StatusInvalidDest)
	whole := ""
	for range 3 {
		got := b.Take()
		got.Report(smpp.StateDelivered)
		whole += got.Text()
	}
	rig.Equal(t, "the text at the second carrier", whole, threeParts)
	app.ExpectReceipt(id, smpp.StateDelivered)
}

func TestFailoverAfterSilenceGivesOneFinalReceipt(t *testing.T) {
	t.Parallel()
	r, a, b := routed(t, rig.Setup{Rest: aThenB + `failover_after = "100ms"`})
	app := r.Bind()
	for _, fromFirst := range []smpp.MessageState{smpp.StateDelivered, smpp.StateUndeliverable} {
		id, first, second := app.Submit(rig.SMS(handset, "hello")), a.Take(), b.Take()
		first.Report(fromFirst)
		second.Report(smpp.StateDelivered)
		app.ExpectReceipt(id, smpp.StateDelivered)
		m := r.Await(id, "delivered", "rerouted", "notified")
		rig.Equal(t, "owner", m.Owner, "none")
		rig.Equal(t, "notifications", len(rig.Named(m, "notified")), 1)
	}
}

func TestRouteRewritesAddressesOnlyTowardsTheCarrier(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Rest: `
[[route]]
prefixes = ["44"]
carriers = ["a"]
sender = "Shop"
strip_prefix = "44"
add_prefix = "0"
[[route]]
prefixes = ["1"]
carriers = ["a"]
strip_prefix = "1"
[[route]]
carriers = ["a"]
strip_prefix = "0"
add_prefix = "44"`})
	app, own := r.Bind(), smpp.Address{TON: 1, NPI: 1, Addr: rig.Number}
	for to, want := range map[string][2]smpp.Address{
		handset:       {{TON: 5, Addr: "Shop"}, {NPI: 1, Addr: "07700900123"}},
		"15555550123": {own, {NPI: 1, Addr: "5555550123"}},
		"07700900123": {own, {TON: 1, NPI: 1, Addr: handset}},
	} {
		id, got := app.Submit(rig.SMS(to, "hello")), r.Carrier.Take()
		rig.Equal(t, "addresses at the carrier", [2]smpp.Address{got.Source, got.Dest}, want)
		got.Report(smpp.StateDelivered)
		receipt := app.ExpectReceipt(id, smpp.StateDelivered)
		rig.Equal(t, "addresses in the receipt", receipt.Source.Addr+" "+receipt.Dest.Addr, to+" "+rig.Number)
	}
}

func TestOnlyAnAllowedAccountNamesItsCarrier(t *testing.T) {
	t.Parallel()
	r, _, b := routed(t, rig.Setup{Account: "choose_carrier = true", Rest: aThenB})
	via := func(name string) *smpp.SubmitSM {
		m := rig.SMS(handset, "hello")
		m.TLVs = smpp.TLVs{{Tag: 0x3F01, Value: []byte(name + "\x00")}}
		return m
	}
	r.BindAs(smpp.Bind{SystemID: rig.Other}).Expect(via("b"), smpp.StatusTLVNotAllowed)
	app := r.Bind()
	app.Expect(via("c"), smpp.StatusInvalidTLVValue)
	app.Submit(via("b"))
	rig.Equal(t, "TLVs at the carrier", len(b.Take().TLVs), 0)
}
