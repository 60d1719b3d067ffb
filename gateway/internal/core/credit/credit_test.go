package credit_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/admit"
	"github.com/smsgw/smsgw/gateway/internal/core/credit"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/gateway/internal/report/ledger"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

const prepaid = "prepaid = true\n"

func (n *node) expect(body string, want refusal.Code) []timeline.ID {
	n.t.Helper()
	ids, err := n.send("", body)
	rig.Equal(n.t, "the refusal of "+body, codeOf(err), want)
	return ids
}

func (n *node) submit(envelopes ...timeline.Envelope) (codes []refusal.Code) {
	n.t.Helper()
	messages := make([]admit.Message, len(envelopes))
	for i := range envelopes {
		messages[i].Envelope = &envelopes[i]
	}
	rig.Must(n.t, db.Wait(n.t.Context(), func(done func(error)) { n.engine().Intake.Submit("app", messages, done) }))
	for _, m := range messages {
		if m.Refusal == nil {
			m.Refusal = new(refusal.Refusal)
		}
		codes = append(codes, m.Refusal.Code)
	}
	return codes
}

func sms(to string) timeline.Envelope {
	return timeline.Envelope{From: timeline.Address{Addr: "15555550100"}, To: timeline.Address{Addr: to}, Units: 1}
}

func (c *cluster) count(counts func(*timeline.Message) bool) (n int) {
	c.with(func() {
		for _, m := range c.messages {
			if counts(m) {
				n++
			}
		}
	})
	return n
}

func TestFollowUpsAreReservedAtTheirDearestOutcomeAndSentWithNothingLeft(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 2, prepaid)
	page := fmt.Sprintf(`{"to": %q, "text": "x", "respond_by": "1m", "on_partial_response": [{"to": %[1]q, "text": "y"}],
		"on_no_response": [{"to": %q, "text": "y", "respond_by": "1m", "on_no_response": [{"to": %[1]q, "text": "z"}]}]}`, uk, france)
	rig.Must(t, c.nodes[0].add(2*toUK+toFrance-1, ""))
	c.nodes[1].expect(page, refusal.NoCredit)
	rig.Must(t, c.nodes[0].add(1, ""))
	c.nodes[1].expect(page, "")
	rig.Equal(t, "what is used", c.nodes[0].balance().Use, credit.Use{Spent: toUK, Reserved: toFrance + toUK})
	c.nodes[0].expect(purchases()[0].body, refusal.NoCredit)
	for _, want := range []credit.Use{{Spent: toUK + toFrance, Reserved: toUK}, {Spent: 2*toUK + toFrance}} {
		c.ahead.Add(int64(time.Minute))
		rig.Eventually(t, "a follow-up", func() bool { return c.nodes[0].balance().Use == want })
	}
}

func TestReservationIsGivenBackWhenItsGroupEnds(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 2, prepaid)
	rig.Must(t, c.nodes[0].add(toUK+toFrance, ""))
	ids := c.nodes[0].expect(purchases()[3].body, "")
	_, err := c.nodes[0].engine().Messages.Conclude(t.Context(), "app", ids[0], timeline.Acknowledged)
	rig.Must(t, err)
	c.nodes[1].expect(purchases()[1].body, "")
}

func TestEveryWayInIsPricedAndPaidFor(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 2, prepaid)
	n, e := c.nodes[1], c.nodes[1].engine()
	give := func(amount price.Amount) { rig.Must(t, c.nodes[0].add(amount, "")) }

	give(toUK + toFrance - 1)
	rig.Equal(t, "a submit to several", n.submit(sms(uk), sms(france)), []refusal.Code{refusal.NoCredit, refusal.NoCredit})
	give(1)
	rig.Equal(t, "with the credit", n.submit(sms(uk), sms("12025550123"), sms(france)), []refusal.Code{"", refusal.NoPrice, ""})

	segment := sms(uk)
	segment.Reference, segment.Total, segment.Seq = 7, 2, 1
	give(toUK)
	rig.Equal(t, "a segment", n.submit(segment), []refusal.Code{""})
	segment.Seq = 2
	rig.Equal(t, "the next", n.submit(segment), []refusal.Code{refusal.NoCredit})
	give(toUK)
	rig.Equal(t, "the next again", n.submit(segment), []refusal.Code{""})
	rig.Equal(t, "messages with the price of both", c.count(func(m *timeline.Message) bool { return m.Charge == int64(2*toUK) }), 1)

	reader, _ := e.Intake.Reader("app")
	dryRun := func() admit.Preview {
		o, _ := reader.Read(&request.Draft{To: []string{uk}, Text: strings.Repeat("x", 200)})
		previews, _ := e.Intake.DryRun(o)
		return previews[0]
	}
	rig.Equal(t, "a dry run without credit", dryRun().Refusal.Code, refusal.NoCredit)
	give(2 * toUK)
	rig.Equal(t, "a dry run's refusal", dryRun().Refusal, nil)
	rig.Equal(t, "its price", *dryRun().Price, 2*toUK)

	id := n.expect(purchases()[0].body, "")[0]
	for _, step := range []struct {
		parts int
		want  refusal.Code
		left  price.Amount
	}{{3, refusal.NoCredit, toUK}, {2, "", 0}, {2, "", 0}, {1, "", toUK}} {
		err := db.Wait(t.Context(), func(done func(error)) {
			e.Messages.Replace("app", id, func(m *timeline.Envelope) *refusal.Refusal { m.Units = step.parts; return nil }, done)
		})
		rig.Equal(t, fmt.Sprint("a replacement of ", step.parts, " parts"), codeOf(err), step.want)
		rig.Equal(t, "what is left", c.available(), step.left)
	}
}

func TestCreditThatIsOutOfReachIsNotReportedAsMissing(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 2, prepaid)
	rig.Must(t, c.nodes[0].add(2*toUK, ""))
	ids := c.nodes[1].expect(`{"to": ["`+uk+`", "`+uk+`"], "text": "x"}`, "")
	rig.Must(t, c.cancel(ids[0]))
	c.nodes[1].crash()
	c.nodes[0].expect(purchases()[0].body, refusal.Unavailable)
	c.nodes[1].start()
	rig.Eventually(t, "the refund to be spent through the other node", func() bool {
		_, err := c.nodes[0].send("", purchases()[0].body)
		rig.Equal(t, "whether it is refused for good", codeOf(err) == refusal.NoCredit, false)
		return err == nil
	})
}

func TestAccountThatBecomesPrepaidStillOwesWhatItSpentAnywhere(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 3, "")
	for _, n := range c.nodes {
		n.expect(purchases()[0].body, "")
	}
	rig.Equal(t, "the balance", c.nodes[0].balance().Amount(), -3*toUK)
	rig.Must(t, c.nodes[0].add(4*toUK, ""))
	c.configure(prepaid)
	c.nodes[0].expect(purchases()[0].body, "")
	for _, n := range c.nodes {
		n.expect(purchases()[0].body, refusal.NoCredit)
	}
}

func TestLoweredOverdraftHoldsAtOnce(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 2, prepaid+`overdraft = "10"`)
	for _, n := range c.nodes {
		n.expect(purchases()[0].body, "")
	}
	for _, n := range c.nodes {
		rig.Must(t, n.engine().Shared.CatchUp(t.Context()))
	}
	c.configure(prepaid + `overdraft = "0.12"`)
	c.nodes[0].expect(purchases()[0].body, "")
	for _, n := range c.nodes {
		n.expect(purchases()[0].body, refusal.NoCredit)
	}
}

func TestEntriesAreMadeOnceForEachKeyAndListedNewestFirst(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 2, prepaid)
	const entries = 120
	for i := range entries + 1 {
		rig.Must(t, c.nodes[i%2].add(cent, fmt.Sprint(i%entries)))
	}
	n := c.nodes[0]
	rig.Equal(t, "another amount under an old key", codeOf(n.add(2*cent, "51")), refusal.KeyReused)
	rig.Equal(t, "whether too large a correction is refused", errors.Is(n.add(-entries*cent-1, ""), credit.ErrOverdraws), true)
	rig.Equal(t, "whether too large a credit is", errors.Is(n.add(price.Max, ""), credit.ErrTooMuch), true)
	rig.Equal(t, "the balance", n.balance().Amount(), entries*cent)
	for before, want := range map[int]int{0: entries, 101: 100, 51: 50, 1: 0} {
		for e, err := range credit.Entries(n.engine().Shared.Documents(), "app", before) {
			rig.Must(t, err)
			rig.Equal(t, "the next number", e.Number, want)
			want--
		}
		rig.Equal(t, "the entries left out", want, 0)
	}
}

func TestLowBalanceIsAnnouncedOnceUntilTheNextCredit(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 3, prepaid+`low_balance = "0.10"`)
	announced := func() int {
		for _, n := range c.nodes {
			rig.Must(t, n.engine().Credit.Upkeep(t.Context()))
		}
		return c.count(func(m *timeline.Message) bool { return m.Origin != nil && m.Origin.Kind == timeline.KindLowBalance })
	}
	for round := range 2 {
		rig.Must(t, c.nodes[0].add(5*toUK, ""))
		for i := range 5 {
			c.nodes[i%3].expect(purchases()[0].body, "")
			if i < 2 {
				rig.Equal(t, "announcements while the balance is high", announced(), round)
			} else {
				rig.Eventually(t, "the announcement", func() bool { return announced() > round })
			}
		}
		c.nodes[round].restart()
		rig.Equal(t, "announcements", announced(), round+1)
	}
}

func TestSumsOutliveErasureAndAreNotCountedAgainByAReplay(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 1, "")
	n := c.nodes[0]
	n.expect(purchases()[0].body, "") // it stays in memory, so a start replays all that follows
	queued, sent := n.expect(purchases()[0].body, "")[0], n.expect(purchases()[1].body, "")[0]
	n.life.Load().db.Do(func(tx *db.Tx) {
		r := tx.Message(sent)
		tx.Record(r, timeline.Event{Kind: timeline.KindAssigned, Carrier: "a", Plan: timeline.Plan{Parts: 1}})
		tx.Record(r, timeline.Event{Kind: timeline.KindDispatched})
		tx.Record(r, timeline.Event{Kind: timeline.KindSent, Due: tx.Now().Add(time.Hour)})
	})
	_, _, err := n.engine().Retention.Erase(context.Background(), []timeline.ID{queued, sent}, true)
	rig.Must(t, errors.Join(err, n.life.Load().db.Store.Flush()))
	n.restart()
	recount, err := ledger.Recount(t.Context(), n.life.Load().db)
	rig.Must(t, err)
	want := ledger.Charges{Spent: toUK + toFrance}
	rig.Equal(t, "the charges", recount.Charges["app"], ledger.Recounted{Running: want, Counted: want})
}
