package pumping

import "math"

const (
	// Numbers are in order once so many more steps have kept their direction than would by chance.
	orderedFrom = 2
	maxOrder    = 6
	// A list is sent without a longer pause than this between two numbers of a range.
	maxListPause seconds = 60

	// A run has equal steps, or else is so many times as dense as the account's own handsets are there, with steps of at most maxRunStep.
	runDensity, maxRunStep = 20, 50
	equalStepsFrom         = 3
)

// A sequence follows the order in which a range's new handsets come. Numbers in order are either a run, which
// is evidence, or a campaign that was sorted by number, which visits each range all at once and is not.
type sequence struct {
	last     uint64
	at       seconds
	step     int64
	meanStep float64
	order    int8
	equal    int8 // how many steps in a row were as long as the one before
}

// follow takes the next number, and reports whether it looks like the next of a sorted list.
// density is the share of the range's numbers that are the account's handsets.
func (s *sequence) follow(number uint64, now seconds, density float64) (listed bool) {
	before := *s
	s.last, s.at = number, now
	if before.last == 0 || before.last == number {
		return false
	}
	s.step = int64(number) - int64(before.last)
	size := math.Abs(float64(s.step))
	if before.step != 0 && (s.step > 0) == (before.step > 0) {
		s.order = min(s.order+1, maxOrder)
	} else {
		s.order = max(s.order-2, 0)
	}
	if s.order == 0 {
		s.meanStep = size
	}
	s.meanStep += (size - s.meanStep) / 4
	s.equal = min(s.equal+1, equalStepsFrom)
	if s.step != before.step {
		s.equal = 0
	}
	isRun := s.equal == equalStepsFrom || s.meanStep <= min(1/(runDensity*density), maxRunStep)
	return s.order >= orderedFrom && !isRun && now-before.at <= maxListPause
}
