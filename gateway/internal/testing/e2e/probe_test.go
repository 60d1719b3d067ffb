package e2e

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

type probed struct {
	out string
	err error
}

func startProbe(r *rig.Rig, args ...string) <-chan probed {
	done := make(chan probed, 1)
	go func() {
		out, err := r.Run(append([]string{"probe", "+44 7700 900123", "--from", rig.Number}, args...)...)
		done <- probed{out, err}
	}()
	return done
}

func TestWhatAProbePrintsMakesTheGatewayUnderstandTheCarrier(t *testing.T) {
	t.Parallel()
	for want, c := range map[string]struct {
		from, line string
		esm        byte
	}{
		`ids = "hex-to-decimal"`:    {handset, "id:11256099 stat:DELIVRD", smpp.ESMReceipt},
		`ids = "same"`:              {"", "id:00ABC123 stat:DELIVRD", smpp.ESMReceipt},
		"check_destination = false": {"447700900555", "id:abc123 stat:DELIVRD", smpp.ESMReceipt},
		"pattern = ":                {handset, "DLR|11256099|it's|SUCCESS|0", smpp.ESMReceipt},
		"unflagged = true":          {handset, "id:abc123 done date:2701051200 stat:DELIVRD", 0},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			r, carrier := rig.New(t, rig.Setup{Carriers: []string{}}), rig.NewCarrier(t)
			passwords := make(chan string, 2)
			carrier.Handle(func(s *rig.Submit) {
				passwords <- carrier.Binds()[0].Password
				s.Accept("abc123")
				receipt := &smpp.DeliverSM{Source: smpp.Address{Addr: c.from}, Dest: s.Source, ESMClass: c.esm, ShortMessage: []byte(c.line)}
				_ = s.Session.Send(receipt, func(smpp.Result) {}) // without it, the wait for it fails
			})
			probe := exec.Command(rig.Binary(), "probe", handset, "--from", rig.Number, "--address", carrier.Address, "--system-id", "gw", "--config", r.Config)
			probe.Stdin = strings.NewReader("hunter2\r\n")
			out, err := probe.Output()
			rig.Must(t, err)
			rig.Equal(t, "the password", <-passwords, "hunter2")
			expectAbsent(t, "hunter2", string(out))
			rig.Contains(t, string(out), "\n"+want, `id "abc123" (6 hexadecimal digits)`)

			r.Configure(rig.Setup{Carriers: []string{}, Rest: string(out)})
			r.Start()
			app := r.Bind()
			app.ExpectReceipt(app.Submit(rig.SMS(handset, "hello")), smpp.StateDelivered)
		})
	}
}

func TestProbeLeavesWhatIsNotItsOwnWithTheCarrier(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	r.AwaitLinks("a", 1)
	done, got := startProbe(r), r.Carrier.Next()
	offer := func(pdu *smpp.DeliverSM) <-chan smpp.Status {
		answer := make(chan smpp.Status, 1)
		rig.Must(t, got.Session.Send(pdu, func(result smpp.Result) { answer <- result.Status }))
		return answer
	}
	anonymous := &smpp.SubmitSM{Source: got.Source}
	others := []*smpp.DeliverSM{
		{Source: got.Dest, Dest: got.Source, ShortMessage: []byte("id:10 stat:DELIVRD")}, // the handset writes
		sim.Receipt(got.SubmitSM, "older", smpp.StateDelivered, 0),
		sim.Receipt(rig.SMS("447700900555", ""), "10", smpp.StateDelivered, 0),
		sim.Receipt(anonymous, "16", smpp.StateDelivered, 0), // ours in another base, or not
	}
	var refusals []<-chan smpp.Status
	for _, pdu := range others {
		refusals = append(refusals, offer(pdu))
	}
	early := offer(sim.Receipt(got.SubmitSM, "10", smpp.StateEnroute, 0))
	got.Accept("10")
	rig.Equal(t, "its own early receipt", rig.Receive(t, "an answer", early), smpp.StatusOK)
	for _, pdu := range others {
		refusals = append(refusals, offer(pdu))
	}
	for i, answer := range refusals {
		rig.Equal(t, fmt.Sprint("delivery ", i), rig.Receive(t, "an answer", answer), smpp.StatusTemporaryAppError)
	}
	offer(&smpp.DeliverSM{Source: got.Dest, ESMClass: smpp.ESMReceipt, ShortMessage: []byte("id:10 stat:ANGEKOMMEN")})
	result := rig.Receive(t, "the probe's end", done)
	rig.Must(t, result.err)
	rig.Contains(t, result.out, "the gateway is bound to this carrier too", "8 not about this message", "enroute, which is not final", "states = { 'ANGEKOMMEN'")
}

func TestProbeThatFailsSaysWhy(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Setup{})
	expectFailure := func(done <-chan probed, why ...string) {
		t.Helper()
		result := rig.Receive(t, "the probe's end", done)
		rig.Contains(t, result.out, why...)
		rig.Equal(t, "it fails, and advises nothing", result.err != nil && !strings.Contains(result.out, "[carrier.receipts]"), true)
	}
	done := startProbe(r, "--wait", "1ms")
	r.Carrier.Take()
	expectFailure(done, `id "id-1"`, "no final receipt came within 1ms")
	done = startProbe(r)
	r.Carrier.Next().Refuse(smpp.StatusInvalidSource)
	expectFailure(done, "ESME_RINVSRCADR")
	done = startProbe(r)
	r.Carrier.Next().Session.Close()
	expectFailure(done, "EOF")
	r.Carrier.SetDown(true)
	expectFailure(startProbe(r), "ESME_RBINDFAIL")
	expectFailure(startProbe(r, "--carrier", "b"), `["a"]`)
	expectFailure(startProbe(r, "--tls"), "--address")
	expectFailure(startProbe(r, "--address", "127.0.0.1", "--system-id", "gw"), "smsgw: address is", "a host and a port")
}
