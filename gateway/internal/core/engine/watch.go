package engine

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// A roll collects the messages of a request that asks for an answer. Without an ask it does nothing.
type roll struct {
	ask     *request.Ask
	places  map[string]int // by handset, so that one that is asked twice counts once
	members []*db.Record
	content timeline.Content
}

// add gives a message that is about to be recorded its place.
func (l *roll) add(r *db.Record, m *timeline.Envelope) {
	if l.ask == nil {
		return
	}
	if l.places == nil {
		l.places, l.content = make(map[string]int), m.Content
	}
	handset := m.To.Key()
	l.places[handset] = cmp.Or(l.places[handset], len(l.places)+1)
	m.Place, m.RespondBy, l.members = l.places[handset], l.ask.RespondBy, append(l.members, r)
}

// watch starts the deadline of a roll's messages, in the frame that has them.
func (e *Engine) watch(l *roll, now timeline.Time) {
	if len(l.members) == 0 {
		return
	}
	first, question := l.members[0], l.ask.Question
	question.Handsets = len(l.places)
	e.record(e.book.NewWatch(first.ID), now, &timeline.Event{Kind: timeline.KindAsked, Envelope: &timeline.Envelope{
		Account: first.Account, Group: first.ID, EscalatedFrom: first.EscalatedFrom, ClientReference: first.ClientReference,
		RespondBy: l.ask.RespondBy, Question: &question, Hook: l.ask.Hook, DropText: first.DropText,
		From: first.From, Content: l.content, // for a policy's follow-ups, if the message has lost its text by then
	}})
	for _, r := range l.members {
		e.tallyFailure(r, now)
	}
}

// tallyFailure tells a message's watch that no answer can come. A message that ends as unknown may yet be answered.
func (e *Engine) tallyFailure(r *db.Record, now timeline.Time) {
	switch {
	case r.State == timeline.Cancelled:
		e.tally(r, timeline.Withdrawn, 0, now)
	case r.State.Failed():
		e.tally(r, timeline.Unreachable, 0, now)
	}
}

func (e *Engine) tally(r *db.Record, verdict timeline.Verdict, reply timeline.ID, now timeline.Time) {
	if w := e.book.WatchOf(r); w != nil && w.Tally.Takes(r.Place, verdict) {
		e.record(w, now, &timeline.Event{Kind: timeline.KindAnswered, Part: r.Place - 1, Verdict: verdict, Name: r.To.Key(), Other: reply})
	}
}

// conclude ends a watch whose time has come. Its follow-ups are in the same frame, so they are sent once.
func (e *Engine) conclude(w *db.Record, clock time.Time) {
	now, event := timeline.At(clock), timeline.Event{Kind: timeline.KindConcluded, Outcome: w.Tally.Result()}
	if a := e.accounts[w.Account]; a != nil && (event.Outcome == timeline.NoResponse || event.Outcome == timeline.PartialResponse) {
		original := *w.Message
		if first := e.book.Get(w.Group); first != nil && first.Redacted {
			original.To = first.To
		} else if first != nil {
			original = *first.Message
		}
		due, err := e.reader(a, clock).Due(w.Question.FollowUps, event.Outcome, &original)
		if err != nil {
			e.log.Error("a group cannot escalate", "group", w.Group, "error", err)
		}
		for _, f := range due {
			f.Message.EscalatedFrom = w.Group
			if group := e.follow(a, f.Order, f.Refusal, now); group != 0 {
				event.Others = append(event.Others, group)
			}
		}
	}
	e.record(w, now, &event)
}

// ConcludedError reports a group that waits for no answer, nor does any that followed it.
type ConcludedError struct{ Outcome timeline.Outcome }

func (e *ConcludedError) Error() string {
	if e.Outcome == timeline.Pending {
		return "illegal state: the group has no deadline, and nothing of it is left with the gateway"
	}
	return fmt.Sprintf("illegal state: the group has ended as %v, and none of its follow-ups awaits an answer", e.Outcome)
}

// Conclude ends a group's watch early or, if it has escalated already, those of its
// follow-ups. It returns the groups of the whole chain. An empty account stands for an operator.
func (e *Engine) Conclude(ctx context.Context, account string, group timeline.ID, outcome timeline.Outcome) ([]timeline.ID, error) {
	chain := []timeline.ID{group}
	err := e.commit(ctx, func(now timeline.Time) error {
		over := new(ConcludedError)
		for i := 0; i < len(chain); i++ {
			switch w := e.book.Get(chain[i].Watch()); {
			case w == nil || (account != "" && w.Account != account):
			case w.State == timeline.Awaiting:
				e.record(w, now, &timeline.Event{Kind: timeline.KindConcluded, Outcome: outcome})
				over = nil
			default:
				if chain = append(chain, w.Tally.FollowUps...); i == 0 {
					over.Outcome = w.Tally.Outcome
				}
			}
		}
		if over != nil {
			return over
		}
		return nil
	})
	return chain, err
}
