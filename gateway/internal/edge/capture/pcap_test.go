//go:build integration

package capture

import (
	"bytes"
	"net/netip"
	"os/exec"
	"testing"

	"github.com/smsgw/smsgw/smpp"
)

func TestOutsideTsharkReadsIPv6AndGoesOnAfterAHugePDU(t *testing.T) {
	_, b := idle(settings(false))
	b.local, b.peer = netip.MustParseAddrPort("[2001:db8::1]:9000"), netip.MustParseAddrPort("[2001:db8::2]:40000")
	huge := &smpp.DataSM{TLVs: smpp.TLVs{{Tag: smpp.TagMessagePayload, Value: make([]byte, 65535)}}}
	b.Tap(encode(t, &smpp.SubmitSM{Dest: handset}, huge, &smpp.SubmitSM{Dest: shop}), false)
	var file bytes.Buffer
	if err := b.WritePcap(&file, false); err != nil {
		t.Fatal(err)
	}
	tshark := exec.CommandContext(t.Context(), "tshark", "-n", "-r", "-", "-o", "tcp.check_checksum:TRUE", "-Y", "smpp.command_id == 4",
		"-T", "fields", "-e", "ipv6.src", "-e", "tcp.checksum.status", "-e", "smpp.destination_addr")
	tshark.Stdin = &file
	if out, err := tshark.Output(); err != nil || string(out) != "2001:db8::2\t1\t447700900123\n2001:db8::2\t1\tShop\n" {
		t.Errorf("tshark prints %q, %v", out, err)
	}
}
