package inbound

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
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

	handset   []string          // the forms of the number that sent it, beginning with the one that it came in
	best      string            // the one of those that says most
	own       []string          // the forms of the number that it went to
	phrase    string            // its words, as they are compared
	addressee *settings.Account // that its number or keyword leads to, or nil
}

func (in *Inbox) read(from db.Reader, carrier string, m *timeline.Envelope, words string, now timeline.Time) *reply {
	s := in.Settings.Load()
	party := number.Party{Carrier: carrier}
	best, _ := s.Handsets.Best(party, m.From)
	return &reply{
		from: from, settings: s, questions: in.Questions, now: now,
		handset: s.Handsets.Forms(party, m.From), best: best, own: s.Handsets.Forms(party, m.To),
		phrase: content.Phrase(words), addressee: s.AccountFor(m.To.Key(), words),
	}
}

// original returns the message that it answers, or nil, and how sure that is.
func (r *reply) original() (*db.Record, link.Grade) {
	if m, grade := r.surest(r.question); m != nil {
		return m, grade
	}
	return r.surest(r.latest)
}

// surest looks under each form of the handset's number. Of two messages that are as likely, it returns the later.
func (r *reply) surest(find func(form string) (*db.Record, link.Grade)) (found *db.Record, grade link.Grade) {
	for _, form := range r.handset {
		m, itsGrade := find(form)
		if m != nil && (itsGrade > grade || (itsGrade == grade && m.ID > found.ID)) {
			found = m
			grade = itsGrade
		}
	}
	return found, grade
}

// reached reports whether the handset may have got m from the number that it wrote to.
func (r *reply) reached(m *db.Record) bool {
	neverLeft := m.State.Final() && m.NeverTaken() && m.Avoid == ""
	account := r.settings.Account(m.Account)
	if neverLeft || account == nil {
		return false
	}
	// A national form may mean another handset to that account.
	if to := m.To.Key(); to != r.handset[0] && to != r.best && !slices.Contains(account.Forms(m.To), r.best) {
		return false
	}
	return slices.ContainsFunc(m.Attempts, func(a timeline.Attempt) bool {
		return a.Begun() && slices.Contains(r.own, timeline.AddressKey(cmp.Or(a.From, m.From.Addr)))
	})
}

// question returns the message whose code it quotes or, failing that, the
// latest that awaits an answer, preferring one that this text would answer.
func (r *reply) question(form string) (*db.Record, link.Grade) {
	var latest, answered *db.Record
	seen := 0
	for m := range r.from.WithHandle(timeline.AskHandle(form)) {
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
func (r *reply) latest(form string) (*db.Record, link.Grade) {
	byKeyword := r.addressee != nil && r.addressee.HasKeywords
	for m := range r.from.SentTo(form, maxHistory) {
		if a := r.settings.Account(m.Account); r.reached(m) && (a == r.addressee || (a.Replies && !byKeyword)) {
			return m, link.LastWrote
		}
	}
	return nil, link.NoClaim
}
