//go:build integration

package outside

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

func TestOutsideTsharkReadsACaptureAsSMPPWithoutBeingTold(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carrier: `password = "hunter2"`})
	app := r.Bind()
	id, got := app.Submit(rig.SMS(handset, "Hello")), r.Carrier.Take()
	r.Await(id, "sent")
	app.Expect(&smpp.CancelSM{MessageID: id}, smpp.StatusCancelFailed)
	got.Report(smpp.StateDelivered)
	app.ExpectReceipt(id, smpp.StateDelivered)
	app.Submit(rig.SMS(handset, strings.Repeat("long ", 600))) // more than is kept of one PDU
	rig.Must(t, app.Unbind(t.Context()))

	for name, want := range map[string][]string{
		"a":     {"0x00000009,********,,", "0x00000004,," + handset, "0x80000004,,,id-1", "0x00000005,," + rig.Number, "0x80000005"},
		rig.App: {"0x00000009,********,,", "0x80000004,,," + id, "0x80000008", "0x80000006"},
	} {
		bind := rig.Decode[gateway.Binds](t, r.Do(rig.Operator, http.MethodGet, "/v1/binds?name="+name, "")).Binds[0].ID
		file := filepath.Join(t.TempDir(), "bind.pcap")
		run(t, rig.Binary(), "binds", fmt.Sprint(bind), "--pcap", file, "--config", r.Config)
		rig.Contains(t, run(t, "tshark", "-n", "-r", file, "-T", "fields", "-E", "separator=,", "-e", "smpp.command_id", "-e", "smpp.password",
			"-e", "smpp.destination_addr", "-e", "smpp.message_id"), want...)
		faults := run(t, "tshark", "-n", "-r", file, "-o", "tcp.check_checksum:TRUE", "-o", "ip.check_checksum:TRUE",
			"-Y", "!smpp || _ws.malformed || _ws.expert.severity >= warning")
		rig.Equal(t, "packets that tshark faults", faults, "")
	}
}

func TestOutsideNPMClientReadsWhyItsCancelFailed(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	id := r.Bind().Submit(rig.SMS(handset, "Hello"))
	r.Carrier.Take()
	r.Await(id, "sent")
	const why = "illegal state: the message is sent and its owner is the carrier"
	got := run(t, "node", "testdata/amend.js", npmLibrary(), portOf(r.SMPP), id)
	rig.Equal(t, "what it printed", got, "cancel_sm_resp 17 "+why+"\nreplace_sm_resp 19 "+why+"\n")
}
