package pumping

import (
	"math"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// seconds is a moment since 1970, or a length of time.
type seconds int64

func secondsOf(t timeline.Time) seconds { return seconds(t / 1000) }

const (
	hour seconds = 3600
	day          = 24 * hour

	// Counts fade with these time constants.
	longMemory   = 14 * day
	shortMemory  = day
	excessMemory = 12 * hour

	// tolerance is how many times its usual number of new handsets a range may get before any is in excess.
	tolerance = 3
	// unremarkable is how many new handsets in a day are too few to show that a range is growing.
	unremarkable = 12
	// calm is the excess below which a range counts as having none.
	calm = 0.5
	// maxExcess lets a range cease to be suspect within a day of an attack, however large that was.
	maxExcess = 5 * suspectBlockFrom
)

// faded returns what is left of a count after some time.
func faded(count float64, after, memory seconds) float64 {
	if after <= 0 || count == 0 {
		return count
	}
	return count * math.Exp(-float64(after)/float64(memory))
}

// history is what is known of the new handsets in one range. Its exported fields are saved.
type history struct {
	At seconds
	// How many new handsets its country and the account had had at that time.
	CountryNews, AccountNews uint32

	Handsets, Lately float64 // over the long and the short memory

	Excess   float64
	Onset    seconds // when the excess began
	Arrivals int32   // since then
	Passed   int32   // those of them that were let through, and are not unlearned
	// How many handsets its country and the account had when the excess began. A campaign adds to those, and must not dilute the range's share.
	CountryHandsets, AccountHandsets float32
	BlockedAt                        seconds // when it last had a message blocked

	sequence  sequence
	explained float64 // of the excess, by the last advance
}

// settled returns the handsets from before the excess began.
func (h *history) settled() float64 { return max(h.Handsets-float64(h.Passed), 0) }

// usualRate returns the new handsets a second that the range's history explains. span is the time that the long memory covers.
func (h *history) usualRate(span float64) float64 {
	return max(h.settled()/span, (h.Lately-unremarkable)/float64(shortMemory))
}

// advance moves the history on to now. shared is the new handsets that the range would have had since its last, were
// it to have its usual share. That explains peaks and campaigns, as the usual rate explains growth.
func (h *history) advance(now seconds, span, shared float64) {
	passed := max(now-h.At, 0)
	expected := h.usualRate(span) * float64(passed)
	if !h.isBlocked(now) { // or a campaign elsewhere would release it
		expected = max(expected, shared)
	}
	h.Excess = faded(h.Excess, passed, excessMemory)
	h.explained = min(tolerance*expected, h.Excess)
	h.Excess -= h.explained
	h.Handsets = faded(h.Handsets, passed, longMemory)
	h.Lately = faded(h.Lately, passed, shortMemory)
	h.At = max(h.At, now)
}

// restartIfCalm lets any excess that follows begin now.
func (h *history) restartIfCalm(now seconds, countryHandsets, accountHandsets float64) {
	if h.Excess < calm {
		h.Onset, h.Arrivals, h.Passed = now, 0, 0
		h.CountryHandsets = float32(countryHandsets)
		h.AccountHandsets = float32(accountHandsets)
	}
}

// byShare returns how many of some new handsets would be the range's, were it to have its usual share of them.
func byShare(news uint32, handsets float64, among float32) float64 {
	return float64(news) * handsets / max(float64(among), 1)
}
