package inbound_test

import (
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

const (
	declines = "opt_out = true\ndecline_words = [\"cancel\", \"end\"]"
	hooked   = "opt_out = true\nwebhook = \"http://127.0.0.1:1/\"\nwebhook_secret = \"whsec_AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA\"\n"
)

func TestAccountChoosesWhetherCancelOptsOutOfAnOpenQuestion(t *testing.T) {
	for _, c := range []struct {
		account, reply string
		optsOut        bool
	}{
		{"opt_out = true", "Cancel", true},
		{declines, "Cancel", false}, {declines, "end, please", false}, {declines, "CANCEL 1234", false},
		{declines, "Quit", true}, {declines, "Stop", true},
	} {
		b := newBench(t, settingstest.Tables{Account: c.account})
		question := b.ask("app", "1234", timeline.Question{})
		b.receive(c.reply)
		rig.Equal(t, "the verdict on "+c.reply, b.verdict(question), timeline.Declines)
		rig.Equal(t, "whether it opts out: "+c.reply, len(b.changes) == 1, c.optsOut)
	}
}

func TestDeclineWordOptsOutOnceTheQuestionHasEnded(t *testing.T) {
	b := newBench(t, settingstest.Tables{Account: declines})
	question := b.ask("app", "", timeline.Question{})
	b.Record(question.Watch(), timeline.Event{Kind: timeline.KindConcluded, Outcome: timeline.Acknowledged})
	b.receive("Cancel")
	rig.Equal(t, "the opt-outs", len(b.changes), 1)
}

func TestWebhookThatAsksIsOwedEachChangeOnce(t *testing.T) {
	for keys, want := range map[string][]timeline.State{
		hooked:                                  nil,
		hooked + `webhook_events = ["opt_out"]`: {timeline.OptedOut, timeline.Closed},
	} {
		b := newBench(t, settingstest.Tables{Account: keys})
		var owed []timeline.State
		for _, word := range []string{"START", "STOP", "STOP", "START"} {
			for _, id := range b.receive(word).Announcements {
				owed = append(owed, b.Message(id).Notices[0].State)
			}
		}
		rig.Equal(t, "what is owed", owed, want)
	}
}
