package admit

import (
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

const (
	// reservesFrom is the first format in which a watch reserves the parts of its follow-ups.
	reservesFrom = 2
	// maxCodesAvoided is how many of the latest questions to a handset a new reply code differs from.
	maxCodesAvoided = 256
)

// A question collects the messages of a request that asks for an answer. A nil one does nothing.
type question struct {
	ask      *request.Ask
	parts    int                // of its follow-ups
	price    price.Amount       // likewise
	places   map[string]int     // by handset, so that one that is asked twice counts once
	handsets []timeline.Address // by place, less one
	first    Message
}

// newQuestion returns nil for a nil ask. original is what the follow-ups may quote.
func newQuestion(reader request.Reader, a *settings.Account, ask *request.Ask, original *timeline.Envelope, messages []Message) *question {
	if ask == nil {
		return nil
	}
	q := &question{ask: ask, places: make(map[string]int)}
	if a.HasCap() {
		q.parts = reader.FollowUpParts(ask, original, len(messages), max(a.DailyCap, a.MonthlyCap))
	}
	if a.Prepaid {
		handsets := make([]timeline.Address, len(messages))
		for i, m := range messages {
			handsets[i] = m.To
		}
		q.price = reader.FollowUpPrice(ask, original, handsets, func(to timeline.Address, parts int) price.Amount {
			amount, _ := PriceOf(a, to, parts, reader.Now) // one without a price will be refused, and so costs nothing
			return amount
		})
	}
	return q
}

func (q *question) followUpPrice() price.Amount {
	if q == nil {
		return 0
	}
	return q.price
}

func (q *question) followUpParts() int {
	if q == nil {
		return 0
	}
	return q.parts
}

// add gives a message that is about to be recorded its place.
func (q *question) add(m *Message) {
	if q == nil {
		return
	}
	if len(q.places) == 0 {
		q.first = *m
	}
	handset := m.To.Key()
	if q.places[handset] == 0 {
		q.handsets = append(q.handsets, m.To)
		q.places[handset] = len(q.handsets)
	}
	m.Place = q.places[handset]
	m.RespondBy = q.ask.RespondBy
}

// record starts the deadline, in the frame that has the messages.
func (q *question) record(tx *db.Tx) {
	if q == nil || len(q.places) == 0 {
		return
	}
	first := q.first
	asked := q.ask.To(q.handsets)
	if tx.Format() < firstToAcceptFrom {
		asked.FirstToAccept = false // it is a policy's, and an alarm that waits for everyone is better than none
	}
	if tx.Format() >= reservesFrom {
		asked.Reserved, asked.ReservedCredit = q.parts, int64(q.price)
	}
	watch := &timeline.Envelope{
		Account: first.Account, Group: first.ID, EscalatedFrom: first.EscalatedFrom, ClientReference: first.ClientReference,
		RespondBy: q.ask.RespondBy, Question: &asked, Hook: q.ask.Hook, DropText: first.DropText, From: first.From,
	}
	if q.ask.Quotes() {
		watch.Content = first.Content // the message may have lost its text by the deadline
	}
	tx.Record(tx.NewWatch(first.ID), timeline.Event{Kind: timeline.KindAsked, Envelope: watch})
}

// freeCode returns four digits that none of the latest questions to a handset has.
func freeCode(from db.Reader, handset string) string {
	var taken []string
	for m := range from.WithHandle(timeline.AskHandle(handset)) {
		taken = append(taken, m.Code)
		if len(taken) == maxCodesAvoided {
			break
		}
	}
	for {
		if code := strconv.Itoa(1000 + rand.N(9000)); !slices.Contains(taken, code) {
			return code
		}
	}
}
