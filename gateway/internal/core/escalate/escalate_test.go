package escalate_test

import (
	"fmt"
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/escalate"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/db/dbtest"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

// A bench is one question to two handsets, on an in-memory journal. It plays the gate too.
type bench struct {
	*dbtest.DB
	deadlines escalate.Deadlines
	messages  [2]timeline.ID
	sent      []string // the follow-ups' texts
}

const policy = `[[escalation]]
name = "page"
respond_by = "1m"
accept = ["yes", "no problem"]
decline = ["no"]
on_no_response = [{to = ["447700900200"], text = "{to} missed: {text}"}]
on_partial_response = [{to = ["447700900200"], text = "only some"}]`

func (b *bench) FollowUp(_ *db.Tx, _ *settings.Account, due []request.FollowUp, _ *timeline.Question) []timeline.ID {
	for _, f := range due {
		b.sent = append(b.sent, string(f.Message.Content.Data))
	}
	return nil
}

func newBench(t *testing.T) *bench {
	s := settingstest.New(t, settingstest.Tables{Rest: policy})
	b := &bench{DB: dbtest.New(t)}
	b.deadlines = escalate.Deadlines{Settings: settings.NewCurrent(s), Gate: b}
	for i := range b.messages {
		b.messages[i] = b.Add(b.Accepted(fmt.Sprint("44770090010", i), func(m *timeline.Envelope) { m.Place, m.Group = i+1, b.messages[0] }))
	}
	ask, _ := request.NewReader(s, s.Account("app"), b.Now).Policy("page", 0)
	ask.Question.Handsets = 2
	b.Do(func(tx *db.Tx) {
		tx.Record(tx.NewWatch(b.messages[0]), timeline.Event{Kind: timeline.KindAsked, Envelope: &timeline.Envelope{
			Account: "app", Group: b.messages[0], RespondBy: ask.RespondBy, Question: &ask.Question,
		}})
	})
	return b
}

func (b *bench) reply(i int, phrase string) {
	b.Do(func(tx *db.Tx) {
		var answers escalate.Answers
		m := tx.Message(b.messages[i])
		verdict, _ := answers.Verdict(tx, m, phrase)
		answers.Count(tx, m, verdict, 0)
	})
}

func (b *bench) watch() *timeline.Message { return b.Message(b.messages[0].Watch()) }

func TestDeadlineSendsTheFollowUpsOfItsOutcome(t *testing.T) {
	for _, c := range []struct {
		replies [2]string
		outcome timeline.Outcome
		sent    []string
	}{
		{[2]string{"YES", "NO PROBLEM"}, timeline.AllAnswered, nil},
		{[2]string{"YES", "NO THANKS"}, timeline.PartialResponse, []string{"only some"}},
		{[2]string{"YESTERDAY", "NO"}, timeline.NoResponse, []string{"447700900100 missed: Hello"}},
	} {
		b := newBench(t)
		for i, phrase := range c.replies {
			b.reply(i, phrase)
		}
		b.Do(func(tx *db.Tx) { b.deadlines.OnTimer(tx, tx.Message(b.messages[0].Watch())) })
		rig.Equal(t, fmt.Sprint("the outcome of ", c.replies), b.watch().Tally.Outcome, c.outcome)
		rig.Equal(t, "its follow-ups", b.sent, c.sent)
	}
}

func TestDeadlineComesAtOnceWhenNoAnswerCan(t *testing.T) {
	b := newBench(t)
	for i, state := range []timeline.State{timeline.Cancelled, timeline.Expired} {
		b.Record(b.messages[i], timeline.Event{Kind: timeline.KindClosed, State: state})
		b.Do(func(tx *db.Tx) { escalate.Answers{}.BecameFinal(tx, tx.Message(b.messages[i])) })
	}
	rig.Equal(t, "the watch's timer", b.watch().Dues()[timeline.Timer], timeline.At(b.Now))
	rig.Equal(t, "the outcome", b.watch().Tally.Result(), timeline.NoResponse)
}

func TestGroupIsConcludedOnceAndOnlyByItsAccount(t *testing.T) {
	b := newBench(t)
	for _, c := range []struct {
		account string
		want    error
	}{{"other", &escalate.ConcludedError{}}, {"app", nil}, {"", &escalate.ConcludedError{Outcome: timeline.Acknowledged}}} {
		b.Do(func(tx *db.Tx) {
			_, err := escalate.Conclude(tx, c.account, b.messages[0], timeline.Acknowledged)
			rig.Equal(t, "the error for "+c.account, err, c.want)
		})
	}
}
