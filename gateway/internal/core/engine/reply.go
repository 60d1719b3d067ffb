package engine

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

const (
	// A reply is matched against this many of the latest questions to its handset, and this many of the latest messages.
	maxQuestions = 256
	maxHistory   = 1000
	// codeLife is how long a message with a reply code and no deadline counts as awaiting its answer.
	codeLife = 24 * time.Hour
)

// routeInbound gives a handset's message to an account. It waits for the whole
// message, because the keyword is in the first part, which may come last.
//
// An answer to a question goes to whoever asked. Otherwise a keyword decides,
// then who last wrote to the handset from this number, and then whose number it is.
func (e *Engine) routeInbound(r *db.Record, now timeline.Time) {
	words, _ := pdu.Decode(r.Contents())
	phrase, claimant := config.Phrase(words), e.accounts[route.Inbound(e.config.Accounts, r.To.Key(), words)]
	a := claimant
	original, _ := e.original(&r.Envelope, phrase, claimant, now)
	if original != nil {
		a = e.accounts[original.Account]
	}
	if a == nil {
		e.record(r, now, &timeline.Event{Kind: timeline.KindRouted, Reason: "no account has this number or keyword"})
		return
	}
	event := timeline.Event{Kind: timeline.KindRouted, Name: a.Name, Envelope: &timeline.Envelope{DropText: a.DropText}}
	if i := a.ServiceFor(config.Inbound{From: r.From.Key(), To: r.To.Key(), Carrier: r.Carrier(), Text: words}); i >= 0 {
		event.Envelope.Hook = &timeline.Hook{Style: timeline.ServiceHook, Lane: "service-" + strconv.Itoa(i)}
	} else {
		event.Envelope.Hook = request.AccountHook(a.Account, config.InboundEvents)
	}
	verdict, named := timeline.Silent, false
	if original != nil {
		event.Other = original.ID
		verdict, named = e.verdict(original, phrase)
	}
	e.record(r, now, &event)
	// A question may give a word such as CANCEL a meaning of its own, but not STOP.
	if !named || phrase == "STOP" {
		e.obey(claimant, r, phrase, now) // it was said to its number, whoever wrote last
		if e.obey(a, r, phrase, now) {
			verdict = timeline.Declines
		}
	}
	if original != nil {
		if original.Size() < maxLog {
			e.record(original, now, &timeline.Event{Kind: timeline.KindReplied, Other: r.ID})
		}
		e.tally(original, verdict, r.ID, now)
	}
}

// original returns the message that an inbound one answers, or nil, and how sure that is.
func (e *Engine) original(inbound *timeline.Envelope, phrase string, claimant *account, now timeline.Time) (*db.Record, Grade) {
	if m, grade := e.question(inbound, phrase, now); m != nil {
		return m, grade
	} else if m := e.latest(inbound, claimant); m != nil {
		return m, lastWrote
	}
	return nil, NoClaim
}

// reached reports whether a handset may have got m from the number that an inbound message went to.
func (e *Engine) reached(m *db.Record, inbound *timeline.Envelope) bool {
	return e.accounts[m.Account] != nil && (!m.State.Final() || !m.NeverTaken() || m.Avoid != "") &&
		slices.ContainsFunc(m.Attempts, func(a timeline.Attempt) bool {
			return a.Begun() && timeline.AddressKey(cmp.Or(a.From, m.From.Addr)) == inbound.To.Key()
		})
}

// question returns the message whose code the inbound one quotes or, failing
// that, the latest that awaits an answer, preferring one that this text would answer.
func (e *Engine) question(inbound *timeline.Envelope, phrase string, now timeline.Time) (*db.Record, Grade) {
	var latest, answered *db.Record
	n := 0
	for m := range e.book.WithHandle(timeline.AskHandle(inbound.From.Key())) {
		if n++; n > maxQuestions {
			break
		}
		if !e.reached(m, inbound) {
			continue
		}
		awaits := e.awaits(m, now)
		if m.Code != "" && slices.Contains(strings.Fields(phrase), m.Code) && (awaits || now < max(m.RespondBy, m.SendAt, m.AcceptedAt).Add(codeLife)) {
			return m, quotesCode
		}
		if awaits && answered == nil {
			if latest = cmp.Or(latest, m); m.Place == 0 {
				answered = m
			} else if verdict, _ := e.verdict(m, phrase); verdict != timeline.Silent {
				answered = m
			}
		}
	}
	if answered != nil {
		return answered, answers
	}
	return latest, asked
}

func (e *Engine) awaits(m *db.Record, now timeline.Time) bool {
	if w := e.book.WatchOf(m); w != nil {
		return w.State == timeline.Awaiting && w.Tally.Takes(m.Place, timeline.Declines)
	}
	return len(m.Replies) == 0 && now < max(m.SendAt, m.AcceptedAt).Add(codeLife)
}

// latest returns the last message that an inbound one may answer. claimant is the account that its number or keyword leads to, or nil.
func (e *Engine) latest(inbound *timeline.Envelope, claimant *account) *db.Record {
	for m := range e.book.SentTo(inbound.From.Key(), maxHistory) {
		if a := e.accounts[m.Account]; e.reached(m, inbound) && (a == claimant || (a.Replies && (claimant == nil || len(claimant.Keywords) == 0))) {
			return m
		}
	}
	return nil
}

// verdict judges a reply to m by the words that it begins with, and reports whether those were named.
func (e *Engine) verdict(m *db.Record, phrase string) (verdict timeline.Verdict, named bool) {
	w := e.book.WatchOf(m)
	if w == nil {
		return timeline.Silent, false
	}
	phrase = strings.Join(slices.DeleteFunc(strings.Fields(phrase), func(word string) bool { return word == m.Code }), " ")
	longest := func(phrases []string) (n int) {
		for _, p := range phrases {
			if strings.HasPrefix(phrase+" ", p+" ") {
				n = max(n, len(p))
			}
		}
		return n
	}
	switch accept, decline := longest(w.Question.Accept), longest(w.Question.Decline); {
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

// freeCode returns four digits that none of the latest questions to a handset has.
func (e *Engine) freeCode(handset string) string {
	var taken []string
	for m := range e.book.WithHandle(timeline.AskHandle(handset)) {
		if taken = append(taken, m.Code); len(taken) == maxQuestions {
			break
		}
	}
	for {
		if code := strconv.Itoa(1000 + rand.N(9000)); !slices.Contains(taken, code) {
			return code
		}
	}
}
