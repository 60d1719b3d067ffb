package timeline_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/smsgw/smsgw/correlate/timeline"
)

func TestIDsRiseWhateverTheClockDoesAndReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var last timeline.ID
		for _, offset := range rapid.SliceOf(rapid.Int64Range(-5, 5)).Draw(t, "clock") {
			id, seq := last.Next(start+timeline.Time(offset), 1), rapid.Byte().Draw(t, "seq")
			read, readSeq, ok := timeline.ParseID(strings.ToUpper(id.Segment(seq)))
			if id <= last || id.String() <= last.String() || !ok || read != id || readSeq != seq {
				t.Fatalf("%v follows %v, and its segment %d reads as %v, %d, %v", id, last, seq, read, readSeq, ok)
			}
			last = id
		}
	})
}

func TestNumbersAreReadAsPeopleTypeThem(t *testing.T) {
	for want, forms := range map[string][]string{
		"447700900123": {"+44 7700 900123", "0044-7700-900123", "+44 (0)7700 900123", "\u202a+44\u00a07700\u2011900123\u202c", " 447700900123 "},
		"07700900123":  {"(07700) 900.123"},
		"0012":         {"0012"},
		"":             {"", "+", "Shop", "44+77", "1e9"},
	} {
		for _, typed := range forms {
			if got, ok := timeline.Number(typed); got != want || ok != (want != "") {
				t.Errorf("%q is read as %q, %v; want %q", typed, got, ok, want)
			}
		}
	}
}

func FuzzNumber(f *testing.F) {
	f.Add("+44 (0)7700 900123")
	f.Fuzz(func(t *testing.T, typed string) {
		if digits, ok := timeline.Number(typed); ok != (digits != "") || strings.Trim(digits, "0123456789") != "" {
			t.Fatalf("%q is read as %q, %v", typed, digits, ok)
		}
	})
}
