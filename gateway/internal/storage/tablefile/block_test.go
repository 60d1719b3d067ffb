package tablefile

import (
	"slices"
	"testing"
)

// The store's tests read real tables. This has one row by hand: "key" at sequence 5 is set to "v".
func literalBlock() []byte {
	row := []byte("\x00\x0b\x02" + "key" + "\x01\x05\x00\x00\x00\x00\x00\x00" + "\x00v")
	offsets := []byte{0, 0, 0, 0, 1, 0, 0, 0}
	return slices.Concat(row, offsets, make([]byte, trailerLength))
}

func TestRowIsReadFromLiteralBytes(t *testing.T) {
	entries := decode(literalBlock())
	if len(entries) != 1 || string(entries[0].Key) != "key" || string(entries[0].Value) != "v" || entries[0].Sequence != 5 || !entries[0].isValue() {
		t.Fatalf("got %+v", entries)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(literalBlock())
	f.Fuzz(func(t *testing.T, raw []byte) {
		if entries := decode(raw); len(raw) <= trailerLength && entries != nil {
			t.Fatalf("an empty block has %+v", entries)
		}
		if length := soundLength(raw); length > len(raw)+chunkHeaderLength {
			t.Fatalf("%d of %d bytes are a sound manifest", length, len(raw))
		}
	})
}
