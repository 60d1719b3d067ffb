package sheet

import (
	"strings"
	"testing"
)

func TestNoNameIsTwoCountries(t *testing.T) {
	for line := range strings.Lines(countryNames) {
		for name := range strings.SplitSeq(strings.TrimSpace(line), "|") {
			if got := placeOf(name).country; line[0] != '#' && got != line[:2] {
				t.Errorf("%q is read as %q, not as %s", name, got, line[:2])
			}
		}
	}
}
