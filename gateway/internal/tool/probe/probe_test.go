package probe

import (
	"net"
	"slices"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

const handset = "447700900123"

func TestCarrierWithoutTransceiversIsProbedAsAPair(t *testing.T) {
	receivers := make(chan *smpp.Session, 1)
	server := smpp.Server{Accept: func(s *smpp.Session, b *smpp.Bind) (smpp.Handler, smpp.Status) {
		if b.Mode == smpp.Transceiver {
			return nil, smpp.StatusInvalidCommand
		}
		if b.Mode == smpp.Receiver {
			receivers <- s
		}
		return func(r *smpp.Request) {
			r.Reply(&smpp.SubmitSMResp{MessageID: "7"})
			m, _ := r.Body.(*smpp.SubmitSM)
			(<-receivers).Call(t.Context(), sim.Receipt(m, "7", smpp.StateUndeliverable, 1))
		}, smpp.StatusOK
	}}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = server.Serve(l) }() // it ends with the test
	defer func() { _ = server.Shutdown(t.Context()) }()

	carrier := &config.Carrier{Connection: config.Connection{Address: l.Addr().String(), Mode: "transceiver"}, SenderAlphabet: "as-is"}
	report, err := Run(t.Context(), carrier, Request{To: handset, Wait: time.Minute})
	// An id of one digit is the same in every base, so it must not be pinned.
	if err != nil || report.Mode != "pair" || report.State != "undeliverable" || !slices.Equal(report.Receipts, []string{`ids = "auto"`}) {
		t.Errorf("got %+v, %v", report, err)
	}
}

func FuzzPatternFitsTheReceiptThatItWasMadeFrom(f *testing.F) {
	for _, line := range []string{"abc123,2,000", "(11256099) [x] DELIVRD", "OK\n\\ABC123", "abc123"} {
		f.Add(line)
	}
	p := &probe{message: &timeline.Message{Attempts: []timeline.Attempt{{Parts: []timeline.Part{{CarrierID: "abc123"}}}}}}
	f.Fuzz(func(t *testing.T, line string) {
		if pattern := p.pattern(line, correlate.Receipt{}); pattern != nil {
			if groups := pattern.FindStringSubmatch(line); groups == nil || p.forms(groups[pattern.SubexpIndex("id")], correlate.Receipt{}) == nil {
				t.Errorf("%v reads %q as %q", pattern, line, groups)
			}
		}
	})
}

func TestLongProbeFindsACarrierThatSendsOneReceipt(t *testing.T) {
	for name, c := range map[string]struct {
		oneReceipt bool
		to         string
		wait       time.Duration
		advised    bool
	}{
		"one for the message": {oneReceipt: true, to: handset, wait: 2 * time.Second, advised: true},
		"one for each part":   {to: handset, wait: time.Minute},
		"one for a failure":   {oneReceipt: true, to: sim.Undeliverable, wait: 2 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				t.Fatal(err)
			}
			go func() { _ = (&sim.Carrier{OneReceipt: c.oneReceipt}).Serve(t.Context(), l) }() // it ends with the test

			carrier := &config.Carrier{Connection: config.Connection{Address: l.Addr().String(), Mode: "transceiver"}, SenderAlphabet: "as-is"}
			report, err := Run(t.Context(), carrier, Request{To: c.to, Wait: c.wait, Long: true})
			want := []string{`ids = "same"`}
			if c.advised {
				want = append(want, "one_per_message = true")
			}
			if err != nil || !slices.Equal(report.Receipts, want) {
				t.Errorf("got %+v, %v", report, err)
			}
		})
	}
}
