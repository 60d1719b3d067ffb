package journal

import (
	"encoding/hex"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
)

// These bytes are on users' disks.
func TestFrameKeepsItsBytes(t *testing.T) {
	var f Frame
	entries := []Entry{{0x0102, 0, []byte("ab")}, {0x0103, 300, []byte("c")}}
	for _, e := range entries {
		f.Add(e)
	}
	const want = "01" + "0000000000000007" + "0000000000000102" + "00026162" + "0000000000000103" + "ac020163"
	if got := hex.EncodeToString(f.seal(7)); got != want {
		t.Errorf("the frame is %s, want %s", got, want)
	}
	if got, err := parse(f.seal(7)); err != nil || !reflect.DeepEqual(got, entries) {
		t.Errorf("it is read as %v (%v)", got, err)
	}
	if _, err := parse(f.seal(7)[:f.Size()-1]); !errors.Is(err, errMalformed) {
		t.Errorf("cut short, it gives %v", err)
	}
}

func TestFrameOfALaterFormatSaysWhatToDo(t *testing.T) {
	if _, err := parse([]byte{formatVersion + 1}); !strings.Contains(fmt.Sprint(err), "run the version that wrote it") {
		t.Errorf("it gives %v", err)
	}
}

func FuzzFrame(f *testing.F) {
	var seed Frame
	seed.Add(Entry{1, 300, []byte("event")})
	f.Add(seed.seal(1))
	f.Fuzz(func(t *testing.T, frame []byte) {
		entries, err := parse(frame)
		if err != nil {
			return
		}
		var rewritten Frame
		for _, e := range entries {
			rewritten.Add(e)
		}
		if again, err := parse(rewritten.seal(1)); err != nil || !reflect.DeepEqual(again, entries) {
			t.Fatalf("%v is rewritten as %v (%v)", entries, again, err)
		}
	})
}
