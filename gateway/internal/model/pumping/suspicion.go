package pumping

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/number/plan"
)

// The signals. They are stored and shown in the API, so they never change.
const (
	RunSignal     = "run"     // numbers that follow each other
	BlockSignal   = "block"   // many numbers within one block
	CountrySignal = "country" // many numbers in a country that the account hardly uses
)

// A Range is a country's ISO 3166 code, or a + and the digits that some numbers begin with.
type Range string

// ParseRange reads a range as people type it: "az", "+994 50 123" or "0099450123xxxx".
func ParseRange(typed string) (Range, error) {
	word := strings.ToUpper(strings.TrimSpace(typed))
	if plan.For(word) != nil {
		return Range(word), nil
	}
	digits, ok := timeline.Dialable(strings.TrimRight(word, "X* "))
	digits = strings.TrimPrefix(digits, "00")
	if !ok || digits == "" {
		return "", fmt.Errorf("%.40q is no range; give a country's two letters, such as GB, or the digits that its numbers begin with, such as +447700", typed)
	}
	return Range("+" + digits), nil
}

// Prefix returns the digits that the range's numbers begin with, unless it is a country.
func (r Range) Prefix() (digits string, ok bool) { return strings.CutPrefix(string(r), "+") }

// At returns the range as it is meant in a country, where it may begin as national numbers do.
func (r Range) At(country string) Range {
	if digits, isPrefix := r.Prefix(); isPrefix && plan.For(country) != nil {
		if international, ok := plan.For(country).InternationalStart(digits); ok {
			return Range("+" + international)
		}
	}
	return r
}

// Holds reports whether a destination is in the range.
func (r Range) Holds(d number.Destination) bool {
	if digits, ok := r.Prefix(); ok {
		return strings.HasPrefix(d.Digits, digits)
	}
	return d.Country == string(r)
}

func (p *path) suspicionOfBlock(level int) *timeline.Suspicion {
	h := &p.blocks[level]
	name := "+" + p.to.Digits[:len(p.to.Digits)-fewestFreeDigits-level]
	among := fmt.Sprintf("among the %s numbers of %s", humanize.Comma(int64(blockSize(level))), name)
	if h.sequence.order == maxOrder {
		return &timeline.Suspicion{Signal: RunSignal, Range: name, Reason: "a run of numbers " + among + ": " + p.figures(h)}
	}
	return &timeline.Suspicion{Signal: BlockSignal, Range: name, Reason: "a crowded block, " + among + ": " + p.figures(h)}
}

func (p *path) suspicionOfCountry() *timeline.Suspicion {
	name := cmp.Or(p.to.Country, "+"+p.name)
	return &timeline.Suspicion{Signal: CountrySignal, Range: name, Reason: "a country that the account hardly uses, " + name + ": " + p.figures(&p.country.History)}
}

// figures counts the message that is being judged too.
func (p *path) figures(h *history) string {
	lasted := max(p.now-h.Onset, 1)
	return fmt.Sprintf("%d messages to new handsets in %s, where %.1f are usual",
		h.Arrivals+1, time.Duration(lasted)*time.Second, h.settled()/p.span*float64(lasted))
}
