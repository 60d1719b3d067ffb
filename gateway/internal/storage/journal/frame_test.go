package journal

import (
	"encoding/hex"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func whole(f *Frame, epoch uint64) []byte {
	message, _ := f.piece(epoch, 0, 1<<30)
	return message
}

func read(message []byte) ([]Entry, error) { return new(joiner).add(1, message) }

// These bytes are on users' disks.
func TestFrameKeepsItsBytes(t *testing.T) {
	var f Frame
	entries := []Entry{{0x0102, 0, []byte("ab")}, {0x0103, 300, []byte("c")}}
	for _, e := range entries {
		f.Add(e)
	}
	const want = "01" + "0000000000000007" + "0000000000000102" + "00026162" + "0000000000000103" + "ac020163"
	if got := hex.EncodeToString(whole(&f, 7)); got != want {
		t.Errorf("the frame is %s, want %s", got, want)
	}
	if got, err := read(whole(&f, 7)); err != nil || !reflect.DeepEqual(got, entries) {
		t.Errorf("it is read as %v (%v)", got, err)
	}
	if _, err := read(whole(&f, 7)[:f.Size()-1]); !errors.Is(err, errMalformed) {
		t.Errorf("cut short, it gives %v", err)
	}
}

func TestFrameOfALaterFormatSaysWhatToDo(t *testing.T) {
	if _, err := read([]byte{formatVersion + 1, 8: 0}); !strings.Contains(fmt.Sprint(err), "run the version that wrote it") {
		t.Errorf("it gives %v", err)
	}
}

func TestFrameInPiecesIsReadWholeOrNotAtAll(t *testing.T) {
	var f Frame
	want := []Entry{{1, 0, []byte("a long event")}, {2, 1, []byte("another")}}
	for _, e := range want {
		f.Add(e)
	}
	for size := 1; size <= f.Size(); size++ {
		var pieces [][]byte
		for start := 0; pieces == nil || start != 0; {
			var piece []byte
			piece, start = f.piece(7, start, size)
			pieces = append(pieces, piece)
		}
		if span := (&Journal{piece: size}).Span(&f); span != uint64(len(pieces)) {
			t.Fatalf("%d pieces of %d octets are said to be %d", len(pieces), size, span)
		}
		// A reader begins inside one frame, meets a second whose writer died, and then a third.
		var j joiner
		var got []Entry
		for i, piece := range slices.Concat(pieces[1:], pieces[:len(pieces)-1], pieces) {
			entries, err := j.add(uint64(i), piece)
			if got = append(got, entries...); err != nil {
				t.Fatal(err)
			}
		}
		if !reflect.DeepEqual(got, want) || j.first != uint64(2*len(pieces)-2) {
			t.Fatalf("pieces of %d octets are read as %v, from %d", size, got, j.first)
		}
	}
}

// FuzzFrame gives one reader three messages. What it makes of them must survive being written again, in pieces of any size.
func FuzzFrame(f *testing.F) {
	var seed Frame
	seed.Add(Entry{1, 300, []byte("event")})
	first, next := seed.piece(1, 0, 10)
	last, _ := seed.piece(1, next, 10)
	f.Add(whole(&seed, 1), first, last, byte(3))
	f.Fuzz(func(t *testing.T, a, b, c []byte, size byte) {
		var j joiner
		for i, message := range [][]byte{a, b, c} {
			entries, err := j.add(uint64(i), message)
			if err != nil {
				return
			}
			var rewritten Frame
			for _, e := range entries {
				rewritten.Add(e)
			}
			var again []Entry
			for reader, start := new(joiner), 0; err == nil && !reader.complete; {
				message, start = rewritten.piece(1, start, int(size)+1)
				again, err = reader.add(0, message)
			}
			if err != nil || !reflect.DeepEqual(again, entries) {
				t.Fatalf("%v is rewritten as %v (%v)", entries, again, err)
			}
		}
	})
}
