package capture

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"testing"

	"github.com/smsgw/smsgw/smpp"
)

const private = "code 4711"

var handset, shop = smpp.Address{Addr: "447700900123"}, smpp.Address{Addr: "Shop"}

func encode(t testing.TB, bodies ...smpp.Body) (wire []byte) {
	t.Helper()
	for i, body := range bodies {
		var err error
		if wire, err = (smpp.PDU{Sequence: uint32(i + 1), Body: body}).AppendBinary(wire); err != nil {
			t.Fatal(err)
		}
	}
	return wire
}

func receipt(line string) *smpp.DeliverSM {
	return &smpp.DeliverSM{Source: handset, Dest: shop, ESMClass: smpp.ESMReceipt, ShortMessage: []byte(line)}
}

// withText are PDUs that hold the private text, by what of them must survive.
func withText() map[string]smpp.Body {
	payload := smpp.TLVs{{Tag: smpp.TagMessagePayload, Value: []byte(private)}}
	return map[string]smpp.Body{
		"447700900123":                         &smpp.SubmitSM{Dest: handset, ShortMessage: []byte(private)},
		"Shop":                                 &smpp.DeliverSM{Dest: shop, TLVs: payload},
		"WAP":                                  &smpp.DataSM{ServiceType: "WAP", TLVs: payload},
		"old-id":                               &smpp.ReplaceSM{MessageID: "old-id", ShortMessage: []byte(private)},
		"staff":                                &smpp.SubmitMulti{Message: smpp.SubmitSM{ShortMessage: []byte(private)}, Dests: []smpp.MultiDest{{Address: handset}, {Address: smpp.Address{Addr: "staff"}, IsList: true}}},
		"\x05\x00\x03\x07\x02\x01*":            &smpp.SubmitSM{ESMClass: smpp.ESMUDH, ShortMessage: []byte("\x05\x00\x03\x07\x02\x01" + private)},
		"\x09*********":                        &smpp.SubmitSM{ESMClass: smpp.ESMUDH, ShortMessage: []byte(private)},
		"\x14\x00\x00\x09*":                    &smpp.DeliverSM{TLVs: smpp.TLVs{{Tag: 0x1400, Value: []byte(private)}}},
		"\x0c************":                     &smpp.DeliverSM{ShortMessage: []byte("id:4711 stat")},
		"\x07*******":                          &smpp.SubmitSM{ESMClass: smpp.ESMReceipt, ShortMessage: []byte("id:4711")},
		"date:2701051200 stat:DELIVRD Text:**": receipt("id:7 sub:001 submit date:2701051200 stat:DELIVRD Text:" + private),
		"id:8 stat:DELIVRD **":                 receipt("id:8 stat:DELIVRD body:" + private),
		"err:000text**":                        receipt("id:9 err:000text:4711"),
		"text:***":                             receipt("text:id:4711 id:10"),
	}
}

func TestTextIsMaskedWhereverAPDUCanHoldIt(t *testing.T) {
	for spared, body := range withText() {
		frame := encode(t, body)
		masked := maskText(frame)
		if _, err := smpp.Decode(frame); !masked || err != nil || bytes.Contains(frame, []byte("4711")) || !bytes.Contains(frame, []byte(spared)) {
			t.Errorf("%v should keep %q, and becomes %q (%v)", body.Command(), spared, frame, err)
		}
	}
}

func TestTextOfAMalformedPDUIsMaskedToo(t *testing.T) {
	good := encode(t, &smpp.SubmitSM{Dest: handset, ShortMessage: []byte(private)})
	unknown := slices.Clone(good)
	unknown[6] = 0x77
	for _, frame := range [][]byte{unknown, bytes.Replace(good, []byte("\x09code"), []byte("\x01code"), 1), bytes.Replace(good, []byte("123\x00"), []byte("1234"), 1)} {
		if maskText(frame); bytes.Contains(frame, []byte("4711")) {
			t.Errorf("it becomes %q", frame)
		}
	}
}

func TestPasswordIsNeverKept(t *testing.T) {
	const password = "hunter2"
	good := encode(t, &smpp.Bind{SystemID: "app", Password: password})
	cut := slices.Clone(good[:bytes.Index(good, []byte(password))+len(password)])
	cut[3] = byte(len(cut))
	for _, frame := range [][]byte{good, cut, encode(t, &smpp.Bind{SystemID: password, Password: "app"}), encode(t, &smpp.Outbind{Password: password})} {
		_, b := idle(settings(false))
		for range 20 { // past those that are kept as the opening
			b.Tap(frame, false)
		}
		if kept := slices.Concat(b.records(false)...); len(kept) == 0 || bytes.Contains(kept, []byte(password)) || b.Describe().Name == password {
			t.Errorf("%q is kept as %q", frame, kept)
		}
	}
}

func FuzzCapture(f *testing.F) {
	for _, body := range withText() {
		f.Add(encode(f, body))
	}
	f.Add(encode(f, &smpp.Bind{SystemID: "app", Password: "secret"}))
	f.Fuzz(func(t *testing.T, frame []byte) {
		if len(frame) < headerLength {
			return
		}
		frame = slices.Clone(frame)
		binary.BigEndian.PutUint32(frame, uint32(len(frame)))
		s, b := idle(settings(false))
		b.Tap(frame, false)
		if err := b.WritePcap(io.Discard, true); err != nil || len(b.PDUs(9, false)) != 1 || len(b.PDUs(9, true)) != 1 {
			t.Fatalf("%q is not shown once: %v", frame, err)
		}
		s.Forget([]string{handset.Addr})

		// Whatever the codec takes for a message's text, the cursor must have found.
		maskText(frame)
		p, _ := smpp.Decode(frame)
		if m, ok := p.Body.(*smpp.SubmitSM); ok && m.ESMClass&smpp.ESMUDH == 0 && len(bytes.Trim(m.UserData(), "*")) > 0 {
			t.Fatalf("%q is left of the text", m.UserData())
		}
	})
}
