package inbound

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

const (
	// A reply is matched against this many of the latest questions to its handset, and this many of the latest messages.
	maxQuestions = 256
	maxHistory   = 1000
	// codeLife is how long a message with a reply code and no deadline counts as awaiting its answer.
	codeLife = 24 * time.Hour
)

// A reply is a handset's message, while the message that it answers is looked for.
type reply struct {
	from      db.Reader
	settings  *settings.Snapshot
	questions Questions
	now       timeline.Time

	handset, number string            // who sent it, and where to
	phrase          string            // its words, as they are compared
	addressee       *settings.Account // that its number or keyword leads to, or nil
}

func (in *Inbox) read(from db.Reader, m *timeline.Envelope, words string, now timeline.Time) *reply {
	s := in.Settings.Load()
	return &reply{
		from: from, settings: s, questions: in.Questions, now: now,
		handset: m.From.Key(), number: m.To.Key(), phrase: content.Phrase(words), addressee: s.AccountFor(m.To.Key(), words),
	}
}

// original returns the message that it answers, or nil, and how sure that is.
func (r *reply) original() (*db.Record, link.Grade) {
	if m, grade := r.question(); m != nil {
		return m, grade
	}
	if m := r.latest(); m != nil {
		return m, link.LastWrote
	}
	return nil, link.NoClaim
}

// reached reports whether the handset may have got m from the number that it wrote to.
func (r *reply) reached(m *db.Record) bool {
	neverLeft := m.State.Final() && m.NeverTaken() && m.Avoid == ""
	if neverLeft || r.settings.Account(m.Account) == nil {
		return false
	}
	return slices.ContainsFunc(m.Attempts, func(a timeline.Attempt) bool {
		return a.Begun() && timeline.AddressKey(cmp.Or(a.From, m.From.Addr)) == r.number
	})
}

// question returns the message whose code it quotes or, failing that, the
// latest that awaits an answer, preferring one that this text would answer.
func (r *reply) question() (*db.Record, link.Grade) {
	var latest, answered *db.Record
	seen := 0
	for m := range r.from.WithHandle(timeline.AskHandle(r.handset)) {
		seen++
		if seen > maxQuestions {
			break
		}
		if !r.reached(m) {
			continue
		}
		awaits := r.awaitsAnswer(m)
		if r.quotesCode(m) && (awaits || r.now < max(m.RespondBy, m.SendAt, m.AcceptedAt).Add(codeLife)) {
			return m, link.QuotesCode
		}
		if awaits && answered == nil {
			latest = cmp.Or(latest, m)
			if r.answers(m) {
				answered = m
			}
		}
	}
	if answered != nil {
		return answered, link.Answers
	}
	return latest, link.Asked
}

func (r *reply) quotesCode(m *db.Record) bool {
	return m.Code != "" && slices.Contains(strings.Fields(r.phrase), m.Code)
}

// answers reports whether the text would count. Any text does for a message that has a code and no deadline.
func (r *reply) answers(m *db.Record) bool {
	verdict, _ := r.questions.Verdict(r.from, m, r.phrase)
	return m.Place == 0 || verdict != timeline.Silent
}

func (r *reply) awaitsAnswer(m *db.Record) bool {
	if w := db.WatchOf(r.from, m); w != nil {
		return w.State == timeline.Awaiting && w.Tally.Takes(m.Place, timeline.Declines)
	}
	return len(m.Replies) == 0 && r.now < max(m.SendAt, m.AcceptedAt).Add(codeLife)
}

// latest returns the last message to the handset whose account may have the reply.
func (r *reply) latest() *db.Record {
	byKeyword := r.addressee != nil && r.addressee.HasKeywords
	for m := range r.from.SentTo(r.handset, maxHistory) {
		if a := r.settings.Account(m.Account); r.reached(m) && (a == r.addressee || (a.Replies && !byKeyword)) {
			return m
		}
	}
	return nil
}
