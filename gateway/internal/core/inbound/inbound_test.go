package inbound_test

import (
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/escalate"
	"github.com/smsgw/smsgw/gateway/internal/core/inbound"
	"github.com/smsgw/smsgw/gateway/internal/core/optout"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/db/dbtest"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

const (
	handset = "447700900123"
	number  = "15555550100" // that of the account "app"
)

// A bench is an inbox on an in-memory journal.
type bench struct {
	*dbtest.DB
	inbox   *inbound.Inbox
	last    timeline.ID // that a handset sent
	changes []shared.Change
}

func newBench(t *testing.T, tables settingstest.Tables) *bench {
	b := &bench{DB: dbtest.New(t)}
	optOuts := optout.New()
	b.inbox = &inbound.Inbox{
		Settings: settings.NewCurrent(settingstest.New(t, tables)), Questions: escalate.Answers{}, OptOuts: optOuts,
		Share: func(tx *db.Tx, c shared.Change) {
			b.changes = append(b.changes, c)
			optOuts.Apply(tx, c)
		},
	}
	b.Listen(func(_ *db.Tx, r *db.Record, e *timeline.Event, _ db.Change) {
		if e.Kind == timeline.KindReceived {
			b.last = r.ID
		}
	})
	return b
}

// receive has the handset send a text, and returns the latest inbound message.
func (b *bench) receive(words string, edits ...func(*timeline.Envelope)) *timeline.Message {
	b.T.Helper()
	m := &timeline.Envelope{From: timeline.Address{Addr: handset}, To: timeline.Address{Addr: number}, Content: timeline.Content{Data: []byte(words)}}
	for _, edit := range edits {
		edit(m)
	}
	b.WithoutLockedReads(func() {
		p := b.Prefetch()
		b.inbox.Prefetch(p, "a", m, timeline.At(b.Now))
		p.Do(func(tx *db.Tx) { b.inbox.Take(tx, b.inbox.Settings.Load().Carrier("a"), m) })
	})
	return b.Message(b.last)
}

// ask sends the handset a question of an account.
func (b *bench) ask(account, code string, q timeline.Question) timeline.ID {
	deadline := timeline.At(b.Now.Add(time.Hour))
	id := b.Sent(handset, "1", func(m *timeline.Envelope) { m.Account, m.Code, m.Place, m.RespondBy = account, code, 1, deadline })
	q.Handsets = 1
	b.Do(func(tx *db.Tx) {
		tx.Record(tx.NewWatch(id), timeline.Event{Kind: timeline.KindAsked, Envelope: &timeline.Envelope{Account: account, RespondBy: deadline, Question: &q}})
	})
	return id
}

func (b *bench) verdict(question timeline.ID) timeline.Verdict {
	return b.Message(question.Watch()).Tally.Answers[0].Verdict
}

func TestMessageGoesToWhoAskedThenByKeywordThenToWhoWroteLastThenByNumber(t *testing.T) {
	b := newBench(t, settingstest.Tables{Rest: settingstest.Account("wrote", "") + settingstest.Account("asked", "") +
		settingstest.Account("quiz", "numbers = [\""+number+"\"]\nkeywords = [\"quiz\"]")})
	rig.Equal(t, "by number", b.receive("hello").Account, "app")
	rig.Equal(t, "to nobody's number", b.receive("hello", func(m *timeline.Envelope) { m.To.Addr = "80000" }).State, timeline.Undeliverable)

	wrote := b.Sent(handset, "1", func(m *timeline.Envelope) { m.Account = "wrote" })
	b.Add(b.Accepted(handset)) // it has not left, so it cannot be what is answered
	b.Evict()
	reply := b.receive("hello")
	rig.Equal(t, "who wrote last", reply.Account, "wrote")
	rig.Equal(t, "what it answers", reply.ReplyTo, wrote)
	rig.Equal(t, "by keyword", b.receive("Quiz b").Account, "quiz")

	b.ask("asked", "", timeline.Question{})
	b.Evict()
	rig.Equal(t, "who asked", b.receive("Quiz b").Account, "asked")
}

func TestAnswerFindsItsQuestionByCodeAndThenByItsWords(t *testing.T) {
	b := newBench(t, settingstest.Tables{})
	coded := b.ask("app", "4711", timeline.Question{Accept: []string{"YES"}})
	worded := b.ask("app", "", timeline.Question{Accept: []string{"ON MY WAY"}})
	latest := b.ask("app", "", timeline.Question{Accept: []string{"YES"}})
	b.Evict()
	rig.Equal(t, "what other words answer", b.receive("what?").ReplyTo, latest)
	rig.Equal(t, "what a code answers", b.receive("4711 yes").ReplyTo, coded)
	rig.Equal(t, "what its own words answer", b.receive("On my way!").ReplyTo, worded)
	rig.Equal(t, "the verdicts", []timeline.Verdict{b.verdict(coded), b.verdict(worded), b.verdict(latest)},
		[]timeline.Verdict{timeline.Accepts, timeline.Accepts, timeline.Silent})
}

func TestPartsJoinInAnyOrderAndARepeatIsIgnored(t *testing.T) {
	b := newBench(t, settingstest.Tables{})
	part := func(seq byte) func(*timeline.Envelope) {
		return func(m *timeline.Envelope) { m.Reference, m.Total, m.Seq = 9, 2, seq }
	}
	b.receive("world", part(2))
	b.Evict()
	b.receive("world", part(2))
	m := b.receive("hello ", part(1))
	words, _ := content.Decode(m.Contents())
	rig.Equal(t, "the text", words, "hello world")
	rig.Equal(t, "the timeline", b.Timeline(m.ID), "received segment routed")
}

func TestOnlyAWholeStopWordOptsOut(t *testing.T) {
	b := newBench(t, settingstest.Tables{Account: "opt_out = true"})
	for words, want := range map[string][]bool{"Stop the pump": nil, "stop!": {true}, "Please unsubscribe": {true}, "START": {false}} {
		b.changes = nil
		b.receive(words)
		var got []bool
		for _, c := range b.changes {
			got = append(got, c.Out)
		}
		rig.Equal(t, "the opt-outs after "+words, got, want)
	}
}

func TestQuestionMayGiveCancelAMeaningButNotStop(t *testing.T) {
	b := newBench(t, settingstest.Tables{Account: "opt_out = true"})
	q := timeline.Question{Accept: []string{"CANCEL", "STOP"}}
	first := b.ask("app", "", q)
	b.receive("cancel")
	rig.Equal(t, "the verdict of CANCEL", b.verdict(first), timeline.Accepts)
	rig.Equal(t, "opt-outs", len(b.changes), 0)
	second := b.ask("app", "", q)
	b.receive("stop")
	rig.Equal(t, "the verdict of STOP", b.verdict(second), timeline.Declines)
	rig.Equal(t, "opt-outs", len(b.changes), 1)
}
