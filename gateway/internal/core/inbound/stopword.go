package inbound

import (
	"slices"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// announcesFrom is the first format in which an opt-out is on its message's timeline, and a webhook can be told of it.
const announcesFrom = 2

// OptOuts are the handsets that want no more from an account.
type OptOuts interface {
	Blocks(db.Reader, *settings.Account, timeline.Address) bool
}

// isOpen reports whether m is a question that still waits for answers, even if this handset has given one.
func (r *reply) isOpen(m *db.Record) bool {
	if w := db.WatchOf(r.from, m); w != nil {
		return w.State == timeline.Awaiting
	}
	return m.Asks() && r.awaitsAnswer(m)
}

// bareWord returns a phrase without its "please", and without a reply code if there is one.
func bareWord(phrase, code string) string {
	phrase = strings.Join(slices.DeleteFunc(strings.Fields(phrase), func(word string) bool { return word == code }), " ")
	return strings.TrimSuffix(strings.TrimPrefix(phrase, "PLEASE "), " PLEASE")
}

// applyStopWord acts on a message that is just a stop or start word, and reports whether it
// said to stop. "Stop the pump" is no opt-out. The account may be nil.
func (in *Inbox) applyStopWord(tx *db.Tx, a *settings.Account, r *db.Record, phrase string, answersQuestion bool) bool {
	if a == nil || !a.OptOut {
		return false
	}
	word := bareWord(phrase, "")
	stop := slices.Contains(a.StopWords, word)
	if !stop && !slices.Contains(a.StartWords, word) {
		return false
	}
	change := shared.Change{Subject: shared.Account(a.Name), Out: stop, Message: r.ID, Reason: "the handset sent " + word}
	if answersQuestion {
		change.Reason += " in answer to an open question"
	}
	if tx.Format() >= announcesFrom && in.optedOut(tx, a, r.Carrier(), r.From) != stop {
		announce(tx, a, r, change)
	}
	for _, form := range a.OptOutForms(r.Carrier(), r.From, stop) {
		change.Handset = form
		in.Share(tx, change)
	}
	return stop
}

// optedOut reports whether a handset, whose number is as that carrier gave it, has opted out of an account. The account may be nil.
func (in *Inbox) optedOut(from db.Reader, a *settings.Account, carrier string, handset timeline.Address) bool {
	if a == nil || !a.OptOut {
		return false
	}
	handset.Addr = a.OptOutForms(carrier, handset, true)[0]
	return in.OptOuts.Blocks(from, a, handset)
}

// announce puts a change on the timeline of the message that made it, and owes it to the account's webhook.
// Every journal applies the change, but only this one has the message, so it is told once.
func announce(tx *db.Tx, a *settings.Account, r *db.Record, change shared.Change) {
	event := timeline.Event{Kind: timeline.KindStopWord, State: timeline.Closed, Reason: change.Reason}
	if change.Out {
		event.State = timeline.OptedOut
	}
	about := &timeline.Envelope{Account: a.Name, From: r.From, To: r.To, ReplyTo: r.ReplyTo, Hook: a.OptOutHook()}
	if a.Name != r.Account {
		about.ReplyTo = 0 // it is another account's message
		event.Reason += "; this is for the account that has the number"
	}
	if about.Hook != nil {
		announcement := tx.New()
		tx.Record(announcement, timeline.Event{Kind: timeline.KindAnnounced, Envelope: about, State: event.State, Reason: change.Reason, Other: r.ID})
		event.Others = []timeline.ID{announcement.ID}
	}
	tx.Record(r, event)
}
