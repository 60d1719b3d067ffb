// Package escalate counts the answers to a request that asks for them, and sends its follow-ups if the deadline passes.
//
// Such a request has a record of its own, its watch. The watch ends in the same frame
// that has its follow-ups, so they are sent once. Everything here runs in a transaction.
package escalate

import (
	"cmp"
	"fmt"
	"log/slog"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Gate sends follow-ups.
type Gate interface {
	FollowUp(tx *db.Tx, a *settings.Account, due []request.FollowUp, asked *timeline.Question) (groups []timeline.ID)
}

// Deadlines ends watches.
type Deadlines struct {
	Settings *settings.Current
	Gate     Gate
	Log      *slog.Logger
}

// OnTimer ends a watch whose time has come.
func (d *Deadlines) OnTimer(tx *db.Tx, w *db.Record) {
	event := timeline.Event{Kind: timeline.KindConcluded, Outcome: w.Tally.Result()}
	if event.Outcome != timeline.AllAnswered && event.Outcome != timeline.CalledOff {
		event.Others = d.escalate(tx, w)
	}
	tx.Record(w, event)
}

// escalate sends the follow-ups for the watch's outcome, and returns their groups.
func (d *Deadlines) escalate(tx *db.Tx, w *db.Record) []timeline.ID {
	s := d.Settings.Load()
	a := s.Account(w.Account)
	if a == nil {
		return nil
	}
	due, err := request.NewReader(s, a, tx.Clock()).Due(w.Question.FollowUps, w.Tally, func() *timeline.Message { return original(tx, w) })
	if err != nil {
		d.Log.Error("a group cannot escalate", "group", w.Group, "error", err)
	}
	for _, f := range due {
		f.Message.EscalatedFrom = w.Group
	}
	return d.Gate.FollowUp(tx, a, due, w.Question)
}

// original returns what a policy's follow-ups quote. The watch has the text too, for when the message has lost it.
func original(tx *db.Tx, w *db.Record) *timeline.Message {
	first := tx.Message(w.Group)
	if first != nil && !first.Redacted {
		return first.Message
	}
	kept := *w.Message
	if first != nil {
		kept.To = first.To
	}
	return &kept
}

// ConcludedError reports a group that waits for no answer, nor does any that followed it.
type ConcludedError struct{ Outcome timeline.Outcome }

func (e *ConcludedError) Error() string {
	if e.Outcome == timeline.Pending {
		return "illegal state: the group has no deadline, and nothing of it is left with the gateway"
	}
	return fmt.Sprintf("illegal state: the group has ended as %v, and none of its follow-ups awaits an answer", e.Outcome)
}

// Conclude ends a group's watch early or, if it has escalated already, those of its follow-ups. It
// returns the groups of the whole chain, also with a [*ConcludedError]. An empty account stands for an operator.
func Conclude(tx *db.Tx, account string, group timeline.ID, outcome timeline.Outcome) (chain []timeline.ID, err error) {
	reason := "at the account's request"
	if account == "" {
		reason = "at an operator's request"
	}
	chain = []timeline.ID{group}
	concluded, earlier := false, timeline.Pending
	for i := 0; i < len(chain); i++ {
		switch w := tx.Message(chain[i].Watch()); {
		case w == nil || (account != "" && w.Account != account):
		case w.State == timeline.Awaiting:
			tx.Record(w, timeline.Event{Kind: timeline.KindConcluded, Outcome: outcome, Reason: reason})
			concluded = true
		default:
			chain = append(chain, w.Tally.FollowUps...)
			earlier = cmp.Or(earlier, w.Tally.Outcome)
		}
	}
	if !concluded {
		return chain, &ConcludedError{Outcome: earlier}
	}
	return chain, nil
}
