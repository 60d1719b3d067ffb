//go:build integration

package outside

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

// dissect gives tshark a packet for each PDU of a stream. It returns the command
// of each, and the lines of those that tshark complains of or does not take for SMPP.
func dissect(t *testing.T, stream []byte) (commands []smpp.Command, faults []string) {
	t.Helper()
	var dump bytes.Buffer
	packets := 0
	for ; len(stream) > 0; packets++ {
		n := binary.BigEndian.Uint32(stream)
		fmt.Fprintf(&dump, "000000 % x\n", stream[:n])
		stream = stream[n:]
	}
	file := filepath.Join(t.TempDir(), "dump")
	rig.Must(t, os.WriteFile(file, dump.Bytes(), 0o600))
	run(t, "text2pcap", "-T", "40000,2775", file, file+".pcap")
	out := run(t, "tshark", "-n", "-r", file+".pcap", "-d", "tcp.port==2775,smpp", "-T", "fields", "-e", "smpp.command_id", "-e", "_ws.malformed", "-e", "_ws.expert.message")
	for line := range strings.Lines(out) {
		var command uint32
		if _, err := fmt.Sscanf(line, "0x%x", &command); err != nil || len(strings.Fields(line)) > 1 {
			faults = append(faults, line)
		}
		commands = append(commands, smpp.Command(command))
	}
	if len(commands) != packets {
		t.Fatalf("tshark shows %d of %d packets", len(commands), packets)
	}
	return commands, faults
}

func TestOutsideTsharkNoticesAMalformedPDU(t *testing.T) {
	t.Parallel()
	wire, err := smpp.PDU{Sequence: 1, Body: rig.SMS(handset, "Hello")}.AppendBinary(nil)
	rig.Must(t, err)
	broken := bytes.Replace(wire, []byte("\x05Hello"), []byte("\x50Hello"), 1)
	if _, faults := dissect(t, append(wire, broken...)); len(faults) != 1 {
		t.Errorf("in one good PDU and one with a wrong sm_length it finds %q", faults)
	}
}

func TestOutsideTsharkFindsNothingMalformedInWhatWeSend(t *testing.T) {
	t.Parallel()
	var sent []byte
	for _, method := range []string{"udh8", "udh16", "sar", "payload"} {
		sent = append(sent, converse(t, method)...)
	}
	commands, faults := dissect(t, sent)
	if len(faults) > 0 {
		t.Errorf("tshark complains: %q", faults)
	}
	want := []smpp.Command{smpp.CmdGenericNack, smpp.CmdBindTransceiver, smpp.CmdSubmitSM, smpp.CmdDeliverSM, smpp.CmdEnquireLink, smpp.CmdUnbind}
	for _, answered := range []smpp.Command{
		smpp.CmdBindTransceiver, smpp.CmdBindTransmitter, smpp.CmdBindReceiver, smpp.CmdSubmitSM, smpp.CmdSubmitMulti, smpp.CmdDataSM,
		smpp.CmdDeliverSM, smpp.CmdQuerySM, smpp.CmdCancelSM, smpp.CmdReplaceSM, smpp.CmdEnquireLink, smpp.CmdUnbind,
	} {
		want = append(want, answered.Response())
	}
	if missing := slices.DeleteFunc(want, func(c smpp.Command) bool { return slices.Contains(commands, c) }); len(missing) > 0 {
		t.Errorf("tshark saw no %v", missing)
	}
}

// converse makes a gateway send every kind of PDU, and returns what it sent on both sides.
func converse(t *testing.T, method string) []byte {
	carrier := rig.NewCarrier(t)
	carrier.Handle(func(s *rig.Submit) { go s.Accept("").Report(smpp.StateUndeliverable) })
	carrierSide, style := startProxy(t, carrier.Address), fmt.Sprintf("long_messages = %q\n", method)
	table := fmt.Sprintf("[[carrier]]\nname = \"a\"\naddress = %q\nsystem_id = \"gw\"\nenquire_link = \"50ms\"\n", carrierSide.Address)
	r := rig.Start(t, rig.Setup{Carriers: []string{}, Account: style, Rest: table + style})
	appSide := startProxy(t, r.SMPP)
	r.SMPP = appSide.Address
	for _, mode := range []smpp.BindMode{smpp.Transmitter, smpp.Receiver} {
		rig.Must(t, r.BindAs(smpp.Bind{SystemID: rig.App, Mode: mode}).Unbind(t.Context()))
	}
	app := r.Bind()
	for _, words := range []string{"@ €", "Привет", strings.Repeat("a€", 60), strings.Repeat("Ж😀", 30)} {
		m := rig.SMS(handset, words)
		m.ValidityPeriod, m.TLVs = "000001000000000R", append(m.TLVs, smpp.TLV{Tag: 0x1400, Value: []byte("entity")})
		id := app.Submit(m)
		r.Await(id, "undeliverable")
		rig.Must(t, app.Call(t.Context(), &smpp.QuerySM{MessageID: id}).Err)
		app.Expect(&smpp.CancelSM{MessageID: id}, smpp.StatusCancelFailed)
		app.Expect(&smpp.ReplaceSM{MessageID: id}, smpp.StatusReplaceFailed)
		carrier.Inbound(handset, rig.Number, words)
	}
	later := rig.SMS(handset, "Later")
	later.ScheduleDeliveryTime = "000001000000000R"
	id, data := app.Submit(later), &smpp.DataSM{Source: later.Source, Dest: later.Dest, TLVs: smpp.TLVs{{Tag: smpp.TagMessagePayload, Value: []byte(strings.Repeat("long ", 60))}}}
	for _, body := range []smpp.Body{
		&smpp.ReplaceSM{MessageID: id, ShortMessage: []byte("Never")}, &smpp.CancelSM{MessageID: id}, data, new(smpp.EnquireLink),
		&smpp.SubmitMulti{Message: *later, Dests: []smpp.MultiDest{{Address: later.Dest}, {Address: smpp.Address{Addr: "nobody"}}}},
	} {
		rig.Must(t, app.Call(t.Context(), body).Err)
	}
	if app.Call(t.Context(), rig.SMS("nobody", "Hello")).Outcome != smpp.Refused {
		t.Error("a message to a name is not refused")
	}
	_, err := app.Conn().Write([]byte("\x00\x00\x00\x10\x00\x00\x01\x11\x00\x00\x00\x00\x00\x00\x10\x00")) // broadcast_sm, of SMPP 5.0
	rig.Must(t, err)
	carrier.Deliver(&smpp.DataSM{Source: data.Dest, Dest: data.Source, TLVs: data.TLVs})
	rig.Eventually(t, "the long inbound message and an enquire_link", func() bool {
		for len(app.Deliveries) > 0 {
			app.Next()
		}
		up, _ := carrierSide.recorded()
		_, down := appSide.recorded()
		return bytes.Contains(down, []byte("long long")) && bytes.Contains(up, []byte("\x00\x00\x00\x10\x00\x00\x00\x15"))
	})
	rig.Must(t, app.Call(t.Context(), new(smpp.EnquireLink)).Err) // it is answered after the broadcast_sm
	app.Close()
	r.Stop()
	toCarrier, _ := carrierSide.recorded()
	_, toApp := appSide.recorded()
	return append(toCarrier, toApp...)
}
