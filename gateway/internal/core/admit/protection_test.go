package admit_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/admit"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func (b *bench) sendTo(to, text string) refusal.Code {
	b.T.Helper()
	return b.send(fmt.Sprintf(`{"to": %q, "text": %q}`, to, text))
}

// codes returns the refusal of each message of a request.
func (b *bench) codes(body string) (codes []string) {
	b.T.Helper()
	ticket, refused := b.sendOrder(b.order(body))
	rig.Equal(b.T, "the refusal of the whole request", refused, nil)
	for _, id := range ticket.IDs {
		codes = append(codes, b.Message(id).Refusal)
	}
	return codes
}

// restart gives the gate the counts of a new start.
func (b *bench) restart() {
	*b.gate.HandsetLimits = admit.HandsetLimits{}
	rig.Must(b.T, b.gate.HandsetLimits.Recall(b.T.Context(), b.DB.DB, b.account))
}

func (b *bench) submitSegment(reference uint16, seq byte, text string) admit.Message {
	return b.submit(func(m *timeline.Envelope) {
		m.Reference, m.Total, m.Seq, m.Content = reference, 2, seq, content.Encode(text)
	})
}

func TestDestinationListsGoByTheCountryAndNotTheCallingCode(t *testing.T) {
	const jamaica, kazakhstan, satellite = "+18765550100", "+77010000000", "+881612345678"
	for _, c := range []struct {
		keys            string
		allowed, denied []string
	}{
		{`countries = ["us", "RU"]`, []string{"+12025550100", "+79010000000"}, []string{jamaica, kazakhstan, satellite, "+14165550100", "07700900123", "81234"}},
		{`deny_countries = ["JM", "KZ"]`, []string{"+12025550100", "+79010000000", satellite}, []string{jamaica, "18765550100", "187655501000", kazakhstan}},
		{"countries = [\"IE\"]\nprefixes = [\"+881 6\"]", []string{"00353850000000", satellite}, []string{"+881712345678"}},
		{
			"country = \"GB\"\ncountries = [\"GB\"]\ndeny_prefixes = [\"070\"]",
			[]string{"07700 900123", "81234"}, []string{"07012345678", "+447012345678", "+44 070 1234 5678", "0033612345678"},
		},
	} {
		b := newBench(t, settingstest.Tables{Account: c.keys})
		for _, to := range c.allowed {
			rig.Equal(t, to+" with "+c.keys, b.sendTo(to, "Hello"), "")
		}
		for _, to := range c.denied {
			rig.Equal(t, to+" with "+c.keys, b.sendTo(to, "Hello"), refusal.DestinationBlocked)
		}
	}
}

func TestHandsetLimitSlidesAndSeesEveryFormAsOne(t *testing.T) {
	b := newBench(t, settingstest.Tables{Account: "country = \"GB\"\nrecipient_limit = 3\nrecipient_period = \"10m\""})
	_, refused := b.gate.DryRun(b.order(simple))
	rig.Equal(t, "the refusal of a dry run, which does not count", refused, nil)
	rig.Equal(t, "the first", b.sendTo("07700 900123", "a"), "")
	b.Pass(time.Minute)
	rig.Equal(t, "one request", b.codes(`{"to": ["+447700900123", "00447700900123", "447700900123", "447700900124"], "text": "b"}`), []string{"", "", "recipient_limit", ""})
	b.Evict()
	b.restart()
	rig.Equal(t, "after a restart", b.sendTo(handset, "c"), refusal.RecipientLimit)
	b.Pass(9 * time.Minute)
	rig.Equal(t, "once the first is old", b.sendTo(handset, "d"), "")
	rig.Equal(t, "the next", b.sendTo(handset, "e"), refusal.RecipientLimit)
	b.Do(func(*db.Tx) { b.gate.HandsetLimits.Forget(handset) })
	rig.Equal(t, "after an erasure", b.sendTo(handset, "f"), "")
}

func TestRequestThatIsRefusedWholeUsesUpNoLimit(t *testing.T) {
	b := newBench(t, settingstest.Tables{Account: "recipient_limit = 1\nrepeat_period = \"1m\"\ndaily_cap = 1"})
	rig.Equal(t, "two", b.send(`{"to": ["`+handset+`", "447700900124"], "text": "Hello"}`), refusal.CapReached)
	rig.Equal(t, "one of them", b.send(simple), "")
}

func TestOnlyTheSameTextSenderAndHandsetAreARepeat(t *testing.T) {
	b := newBench(t, settingstest.Tables{Account: `repeat_period = "1m"`})
	rig.Equal(t, "one request", b.codes(`{"to": ["`+handset+`", "447700900124", "+`+handset+`"], "text": "Hello"}`), []string{"", "", "repeated"})
	b.restart()
	rig.Equal(t, "in UCS-2", codeOf(b.submit(func(m *timeline.Envelope) {
		m.Content = content.Encode("Hello☃")
		m.Content.Data = m.Content.Data[:2*len("Hello")]
	}).Refusal), refusal.Repeated)
	rig.Equal(t, "another text", b.sendTo(handset, "Hello!"), "")
	rig.Equal(t, "another sender", b.send(`{"from": "Bank", "to": "`+handset+`", "text": "Hello"}`), "")
	b.Pass(time.Minute)
	rig.Equal(t, "a minute later", b.send(simple), "")
}

func TestSplitMessageCountsOnceAndIsARepeatOnlyAsAWhole(t *testing.T) {
	b := newBench(t, settingstest.Tables{Account: "recipient_limit = 3\nrepeat_period = \"1m\""})
	first := b.submitSegment(1, 1, "same").ID
	rig.Equal(t, "a second part with the same text", b.submitSegment(1, 2, "same").Refusal, nil)
	rig.Equal(t, "the first timeline", b.Timeline(first), "accepted segment")
	b.restart()

	second := b.submitSegment(2, 1, "same").ID
	rig.Equal(t, "another ending", b.submitSegment(2, 2, "other").Refusal, nil)
	rig.Equal(t, "whether it may now leave", b.Message(second).Dues()[timeline.Send] != 0, true)

	third := b.submitSegment(3, 2, "same").ID
	rig.Equal(t, "when it may leave", b.Message(third).Dues()[timeline.Send], 0)
	rig.Equal(t, "the whole again", codeOf(b.submitSegment(3, 1, "same").Refusal), refusal.Repeated)
	rig.Equal(t, "what became of it", b.Message(third).Refusal, "repeated")
	rig.Equal(t, "a fourth", codeOf(b.submitSegment(4, 1, "more").Refusal), refusal.RecipientLimit)
}

func TestJournalCountsWhatAnotherReports(t *testing.T) {
	tables := settingstest.Tables{Account: "recipient_limit = 2\nrepeat_period = \"1m\""}
	here, there := newBench(t, tables), newBench(t, tables)
	rig.Equal(t, "the first", here.send(simple), "")
	there.Do(func(tx *db.Tx) {
		for _, r := range here.gate.HandsetLimits.Report() {
			there.gate.HandsetLimits.Hear(tx, 2, there.account, r)
		}
	})
	rig.Equal(t, "the same", there.send(simple), refusal.Repeated)
	rig.Equal(t, "the second", there.sendTo(handset, "b"), "")
	rig.Equal(t, "the third", there.sendTo(handset, "c"), refusal.RecipientLimit)
}
