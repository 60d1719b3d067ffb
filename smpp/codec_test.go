package smpp

import (
	"bytes"
	"encoding/hex"
	"reflect"
	"strings"
	"testing"
)

// octets reads hexadecimal with spaces, and ASCII between single quotes.
func octets(s string) (b []byte) {
	for i, piece := range strings.Split(s, "'") {
		if i%2 == 1 {
			b = append(b, piece...)
			continue
		}
		raw, err := hex.DecodeString(strings.Join(strings.Fields(piece), ""))
		if err != nil {
			panic(err)
		}
		b = append(b, raw...)
	}
	return b
}

// frame puts a header with status zero and sequence number 7 before a body.
func frame(command, body string) []byte {
	n := 16 + len(octets(body))
	return append([]byte{0, byte(n >> 16), byte(n >> 8), byte(n)}, octets(command+"00000000 00000007"+body)...)
}

// Every field has a value of its own, so that two which change places are noticed.
var (
	shop, handset = Address{5, 0, "Shop"}, Address{1, 6, "4477"}
	fullSubmit    = SubmitSM{
		ServiceType: "CMT", Source: shop, Dest: handset, ESMClass: 0x43, ProtocolID: 0x7F, PriorityFlag: 2,
		ScheduleDeliveryTime: "270105090000000+", ValidityPeriod: "000001000000000R",
		RegisteredDelivery: 0x11, ReplaceIfPresent: 1, DataCoding: 8, DefaultMsgID: 9,
		ShortMessage: []byte("a\x00b"), TLVs: TLVs{{0x1401, []byte("x")}, {0x0204, []byte{1, 2}}, {0x1401, nil}},
	}
)

const (
	shopHex, handsetHex = " 05 00 'Shop' 00 ", " 01 06 '4477' 00 "
	afterDestHex        = "43 7f 02 '270105090000000+' 00 '000001000000000R' 00 11 01 08 09 03 'a' 00 'b' 1401 0001 'x' 0204 0002 0102 1401 0000"
	submitHex           = "'CMT' 00" + shopHex + handsetHex + afterDestHex
	bindHex             = "'app' 00 'secret' 00 'VMS' 00 34 01 06 '4477' 00"
)

var literals = []struct {
	name, command, body string
	want                Body
}{
	{"bind_receiver", "00000001", bindHex, &Bind{Receiver, "app", "secret", "VMS", Version34, handset}},
	{"bind_transmitter", "00000002", bindHex, &Bind{Transmitter, "app", "secret", "VMS", Version34, handset}},
	{"bind_transceiver", "00000009", bindHex, &Bind{Transceiver, "app", "secret", "VMS", Version34, handset}},
	{"bind_receiver_resp", "80000001", "00", &BindResp{Mode: Receiver}},
	{"bind_transmitter_resp", "80000002", "'smsc' 00", &BindResp{Transmitter, "smsc", nil}},
	{"bind_transceiver_resp", "80000009", "'smsc' 00 0210 0001 34", &BindResp{Transceiver, "smsc", TLVs{{TagSCInterfaceVersion, []byte{0x34}}}}},
	{"outbind", "0000000b", "'smsc' 00 'pw' 00", &Outbind{"smsc", "pw"}},
	{"unbind", "00000006", "", &Unbind{}},
	{"unbind_resp", "80000006", "", &UnbindResp{}},
	{"generic_nack", "80000000", "", &GenericNack{}},
	{"enquire_link", "00000015", "", &EnquireLink{}},
	{"enquire_link_resp", "80000015", "", &EnquireLinkResp{}},
	{"submit_sm", "00000004", submitHex, &fullSubmit},
	{"submit_sm_resp", "80000004", "'0A1' 00", &SubmitSMResp{MessageID: "0A1"}},
	{"deliver_sm", "00000005", submitHex, (*DeliverSM)(&fullSubmit)},
	{"deliver_sm_resp", "80000005", "00", &DeliverSMResp{}},
	{"data_sm", "00000103", "'WAP' 00" + shopHex + handsetHex + "04 01 03 0424 0002 'hi'", &DataSM{"WAP", shop, handset, 4, 1, 3, TLVs{{TagMessagePayload, []byte("hi")}}}},
	{"data_sm_resp", "80000103", "'7' 00 0423 0003 030001", &DataSMResp{"7", TLVs{{TagNetworkErrorCode, []byte{3, 0, 1}}}}},
	{"submit_multi", "00000021", "00" + shopHex + "02 01" + handsetHex + "02 'staff' 00 40 00 01 00 00 01 00 03 00 02 'hi'", &SubmitMulti{
		SubmitSM{Source: shop, ESMClass: 0x40, PriorityFlag: 1, RegisteredDelivery: 1, DataCoding: 3, ShortMessage: []byte("hi")},
		[]MultiDest{{handset, false}, {Address{Addr: "staff"}, true}},
	}},
	{"submit_multi_resp", "80000021", "'7' 00 01" + handsetHex + "0000000b", &SubmitMultiResp{"7", []Unsuccessful{{handset, StatusInvalidDest}}}},
	{"query_sm", "00000003", "'7' 00" + shopHex, &QuerySM{"7", shop}},
	{"query_sm_resp", "80000003", "'7' 00 '270105090000000+' 00 05 22", &QuerySMResp{"7", "270105090000000+", StateUndeliverable, 0x22}},
	{"cancel_sm", "00000008", "'CMT' 00 '7' 00" + shopHex + handsetHex, &CancelSM{"CMT", "7", shop, handset}},
	{"cancel_sm_resp", "80000008", "", &CancelSMResp{}},
	{"replace_sm", "00000007", "'7' 00" + shopHex + "'270105090000000+' 00 '000001000000000R' 00 01 09 02 'hi'", &ReplaceSM{"7", shop, "270105090000000+", "000001000000000R", 1, 9, []byte("hi"), nil}},
	{"replace_sm_resp", "80000007", "", &ReplaceSMResp{}},
	{"alert_notification", "00000102", handsetHex + shopHex + "0422 0001 02", &AlertNotification{handset, shop, TLVs{{0x0422, []byte{2}}}}},
}

func TestEveryPDUHasTheSpecificationsLayout(t *testing.T) {
	for _, c := range literals {
		t.Run(c.name, func(t *testing.T) {
			wire, want := frame(c.command, c.body), PDU{Sequence: 7, Body: c.want}
			if got, err := want.AppendBinary(nil); err != nil || !bytes.Equal(got, wire) {
				t.Errorf("encoded as %x, %v\nwant       %x", got, err, wire)
			}
			if got, err := Decode(wire); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("decoded as %+v, %v; want %+v", got.Body, err, c.want)
			}
			if got := c.want.Command().String(); got != c.name {
				t.Errorf("it is named %s", got)
			}
		})
	}
}

func TestRefusalHasNoBodyExceptDeliverSMResp(t *testing.T) {
	for want, body := range map[string]Body{
		"00000010 80000004 00000058 fffffffe":    &SubmitSMResp{MessageID: "left out"},
		"00000010 80000009 00000058 fffffffe":    &BindResp{SystemID: "left out"},
		"00000011 80000005 00000058 fffffffe 00": &DeliverSMResp{},
	} {
		if got, err := (PDU{StatusThrottled, 0xFFFFFFFE, body}).AppendBinary(nil); err != nil || !bytes.Equal(got, octets(want)) {
			t.Errorf("got %x, %v; want %s", got, err, want)
		}
	}
}

func TestTLVsAreReadAsPeersWriteThem(t *testing.T) {
	ts := DecodeTLVs(octets("001e 0002 'ab'  0001 0003 'cd' 00  0427 0004 00000002  0427 0001 05  0002 0000  0003 0005 0102030405"))
	for tag, want := range map[Tag]string{TagReceiptedMessageID: "ab", 1: "cd"} {
		if got, _ := ts.Text(tag); got != want {
			t.Errorf("text %#x is %q, want %q", tag, got, want)
		}
	}
	for tag, want := range map[Tag]bool{TagMessageState: true, 2: false, 3: false, 4: false} {
		if n, ok := ts.Uint(tag); ok != want || (ok && n != 2) {
			t.Errorf("integer %#x is %d, %v", tag, n, ok)
		}
	}
}

func BenchmarkEncodeSubmit(b *testing.B) {
	b.ReportAllocs()
	for buf := []byte(nil); b.Loop(); {
		buf, _ = PDU{Sequence: 1, Body: &fullSubmit}.AppendBinary(buf[:0])
	}
}

func BenchmarkDecodeSubmit(b *testing.B) {
	b.ReportAllocs()
	for wire := frame("00000004", submitHex); b.Loop(); {
		if _, err := Decode(wire); err != nil {
			b.Fatal(err)
		}
	}
}
