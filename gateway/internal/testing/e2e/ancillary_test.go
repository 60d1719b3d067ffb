package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

func scheduledSMS(to, words string, after time.Duration) *smpp.SubmitSM {
	m := rig.SMS(to, words)
	m.ScheduleDeliveryTime = smpp.RelativeTime(after)
	return m
}

func multiSMS(m *smpp.SubmitSM, to ...string) *smpp.SubmitMulti {
	multi := &smpp.SubmitMulti{Message: *m}
	for _, number := range to {
		multi.Dests = append(multi.Dests, smpp.MultiDest{Address: smpp.Address{Addr: number}})
	}
	return multi
}

func TestQueryFollowsAMessageAndHidesOthers(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	app := r.Bind()
	id, got := app.Submit(rig.SMS(handset, "hello")), r.Carrier.Take()
	query := &smpp.QuerySM{MessageID: id, Source: smpp.Address{Addr: rig.Number}}
	rig.Equal[smpp.Body](t, "while it is open", app.Expect(query, smpp.StatusOK), &smpp.QuerySMResp{MessageID: id, MessageState: smpp.StateEnroute})

	r.Carrier.Deliver(sim.Receipt(got.SubmitSM, got.ID, smpp.StateUndeliverable, 34))
	final := smpp.AbsoluteTime(r.Await(id, "undeliverable").FinalAt)
	rig.Equal[smpp.Body](t, "once it is final", app.Expect(query, smpp.StatusOK),
		&smpp.QuerySMResp{MessageID: id, MessageState: smpp.StateUndeliverable, ErrorCode: 34, FinalDate: final})

	r.BindAs(smpp.Bind{SystemID: rig.Other}).Expect(query, smpp.StatusInvalidMessageID)
	app.Expect(&smpp.QuerySM{MessageID: id, Source: smpp.Address{Addr: "12345"}}, smpp.StatusInvalidMessageID)
	app.Expect(&smpp.QuerySM{MessageID: "nonsense"}, smpp.StatusInvalidMessageID)
}

func TestCancelWithdrawsOnlyWhatItNamesAndNoCarrierHas(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	app := r.Bind()
	sent := app.Submit(rig.SMS(handset, "sent"))
	r.Carrier.Take()
	app.Expect(&smpp.CancelSM{MessageID: sent}, smpp.StatusCancelFailed)

	id := app.Submit(scheduledSMS(handset, "by id", time.Hour))
	r.BindAs(smpp.Bind{SystemID: rig.Other}).Expect(&smpp.CancelSM{MessageID: id}, smpp.StatusInvalidMessageID)
	app.Expect(&smpp.CancelSM{MessageID: id, Dest: smpp.Address{Addr: "447700900124"}}, smpp.StatusCancelFailed)
	app.Expect(&smpp.CancelSM{MessageID: id, Dest: smpp.Address{Addr: "+" + handset}}, smpp.StatusOK)
	app.ExpectReceipt(id, smpp.StateDeleted)
	app.Expect(&smpp.CancelSM{MessageID: id}, smpp.StatusCancelFailed)

	app.Submit(scheduledSMS(handset, "by address", time.Hour))
	app.Submit(scheduledSMS(handset, "by address", time.Hour))
	kept := app.Submit(scheduledSMS("447700900124", "kept", time.Hour))
	app.Expect(&smpp.CancelSM{Source: smpp.Address{Addr: rig.Number}, Dest: smpp.Address{Addr: handset}}, smpp.StatusOK)
	r.Crash()
	r.AwaitFound("state=cancelled", 3)
	r.Await(kept, "scheduled")
}

func TestReplaceChangesTextAndTimeUntilACarrierHasIt(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	app := r.Bind()
	id := app.Submit(scheduledSMS(handset, "first", time.Hour))
	app.Expect(&smpp.ReplaceSM{MessageID: id, ShortMessage: []byte("second")}, smpp.StatusOK)
	rig.Equal(t, "the text", r.Await(id, "scheduled").Text, "second")

	now := &smpp.ReplaceSM{MessageID: id, ShortMessage: []byte("third"), RegisteredDelivery: 1, ScheduleDeliveryTime: smpp.AbsoluteTime(time.Now().Add(-time.Minute))}
	app.Expect(now, smpp.StatusOK)
	got := r.Carrier.Take()
	rig.Equal(t, "the text at the carrier", got.Text(), "third")
	app.Expect(now, smpp.StatusReplaceFailed)
	got.Report(smpp.StateDelivered)
	app.ExpectReceipt(id, smpp.StateDelivered)
}

func TestSubmitMultiMakesAMessageForEachGoodDestination(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	app := r.Bind()
	multi := multiSMS(rig.SMS("", "hello"), "nonsense", handset, "447700900124", "friends")
	multi.Dests[3].IsList = true
	response, _ := app.Expect(multi, smpp.StatusOK).(*smpp.SubmitMultiResp)
	rig.Equal(t, "refused destinations", response.Unsuccessful, []smpp.Unsuccessful{
		{Dest: smpp.Address{Addr: "nonsense"}, Status: smpp.StatusInvalidDest}, {Dest: smpp.Address{Addr: "friends"}, Status: smpp.StatusCannotSubmitToList},
	})
	for _, to := range []string{handset, "447700900124"} {
		r.Carrier.Take().Report(smpp.StateDelivered)
		rig.Equal(t, "the receipt's handset", app.ExpectReceipt(response.MessageID, smpp.StateDelivered).Source.Addr, to)
	}
	r.AwaitFound("group="+response.MessageID, 2)

	later, _ := app.Expect(multiSMS(scheduledSMS("", "later", time.Hour), handset, "447700900124", "447700900125"), smpp.StatusOK).(*smpp.SubmitMultiResp)
	app.Expect(&smpp.CancelSM{MessageID: later.MessageID, Dest: smpp.Address{Addr: "447700900124"}}, smpp.StatusOK)
	r.AwaitFound("state=cancelled", 1)
	app.Expect(&smpp.CancelSM{MessageID: later.MessageID}, smpp.StatusOK)
	r.AwaitFound("state=cancelled", 3)
}

func TestSubmitMultiIsBoundedInDestinationsTimesSize(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	app, everyone := r.Bind(), slices.Repeat([]string{handset}, 254)
	app.Expect(multiSMS(scheduledSMS("", strings.Repeat("a", 8<<10), time.Hour), everyone...), smpp.StatusOK)
	app.Expect(multiSMS(scheduledSMS("", strings.Repeat("a", 9<<10), time.Hour), everyone...), smpp.StatusInvalidDestCount)
	rig.Contains(t, r.Search("state=refused")[0].Timeline[0].Reason, "2 MiB")
	rig.Equal(t, "the backlog", r.Metric(`smsgw_account_backlog{account="app"}`), 254)
}

func TestDataSMIsAnsweredInKindAndForwarded(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	app := r.Bind()
	response, _ := app.Expect(&smpp.DataSM{
		Dest: smpp.Address{Addr: handset}, RegisteredDelivery: 1, TLVs: smpp.TLVs{{Tag: smpp.TagMessagePayload, Value: []byte("hello")}},
	}, smpp.StatusOK).(*smpp.DataSMResp)
	got := r.Carrier.Take()
	rig.Equal(t, "short_message", string(got.ShortMessage), "hello")
	got.Report(smpp.StateDelivered)
	app.ExpectReceipt(response.MessageID, smpp.StateDelivered)
}

func TestScheduledMessageIsHeldHereUntilItsTimeAcrossAKill(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	id := r.Bind().Submit(scheduledSMS(handset, "later", 3*time.Second))
	r.Crash()
	rig.Equal(t, "schedule_delivery_time at the carrier", r.Carrier.Take().ScheduleDeliveryTime, "")
	m := r.Get(id)
	if left := rig.Named(m, "dispatched")[0].At; left.Before(m.SendAt) || m.SendAt.Sub(m.AcceptedAt) < 2*time.Second {
		t.Errorf("accepted at %v for %v, it left at %v", m.AcceptedAt, m.SendAt, left)
	}
}

func TestValidityIsPassedOnAsEachCarrierWants(t *testing.T) {
	t.Parallel()
	end := smpp.AbsoluteTime(time.Now().Add(90 * time.Minute))
	for form, want := range map[string]string{"absolute": "^" + strings.TrimSuffix(end, "+") + `\+$`, "relative": `^00000001[23]\d{3}000R$`, "none": "^$"} {
		t.Run(form, func(t *testing.T) {
			t.Parallel()
			r := rig.Start(t, rig.Setup{Carrier: fmt.Sprintf("validity = %q", form)})
			m := rig.SMS(handset, "hello")
			m.ValidityPeriod = end
			r.Bind().Submit(m)
			if got := r.Carrier.Take().ValidityPeriod; !regexp.MustCompile(want).MatchString(got) {
				t.Errorf("validity_period is %q, want %s", got, want)
			}
		})
	}
}
