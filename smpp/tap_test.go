package smpp

import (
	"bytes"
	"io"
	"slices"
	"testing"
	"testing/iotest"
)

func TestTapSeesEachWholePDUOnceHoweverTheStreamIsCut(t *testing.T) {
	var whole []byte
	for i := range 200 {
		whole, _ = PDU{Sequence: uint32(i), Body: &SubmitSM{ShortMessage: make([]byte, i)}}.AppendBinary(whole)
	}
	for name, cut := range map[string]func(io.Reader) io.Reader{"octets": iotest.OneByteReader, "halves": iotest.HalfReader, "at once": iotest.DataErrReader} {
		for _, rest := range [][]byte{whole[:20], []byte("GET / HTTP/1.1\r\nAuthorization: secret")} {
			r, seen := NewReader(cut(bytes.NewReader(slices.Concat(whole, rest)))), []byte(nil)
			r.tap = func(pdus []byte, _ bool) { seen = append(seen, pdus...) }
			for err := error(nil); err == nil; {
				_, err = r.Next()
			}
			if !bytes.Equal(seen, whole) {
				t.Errorf("%s, then %q: the tap saw %d of %d octets", name, rest, len(seen), len(whole))
			}
		}
	}
}
