// Package inbound takes handsets' messages (MO): it joins their parts, finds the
// account and the message that each one answers, and acts on stop and start words.
//
// Unless a method says otherwise, it is called in a transaction.
package inbound

import (
	"cmp"
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/join"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Questions are the messages that await answers.
type Questions interface {
	// Verdict judges a reply to m, and reports whether the question names the words that it begins with.
	Verdict(from db.Reader, m *db.Record, phrase string) (verdict timeline.Verdict, named bool)
	// Count notes where the handset of m now stands.
	Count(tx *db.Tx, m *db.Record, verdict timeline.Verdict, reply timeline.ID)
}

// Inbox takes the handsets' messages of one journal.
type Inbox struct {
	Settings  *settings.Current
	Questions Questions
	OptOuts   OptOuts
	// Share makes a change that holds for the whole gateway.
	Share func(*db.Tx, shared.Change)
}

// Take records a handset's message, or one part of it, and routes it once it is whole.
func (in *Inbox) Take(tx *db.Tx, c *settings.Carrier, m *timeline.Envelope) {
	in.TakeWithID(tx, c, m, "")
}

// TakeWithID is [Inbox.Take] for one that the carrier has given an id, by which [Earlier] finds it.
func (in *Inbox) TakeWithID(tx *db.Tx, c *settings.Carrier, m *timeline.Envelope, id string) {
	event := timeline.Event{Kind: timeline.KindSegment, Envelope: m, Carrier: c.Name}
	if tx.Format() >= idsFrom {
		event.CarrierID = id
	}
	var r *db.Record
	if m.Total > 0 {
		event.Due = tx.Now().Add(c.JoinTimeout)
		r = join.Find(tx, m, timeline.Inbound, c.Name)
		if r == nil && join.Repeated(tx, m, timeline.Inbound, c.Name) != nil {
			return
		}
	}
	if r == nil {
		r = tx.New()
		event.Kind = timeline.KindReceived
	}
	tx.Record(r, event)
	if r.JoinBy == 0 {
		in.route(tx, r)
	}
}

// OnTimer passes on a long message whose other parts have not come in time.
func (in *Inbox) OnTimer(tx *db.Tx, r *db.Record) {
	tx.Record(r, timeline.Event{Kind: timeline.KindIncomplete, Reason: "not all parts came"})
	in.route(tx, r)
}

// Claim says how likely a handset's message is to belong to this journal. It judges a part of a long message without its text, so
// that all parts go to one journal. It may be called outside a transaction.
func (in *Inbox) Claim(from db.Reader, carrier string, m *timeline.Envelope, now timeline.Time) link.Claim {
	var words string
	if m.Total == 0 {
		words, _ = content.Decode([]timeline.Content{m.Content})
	} else if r := cmp.Or(join.Find(from, m, timeline.Inbound, carrier), join.Repeated(from, m, timeline.Inbound, carrier)); r != nil {
		return link.Claim{Grade: link.Continues, Message: r.ID}
	}
	if original, grade := in.read(from, carrier, m, words, now).original(); original != nil {
		return link.Claim{Grade: grade, Message: original.ID}
	}
	return link.Claim{}
}

// Prefetch makes the reads of [Inbox.Claim] and [Inbox.Take] ahead of their transaction.
func (in *Inbox) Prefetch(p *db.Prefetch, carrier string, m *timeline.Envelope, now timeline.Time) {
	var words string
	if m.Total == 0 {
		words, _ = content.Decode([]timeline.Content{m.Content})
	} else {
		join.Repeated(p, m, timeline.Inbound, carrier)
	}
	said := in.read(p, carrier, m, words, now)
	in.optedOut(p, said.addressee, carrier, m.From)
	if original, _ := said.original(); original != nil {
		db.WatchOf(p, original)
		in.optedOut(p, said.settings.Account(original.Account), carrier, m.From)
	}
}

// route gives a handset's message to an account. It waits for the whole
// message, because the keyword is in the first part, which may come last.
//
// An answer to a question goes to whoever asked. Otherwise a keyword decides,
// then who last wrote to the handset from this number, and then whose number it is.
func (in *Inbox) route(tx *db.Tx, r *db.Record) {
	words := content.Opening(r.Message)
	said := in.read(tx, r.Carrier(), &r.Envelope, words, tx.Now())
	a := said.addressee
	original, _ := said.original()
	if original != nil {
		a = said.settings.Account(original.Account)
	}
	if a == nil {
		tx.Record(r, timeline.Event{Kind: timeline.KindRouted, Reason: "no account has this number or keyword"})
		return
	}
	event := timeline.Event{Kind: timeline.KindRouted, Name: a.Name, Envelope: &timeline.Envelope{DropText: a.DropText, Hook: a.InboundHook(r.Message, words, tx.Format())}}
	if r.MissingSegments() != nil { // what is missing may say the opposite, so it is neither an answer nor a stop word
		tx.Record(r, event)
		return
	}
	verdict, named := timeline.Silent, false
	if original != nil {
		event.Other = original.ID
		verdict, named = in.Questions.Verdict(tx, original, said.phrase)
	}
	tx.Record(r, event)

	// A question or its account may give a word such as CANCEL a meaning of its own, but not STOP.
	open := original != nil && said.isOpen(original)
	switch {
	case named && said.phrase != "STOP":
	case open && slices.Contains(a.DeclineWords, bareWord(said.phrase, original.Code)):
		verdict = timeline.Declines
	default:
		if said.addressee != a {
			in.applyStopWord(tx, said.addressee, r, said.phrase, false) // it was said to its number, whoever wrote last
		}
		if in.applyStopWord(tx, a, r, said.phrase, open) {
			verdict = timeline.Declines
		}
	}
	if original != nil {
		if !original.TimelineFull() {
			tx.Record(original, timeline.Event{Kind: timeline.KindReplied, Other: r.ID})
		}
		in.Questions.Count(tx, original, verdict, r.ID)
	}
}
