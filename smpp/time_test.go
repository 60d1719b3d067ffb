package smpp

import (
	"testing"
	"time"
)

var noon = time.Date(2027, 1, 5, 12, 0, 0, 0, time.UTC)

func TestTimesAreReadInEveryForm(t *testing.T) {
	for s, want := range map[string]time.Time{
		"":                 {},
		"270105120000000+": noon,
		"270105120000":     noon,
		"270105174500023+": noon,
		"270105070000520-": noon.Add(500 * time.Millisecond),
		"000000000130000R": noon.Add(90 * time.Second),
		"010203990000000R": noon.AddDate(1, 2, 3).Add(99 * time.Hour),
	} {
		if got, err := ParseTime(s, noon); err != nil || !got.Equal(want) {
			t.Errorf("%q is %v, %v; want %v", s, got, err, want)
		}
	}
}

func TestImpossibleTimeIsAnError(t *testing.T) {
	for _, s := range []string{"1", "270230120000000+", "270105240000000+", "270105120000057+", "270105120000000Z", "2701 5120000000+", "0000000000-1000R", "2701051200001000+"} {
		if got, err := ParseTime(s, noon); err == nil {
			t.Errorf("%q is read as %v", s, got)
		}
	}
}

func TestTimesAreWrittenInSixteenCharacters(t *testing.T) {
	for _, c := range [][2]string{
		{AbsoluteTime(noon.Add(999 * time.Millisecond).In(time.FixedZone("", 3600))), "270105120000000+"},
		{RelativeTime(49*time.Hour + time.Millisecond), "000002010001000R"},
		{RelativeTime(-time.Hour), "000000000000000R"},
		{RelativeTime(365 * 24 * time.Hour), "000099000000000R"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func FuzzParseTime(f *testing.F) {
	for _, s := range []string{"270105174500023+", "010203990000000R", "270105120000"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		got, err := ParseTime(s, noon)
		if err != nil || got.Year() < 2000 || got.Year() > 2099 {
			return
		}
		if again, err := ParseTime(AbsoluteTime(got), noon); err != nil || !again.Equal(got.Truncate(time.Second)) {
			t.Fatalf("%q is %v, which comes back as %v, %v", s, got, again, err)
		}
	})
}
