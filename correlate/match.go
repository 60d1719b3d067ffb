package correlate

import (
	"cmp"
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// Match is the part that a receipt is about.
type Match struct {
	Message       *timeline.Message
	Attempt, Part int
	// Certain is set if no message that was not offered could be a better match:
	// the part is open, the handset agrees, and the id has the expected form.
	Certain bool
	// Doubtful is set if the part is closed or the id has an unusual form. A part
	// whose response is still on its way would then be the likelier match.
	Doubtful bool

	form      Form
	inText    bool // it was the id in the text that matched
	agreement agreement
	literal   bool // the ids are equal even in case and padding
	open      bool
	teaches   bool // no other form could have matched
}

// Miss says why a receipt has no match. It is empty if it has one.
type Miss string

// The causes.
const (
	NoID         Miss = "the receipt names no id"
	UnknownID    Miss = "no message has this carrier id"
	OtherHandset Miss = "the message with this carrier id went to another number"
	Ambiguous    Miss = "more than one open message fits"
)

// Finder returns messages that may have a part with the given [timeline.CarrierKey].
// It may return others too.
type Finder func(key string) []*timeline.Message

// Matcher matches the receipts of one carrier, and learns the form of its ids
// from those that can be read in only one way. It is not safe for concurrent use.
type Matcher struct {
	Carrier string
	Dialect *Dialect

	learned [2]Form // for the id in the TLV, and in the text
}

// Form returns the form that the ids in the carrier's receipts are pinned or known to have.
func (x *Matcher) Form() Form { return cmp.Or(x.Dialect.IDs, x.learned[1], x.learned[0]) }

// Match picks the receipt's part among the messages that find offers. The id in
// the TLV is tried before the one in the text.
func (x *Matcher) Match(r *Receipt, find Finder) (Match, Miss) {
	miss := NoID
	for i, id := range [...]string{r.TLVID, r.TextID} {
		if id == "" {
			continue
		}
		m, why := x.matchID(r, id, i == 1, find)
		if why == "" {
			m.Doubtful = !m.open || m.form != cmp.Or(x.expected(i == 1), Same)
			return m, ""
		}
		if miss == NoID || miss == UnknownID {
			miss = why
		}
	}
	return Match{}, miss
}

// Learn notes a match that was acted on.
func (x *Matcher) Learn(m Match) {
	switch {
	case !m.teaches:
	case m.inText:
		x.learned[1] = m.form
	default:
		x.learned[0] = m.form
	}
}

func (x *Matcher) matchID(r *Receipt, id string, inText bool, find Finder) (Match, Miss) {
	expected := x.expected(inText)
	if expected != AnyForm {
		if m, miss := x.matchReading(r, reading{expected, id, expected.responseKey(id)}, find); miss == "" {
			m.Certain = m.open && m.agreement == agrees
			if m.agreement == agrees {
				return m, ""
			}
		}
	}

	var matches []Match
	readings := x.readings(id, inText)
	miss := UnknownID
	for _, reading := range readings {
		if m, why := x.matchReading(r, reading, find); why == "" {
			matches = append(matches, m)
		} else if miss != Ambiguous && why != UnknownID {
			miss = why
		}
	}
	if len(matches) == 0 || miss == Ambiguous {
		return Match{}, miss
	}
	rank := func(a, b Match) int {
		return cmp.Or(cmp.Compare(b.agreement, a.agreement), first(a.form == expected, b.form == expected), first(a.open, b.open))
	}
	slices.SortStableFunc(matches, rank)
	m := matches[0]
	switch {
	case len(matches) > 1 && m.open && rank(m, matches[1]) == 0:
		return Match{}, Ambiguous
	case expected != AnyForm && m.form != expected && m.agreement != agrees && len(timeline.CarrierKey(id)) < 6:
		return Match{}, miss // a short id in an unusual form is more likely chance
	}
	m.inText, m.teaches = inText, len(matches) == 1 && len(readings) > 1
	m.Certain = m.open && m.agreement == agrees && len(readings) == 1
	return m, ""
}

// matchReading picks among the parts that have exactly this key. Where an id was
// reused for one handset it takes the newest open message.
func (x *Matcher) matchReading(r *Receipt, reading reading, find Finder) (Match, Miss) {
	if reading.key == "" {
		return Match{}, UnknownID
	}
	var best Match
	miss := UnknownID
	for _, message := range find(reading.key) {
		for m := range x.partsOf(r, message, reading) {
			order := cmp.Or(cmp.Compare(best.agreement, m.agreement), first(m.literal, best.literal), first(m.open, best.open))
			switch {
			case m.agreement == disagrees:
				if miss == UnknownID {
					miss = OtherHandset
				}
			case best.Message == nil || order < 0:
				best, miss = m, ""
			case order == 0 && m.open && message.To.Addr != best.Message.To.Addr:
				miss = Ambiguous
			case order == 0 && message.ID > best.Message.ID:
				best = m
			}
		}
	}
	return best, miss
}

func (x *Matcher) partsOf(r *Receipt, message *timeline.Message, reading reading) func(func(Match) bool) {
	return func(yield func(Match) bool) {
		for i := range message.Attempts {
			a := &message.Attempts[i]
			for j, p := range a.Parts {
				if a.Carrier != x.Carrier || p.CarrierID == "" || timeline.CarrierKey(p.CarrierID) != reading.key {
					continue
				}
				m := Match{
					Message: message, Attempt: i, Part: j, form: reading.form,
					literal: p.CarrierID == reading.id, open: message.Awaits(i, j),
					agreement: r.agreement(cmp.Or(a.From, message.From.Addr), cmp.Or(a.To, message.To.Addr)),
				}
				if m.agreement == disagrees && x.Dialect.AnyDestination {
					m.agreement = silent
				}
				if r.Unflagged && m.agreement != agrees {
					m.agreement = disagrees
				}
				if !yield(m) {
					return
				}
			}
		}
	}
}

// first orders true before false.
func first(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}
