package smpp

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// beforeLength is a submit_sm up to its sm_length.
const beforeLength = "00" + shopHex + handsetHex + "00 00 00 00 00 00 00 00 00 "

func TestMalformedBodyNamesItsStatusAndKeepsWhatWasRead(t *testing.T) {
	long := "'" + strings.Repeat("9", 256) + "' 00"
	for _, c := range []struct {
		name, body string
		status     Status
		text       string
	}{
		{"empty", "", StatusInvalidCommandLength, ""},
		{"unterminated address", "00 01 01 '447'", StatusInvalidCommandLength, ""},
		{"long source", "00 01 01" + long + handsetHex + "00 00 00 00 00 00 00 00 00 02 'hi'", StatusInvalidSource, "hi"},
		{"sm_length past the end", beforeLength + "09 'hi'", StatusInvalidMessageLength, "hi"},
		{"sm_length 255", beforeLength + "ff" + strings.Repeat("61", 255), StatusInvalidMessageLength, strings.Repeat("a", 255)},
		{"stray NUL", beforeLength + "02 'hi' 00", StatusInvalidTLVStream, "hi"},
		{"TLV past the end", beforeLength + "00 0424 0009 'hi'", StatusInvalidTLVStream, "hi"},
	} {
		p, err := Decode(frame("00000004", c.body))
		bad, ok := errors.AsType[*BodyError](err)
		if !ok || bad.Status != c.status || string(p.Body.(*SubmitSM).UserData()) != c.text {
			t.Errorf("%s: got %+v and %v, want %q and %v", c.name, p.Body, err, c.text, c.status)
		}
	}
}

func TestResponseMayLackItsBody(t *testing.T) {
	for _, c := range literals {
		if _, err := Decode(frame(c.command, "")); c.want.Command().IsResponse() && err != nil {
			t.Error(err)
		}
	}
}

func TestFieldThatDoesNotFitIsAnErrorAndNeverCut(t *testing.T) {
	big := TLV{1, make([]byte, 65535)}
	for name, body := range map[string]Body{
		"short_message": &SubmitSM{ShortMessage: make([]byte, 255)},
		"NUL":           &SubmitSM{Dest: Address{Addr: "44\x007"}},
		"password":      &Bind{Password: strings.Repeat("p", 256)},
		"TLV":           &SubmitSM{TLVs: TLVs{{1, make([]byte, 65536)}}},
		"128 KiB":       &SubmitSM{TLVs: TLVs{big, big}},
		"dests":         &SubmitMulti{Dests: make([]MultiDest, 256)},
	} {
		got, err := PDU{Body: body}.AppendBinary([]byte("before"))
		if err == nil || !strings.Contains(err.Error(), name) || string(got) != "before" {
			t.Errorf("%s: got %d octets and %v", name, len(got), err)
		}
	}
}

func TestReaderFramesHoweverTheStreamIsCut(t *testing.T) {
	var stream []byte
	var want []Body
	for _, c := range literals {
		stream, want = append(stream, frame(c.command, c.body)...), append(want, c.want)
	}
	large := &DataSM{TLVs: TLVs{{TagMessagePayload, bytes.Repeat([]byte("x"), 65535)}}}
	stream, _ = PDU{Body: large}.AppendBinary(stream)
	for _, cut := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader} {
		var got []Body
		r := NewReader(cut(bytes.NewReader(slices.Concat(stream, stream))))
		p, err := r.Next()
		for ; err == nil; p, err = r.Next() {
			got = append(got, p.Body)
		}
		if once := append(slices.Clip(want), large); !errors.Is(err, io.EOF) || !reflect.DeepEqual(got, slices.Concat(once, once)) {
			t.Errorf("read %d PDUs of %d, or the wrong ones, and then %v", len(got), 2*len(once), err)
		}
	}
}

func TestReaderTellsALostStreamFromItsEnd(t *testing.T) {
	for _, stream := range []string{"0000000f", "00020001", "ffffffff", "'GET / HTTP/1.1'"} {
		_, err := NewReader(bytes.NewReader(octets(stream))).Next()
		if _, lost := errors.AsType[*LengthError](err); !lost {
			t.Errorf("%s gives %v", stream, err)
		}
	}
	if _, err := NewReader(bytes.NewReader(octets("00000010 0000"))).Next(); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("half a PDU gives %v", err)
	}
}

// FuzzReader checks that the reader and Decode agree, and that what was read without fault can be written back.
func FuzzReader(f *testing.F) {
	for _, c := range literals {
		f.Add(append(frame(c.command, c.body), frame("00000004", beforeLength+"09 'hi'")...))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		_, _ = Decode(stream) // it must not panic, whatever the length says
		for r := NewReader(iotest.HalfReader(bytes.NewReader(stream))); ; {
			p, err := r.Next()
			if _, inStep := errors.AsType[*BodyError](err); err != nil && !inStep {
				return
			}
			n := int(stream[1])<<16 | int(stream[2])<<8 | int(stream[3])
			if alone, _ := Decode(stream[:n]); !reflect.DeepEqual(alone, p) {
				t.Fatalf("the reader gives %+v and Decode %+v", p, alone)
			}
			if stream = stream[n:]; err != nil {
				continue
			}
			p.Status = StatusOK // a refusal would lose its body
			wire, err := p.AppendBinary(nil)
			if again, _ := Decode(wire); err != nil || !reflect.DeepEqual(again, p) {
				t.Fatalf("%+v comes back as %+v, %v", p.Body, again.Body, err)
			}
		}
	})
}
