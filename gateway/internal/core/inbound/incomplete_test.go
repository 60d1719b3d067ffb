package inbound_test

import (
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

// receiveOnly has the handset send one of two parts, and gives up on the other.
func (b *bench) receiveOnly(seq byte, words string) *timeline.Message {
	b.T.Helper()
	m := b.receive(words, func(m *timeline.Envelope) { m.Reference, m.Total, m.Seq = 9, 2, seq })
	b.Do(func(tx *db.Tx) { b.inbox.OnTimer(tx, tx.Message(m.ID)) })
	return b.Message(m.ID)
}

func TestIncompleteMessageIsNoStopWord(t *testing.T) {
	b := newBench(t, settingstest.Tables{Account: "opt_out = true"})
	for _, words := range []string{"STOP", "STOP ", "START "} {
		rig.Equal(t, "who gets the first part", b.receiveOnly(1, words).Account, "app")
		rig.Equal(t, "who gets the second part", b.receiveOnly(2, words).Account, "app")
	}
	rig.Equal(t, "changes to opt-outs", len(b.changes), 0)
}

func TestIncompleteMessageGoesToWhoAskedButIsNoAnswer(t *testing.T) {
	b := newBench(t, settingstest.Tables{Rest: settingstest.Account("asked", "")})
	for _, q := range []timeline.Question{{Accept: []string{"YES"}}, {}} {
		question := b.ask("asked", "4711", q)
		for seq := range byte(2) {
			m := b.receiveOnly(seq+1, "yes 4711 ")
			rig.Equal(t, "its account", m.Account, "asked")
			rig.Equal(t, "what it answers", m.ReplyTo, 0)
		}
		rig.Equal(t, "the verdict", b.verdict(question), timeline.Silent)
		rig.Equal(t, "the replies", len(b.Message(question).Replies), 0)
	}
}

func TestIncompleteMessageHasAKeywordOnlyIfItsFirstWordCameWhole(t *testing.T) {
	b := newBench(t, settingstest.Tables{Rest: settingstest.Account("quiz", "numbers = [\""+number+"\"]\nkeywords = [\"quiz\"]")})
	rig.Equal(t, "with its first word", b.receiveOnly(1, "quiz b").Account, "quiz")
	rig.Equal(t, "with a word that may go on", b.receiveOnly(1, "quiz").Account, "app")
	rig.Equal(t, "with a word from its middle", b.receiveOnly(2, "quiz b").Account, "app")
}
