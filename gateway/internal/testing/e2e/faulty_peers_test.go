package e2e

import (
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

// rawBind is a connection that can send what the library would not.
type rawBind struct {
	t *testing.T
	net.Conn
	in *smpp.Reader
}

func dialRaw(t *testing.T, r *rig.Rig) rawBind {
	t.Helper()
	conn, err := net.Dial("tcp", r.SMPP)
	rig.Must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	rig.Must(t, conn.SetDeadline(time.Now().Add(rig.Patience)))
	return rawBind{t, conn, smpp.NewReader(conn)}
}

// ask sends a PDU, spoilt by edit if that is not nil, and returns the answer.
func (b rawBind) ask(body smpp.Body, edit func(frame []byte) []byte) smpp.PDU {
	b.t.Helper()
	frame, err := smpp.PDU{Sequence: 1, Body: body}.AppendBinary(nil)
	rig.Must(b.t, err)
	if edit != nil {
		frame = edit(frame)
	}
	_, err = b.Write(frame)
	rig.Must(b.t, err)
	answer, err := b.in.Next()
	rig.Must(b.t, err)
	return answer
}

func (b rawBind) expectEnd() {
	b.t.Helper()
	if p, err := b.in.Next(); err == nil || errors.Is(err, os.ErrDeadlineExceeded) {
		b.t.Fatalf("the connection is still open: %+v, %v", p, err)
	}
}

func TestMalformedPDUSparesTheBindAndAnImpossibleLengthSparesTheOthers(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	app, raw, m := r.Bind(), dialRaw(t, r), rig.SMS(handset, "hello")
	rig.Equal(t, "before the bind", raw.ask(m, nil).Status, smpp.StatusInvalidBindState)
	raw.ask(&smpp.Bind{Mode: smpp.Transmitter, SystemID: rig.App, Password: rig.Password}, nil)
	rig.Equal(t, "sm_length past the end", raw.ask(m, func(f []byte) []byte { f[3]--; return f[:len(f)-1] }).Status, smpp.StatusInvalidMessageLength)
	rig.Equal(t, "an unknown command", raw.ask(m, func(f []byte) []byte { f[7] = 0x77; return f }).Status, smpp.StatusInvalidCommand)
	rig.Equal(t, "an impossible length", raw.ask(m, func(f []byte) []byte { f[0] = 0x7F; return f }).Status, smpp.StatusInvalidCommandLength)
	raw.expectEnd()
	r.BindAs(smpp.Bind{SystemID: rig.Other, Mode: smpp.Receiver}).Expect(m, smpp.StatusInvalidBindState)
	app.ExpectNothingElse(r.Carrier)
}

func TestConnectionThatNeverBindsIsClosed(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Setup{})
	settings, err := os.ReadFile(r.Config)
	rig.Must(t, err)
	r.Write("smsgw.toml", "smpp.bind_timeout = \"50ms\"\n"+string(settings))
	r.Start()
	dialRaw(t, r).expectEnd()
}

func TestReceiverThatDoesNotAnswerHoldsOnlyItsWindow(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Account: "window = 2"})
	stuck := r.Bind()
	for i := range 5 {
		r.Carrier.Inbound(handset, rig.Number, fmt.Sprint(i))
	}
	working := r.Bind()
	rig.Equal(t, "what the other bind gets", working.NextText()+working.NextText()+working.NextText(), "234")
	stuck.Close()
	rig.Equal(t, "what it gets after that", slices.Sorted(slices.Values([]string{working.NextText(), working.NextText()})), []string{"0", "1"})
}

func TestCarrierThatFallsSilentIsBoundAgain(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carrier: "enquire_link = \"100ms\"\nresponse_timeout = \"1s\""})
	stuck := make(chan bool, 100)
	r.Carrier.Handle(func(*rig.Submit) { stuck <- true; <-t.Context().Done() }) // the bind reads nothing more
	id := r.Bind().Submit(rig.SMS(handset, "hello"))
	rig.Receive(t, "the submit", stuck)
	r.Carrier.Handle(func(s *rig.Submit) { s.Accept("") })
	r.Await(id, "sent", "in_doubt")
}

func TestAcceptanceWithoutAnIDIsNotResent(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carrier: `receipts.timeout = "100ms"`})
	app := r.Bind()
	id := app.Submit(rig.SMS(handset, "hello"))
	r.Carrier.Next().Accept(" ")
	app.ExpectReceipt(id, smpp.StateUnknown)
	rig.Equal(t, "sends", len(rig.Named(r.Get(id), "dispatched")), 1)
}
