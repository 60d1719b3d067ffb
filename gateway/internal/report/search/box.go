package search

import (
	"slices"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index"
)

// longID is the length from which a number or an id is taken to name one thing, and to be no word of a text by chance.
const longID = 7

// Readings returns q narrowed in each exact way that what was typed into the search box can be meant: as our id,
// a recipient, a sender, a carrier's id or a reference. A field that q has already is left alone.
func Readings(q index.Query, typed string, carrierIDs bool) (all []index.Query) {
	with := func(free bool, set func(*index.Query)) {
		if narrowed := q; free {
			set(&narrowed)
			all = append(all, narrowed)
		}
	}
	fits := func(has string) bool { return has == "" || timeline.AddressKey(has) == timeline.AddressKey(typed) }
	id, _, isID := timeline.ParseID(typed)
	with(isID, func(q *index.Query) { q.ID = id })
	with(fits(q.To), func(q *index.Query) { q.To = typed })
	with(fits(q.From), func(q *index.Query) { q.From = typed })
	with(carrierIDs && q.CarrierID == "" && !strings.Contains(typed, " "), func(q *index.Query) { q.CarrierID = typed })
	with(q.Reference == "", func(q *index.Query) { q.Reference = typed })
	return all
}

// InText returns q narrowed to the texts that have the typed words, and whether there are any words.
func InText(q index.Query, typed string) (index.Query, bool) {
	words := index.Words(typed)
	q.Words = slices.Concat(q.Words, words)
	return q, words != nil
}

// IsIdentifier reports whether what was typed has the form of a handset's number or of one of our ids.
func IsIdentifier(typed string) bool {
	_, _, isID := timeline.ParseID(typed)
	digits, isNumber := timeline.Number(typed)
	return isID || (isNumber && len(digits) >= longID)
}

// Identifies reports whether what was typed is a message's own id, its handset or a carrier's id for it.
// The texts then need no scan. A sender or a reference says nothing of what else was meant.
func Identifies(typed string, m *index.Message) bool {
	if id, _, isID := timeline.ParseID(typed); isID && id.String() == m.ID {
		return true
	}
	handset := m.To
	if m.Direction != timeline.Outbound.String() {
		handset = m.From
	}
	if digits, ok := timeline.Number(typed); ok && len(digits) >= longID && strings.HasSuffix(handset, digits[len(digits)-longID:]) {
		return true
	}
	key := timeline.CarrierKey(typed)
	return len(key) >= longID && (slices.ContainsFunc(m.CarrierIDs, func(id string) bool { return timeline.CarrierKey(id) == key }) || receiptNames(m, key))
}
