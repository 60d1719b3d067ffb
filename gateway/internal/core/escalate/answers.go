package escalate

import (
	"slices"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Answers counts where each handset stands on a question. All of its state is in the watches.
type Answers struct{}

// Verdict judges a reply to m by the words that it begins with, and reports whether the question names those.
func (Answers) Verdict(from db.Reader, m *db.Record, phrase string) (verdict timeline.Verdict, named bool) {
	w := db.WatchOf(from, m)
	if w == nil {
		return timeline.Silent, false
	}
	phrase = strings.Join(slices.DeleteFunc(strings.Fields(phrase), func(word string) bool { return word == m.Code }), " ")
	switch accept, decline := longestStart(phrase, w.Question.Accept), longestStart(phrase, w.Question.Decline); {
	case accept > decline:
		return timeline.Accepts, true
	case decline > 0:
		return timeline.Declines, true
	case len(w.Question.Accept) == 0:
		return timeline.Accepts, false
	default:
		return timeline.Silent, false
	}
}

// longestStart returns the length of the longest of the phrases whose words begin the text.
func longestStart(text string, phrases []string) (length int) {
	for _, p := range phrases {
		if strings.HasPrefix(text+" ", p+" ") {
			length = max(length, len(p))
		}
	}
	return length
}

// Count notes where the handset of m now stands, if that changes anything. reply is zero if it has not written.
func (Answers) Count(tx *db.Tx, m *db.Record, verdict timeline.Verdict, reply timeline.ID) {
	if w := db.WatchOf(tx, m); w != nil && w.Tally.Takes(m.Place, verdict) {
		tx.Record(w, timeline.Event{Kind: timeline.KindAnswered, Part: m.Place - 1, Verdict: verdict, Name: m.To.Key(), Other: reply})
	}
}

// BecameFinal tells the watch of a message that has failed that no answer can come. One that ends as unknown may yet be answered.
func (a Answers) BecameFinal(tx *db.Tx, m *db.Record) {
	switch {
	case m.State == timeline.Cancelled:
		a.Count(tx, m, timeline.Withdrawn, 0)
	case m.State.Failed():
		a.Count(tx, m, timeline.Unreachable, 0)
	}
}
