package e2e

import (
	"crypto/tls"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

func TestVersion33PeersGetPairsAndNoTLVs(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Account: `long_messages = "payload"`, Carrier: `version = "3.3"`})
	r.Carrier.AwaitBinds(2)
	for _, b := range r.Carrier.Binds() {
		if b.InterfaceVersion != smpp.Version33 || b.Mode == smpp.Transceiver {
			t.Fatalf("the gateway bound with %+v", b.Bind)
		}
	}
	receiver := r.BindAs(smpp.Bind{SystemID: rig.App, Mode: smpp.Receiver, InterfaceVersion: smpp.Version33})
	m := rig.SMS(handset, "hello")
	m.TLVs = smpp.TLVs{{Tag: 0x1400, Value: []byte("entity")}}
	id, got := r.BindAs(smpp.Bind{SystemID: rig.App, Mode: smpp.Transmitter}).Submit(m), r.Carrier.Take()
	rig.Equal(t, "TLVs at the carrier", len(got.TLVs), 0)
	got.Report(smpp.StateDelivered)
	rig.Equal(t, "TLVs in the receipt", len(receiver.ExpectReceipt(id, smpp.StateDelivered).TLVs), 0)

	r.Carrier.Inbound(handset, rig.Number, threeParts)
	part := receiver.Next()
	rig.Equal(t, "esm_class and TLVs of a long message", []int{int(part.ESMClass), len(part.TLVs)}, []int{smpp.ESMUDH, 0})
}

func TestVersion50BindIsAnsweredAs34(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	answer := dialRaw(t, r).ask(&smpp.Bind{SystemID: rig.App, Password: rig.Password, InterfaceVersion: 0x50}, nil)
	rig.Equal(t, "the answer", answer, smpp.PDU{Sequence: 1, Body: &smpp.BindResp{
		SystemID: "smsgw", TLVs: smpp.TLVs{{Tag: smpp.TagSCInterfaceVersion, Value: []byte{0x34}}},
	}})
}

func TestApplicationsTLVsWinOverTheRoutesAndThoseOverTheCarriers(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{
		Carrier: `tlvs = [{tag = 0x1401, text = "carrier"}, {tag = 0x1402, text = "carrier"}]`,
		Rest:    "[[route]]\ncarriers = [\"a\"]\n" + `tlvs = [{tag = 0x1400, text = "route"}, {tag = 0x1401, text = "route"}]`,
	})
	m := rig.SMS(handset, "hello")
	m.TLVs = smpp.TLVs{{Tag: 0x1400, Value: []byte("own")}}
	r.Bind().Submit(m)
	rig.Equal(t, "TLVs", r.Carrier.Take().TLVs, smpp.TLVs{m.TLVs[0], {Tag: 0x1401, Value: []byte("route")}, {Tag: 0x1402, Value: []byte("carrier")}})
}

func TestAddressTypesAreInferredAndACarrierCanOverrideThem(t *testing.T) {
	t.Parallel()
	for keys, want := range map[string][2]smpp.Address{
		"": {{TON: 5, Addr: "Shop_1"}, {TON: 1, NPI: 1, Addr: handset}},
		"source_ton = 3\nsource_npi = 1\ndest_ton = 0\nsender_alphabet = \"gsm\"": {{TON: 5, NPI: 1, Addr: "Shop\x111"}, {NPI: 1, Addr: handset}},
	} {
		r := rig.Start(t, rig.Setup{Carrier: keys})
		m := rig.SMS("+44 7700 900123", "hello")
		m.Source.Addr = "Shop_1"
		r.Bind().Submit(m)
		got := r.Carrier.Take()
		rig.Equal(t, "addresses", [2]smpp.Address{got.Source, got.Dest}, want)
	}
}

func TestApplicationOverTLSMustShowItsOwnCertificate(t *testing.T) {
	t.Parallel()
	server, own, stranger, address := rig.NewCertificate(t, "gateway"), rig.NewCertificate(t, "shop"), rig.NewCertificate(t, "shop"), rig.SpareAddress(t)
	r := rig.Start(t, rig.Setup{Account: `certificate_name = "shop"`, Rest: fmt.Sprintf(`
[[account]]
name = "bank"
password = %q
certificate_name = "bank"
[smpp.tls]
listen = %q
cert_file = %q
key_file = %q
client_ca_file = %q`, rig.Password, address, server.CertFile, server.KeyFile, own.CertFile)})
	dial := func(account string, pair []tls.Certificate) (*rig.Application, error) {
		return r.Dial(address, smpp.Client{Bind: smpp.Bind{SystemID: account}, TLS: &tls.Config{RootCAs: server.Pool, Certificates: pair}})
	}
	app, err := dial(rig.App, own.Pair)
	rig.Must(t, err)
	app.ExpectNothingElse(r.Carrier)

	_, none := dial(rig.App, nil)
	_, untrusted := dial(rig.App, stranger.Pair)
	_, borrowed := dial("bank", own.Pair)
	_, plain := r.Dial(r.SMPP, smpp.Client{Bind: smpp.Bind{SystemID: rig.App}})
	if errs := []error{none, untrusted, borrowed, plain}; slices.Contains(errs, nil) {
		t.Errorf("binds with no certificate, an untrusted one, another's, and without TLS ended in %v", errs)
	}
}

func TestCarrierOverTLSIsVerifiedAndShownOurCertificate(t *testing.T) {
	t.Parallel()
	theirs, ours := rig.NewCertificate(t, "carrier"), rig.NewCertificate(t, "gateway")
	l, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: theirs.Pair, ClientCAs: ours.Pool, ClientAuth: tls.RequireAndVerifyClientCert})
	rig.Must(t, err)
	c := rig.NewCarrierOn(t, l)
	table := func(name, trusted string) string {
		return c.Table(name) + fmt.Sprintf("tls = {ca_file = %q, cert_file = %q, key_file = %q}\n", trusted, ours.CertFile, ours.KeyFile)
	}
	r := rig.Start(t, rig.Setup{Carriers: []string{}, Rest: table("trusted", theirs.CertFile) + table("untrusted", ours.CertFile)})
	r.Bind().ExpectNothingElse(c)
	rig.Eventually(t, "the refusal to be logged", func() bool { return strings.Contains(r.Log(), "certificate signed by unknown authority") })
	rig.Equal(t, "binds", len(c.Binds()), 1)
}

func TestBindsSpreadOverHostsAndLeaveOneThatFails(t *testing.T) {
	t.Parallel()
	one, two := rig.NewCarrier(t), rig.NewCarrier(t)
	r := rig.Start(t, rig.Setup{Carriers: []string{}, Rest: fmt.Sprintf(`
[[carrier]]
name = "a"
system_id = "gw"
addresses = [%q, %q]
binds = 2
rebind_delay = "20ms"`, one.Address, two.Address)})
	r.AwaitLinks("a", 2)
	app := r.Bind()
	id := app.Submit(rig.SMS(handset, "hello"))
	app.Submit(rig.SMS(handset, "hello"))
	got := []*rig.Submit{one.Next(), two.Next()}
	got[0].Accept("one")
	got[1].Accept("two")
	r.AwaitFound("state=sent", 2)

	one.SetDown(true)
	two.AwaitBinds(2)
	two.Deliver(sim.Receipt(got[0].SubmitSM, r.Get(id).CarrierIDs[0], smpp.StateDelivered, 0))
	app.ExpectReceipt(id, smpp.StateDelivered)
}

func TestPairMayHaveItsReceiverOnAnotherHost(t *testing.T) {
	t.Parallel()
	receiver := rig.NewCarrier(t)
	r := rig.Start(t, rig.Setup{Carrier: fmt.Sprintf("mode = \"pair\"\nreceiver_address = %q", receiver.Address)})
	app := r.Bind()
	id, got := app.Submit(rig.SMS(handset, "hello")), r.Carrier.Take()
	receiver.Deliver(sim.Receipt(got.SubmitSM, got.ID, smpp.StateDelivered, 0))
	app.ExpectReceipt(id, smpp.StateDelivered)
	rig.Equal(t, "modes", []smpp.BindMode{r.Carrier.Binds()[0].Mode, receiver.Binds()[0].Mode}, []smpp.BindMode{smpp.Transmitter, smpp.Receiver})
}
