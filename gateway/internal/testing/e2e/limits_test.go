package e2e

import (
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

func TestAccountRateCountsPartsAndAllowsABurst(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Account: "rate = 0.001\nburst = 5"})
	app := r.Bind()
	app.Submit(rig.SMS(handset, threeParts))
	app.Expect(rig.SMS(handset, threeParts), smpp.StatusThrottled)
	app.Submit(rig.SMS(handset, "fourth"))
	app.Submit(rig.SMS(handset, "fifth"))
	r.Bind().Expect(rig.SMS(handset, "on another bind"), smpp.StatusThrottled)
	r.BindAs(smpp.Bind{SystemID: rig.Other}).Submit(rig.SMS(handset, "another account"))
}

func TestMessageLongerThanTheBurstIsTakenOnCredit(t *testing.T) {
	t.Parallel()
	app := rig.Start(t, rig.Setup{Account: "rate = 0.001\nburst = 2"}).Bind()
	app.Submit(rig.SMS(handset, threeParts))
	app.Expect(rig.SMS(handset, "hello"), smpp.StatusThrottled)
}

func TestCarrierRateCountsPartsOverAllBinds(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carrier: "rate = 0.001\nburst = 4\nbinds = 2"})
	r.AwaitLinks("a", 2)
	r.Bind().Flood(3, func(int) *smpp.SubmitSM { return rig.SMS(handset, threeParts) })
	rig.Equal(t, "parts that left", r.Metric(`smsgw_events_total{event="dispatched"}`), 4)
}

func TestBindsPastTheLimitAreRefusedUntilOneEnds(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Account: "max_binds = 2"})
	first := r.Bind()
	r.Bind()
	_, err := r.Dial(r.SMPP, smpp.Client{Bind: smpp.Bind{SystemID: rig.App}})
	rig.Contains(t, fmt.Sprint(err), "ESME_RBINDFAIL")
	first.Close()
	r.AwaitMetric(`smsgw_account_binds{account="app"}`, 1)
	r.Bind()
}

func TestBindFromAnotherAddressIsRefused(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Account: `allow_from = ["127.0.0.2/31"]`})
	bindFrom := func(last byte) error {
		conn, err := (&net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, last)}}).Dial("tcp", r.SMPP)
		rig.Must(t, err)
		defer func() { _ = conn.Close() }()
		_, err = (&smpp.Client{Bind: smpp.Bind{SystemID: rig.App, Password: rig.Password}}).Open(t.Context(), conn)
		return err
	}
	rig.Must(t, bindFrom(3))
	rig.Contains(t, fmt.Sprint(bindFrom(4)), "ESME_RINVPASWD")
}

func TestFullBacklogRefusesUntilItDrainsEvenAfterAKill(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Account: "max_backlog = 2"})
	r.Bind().Flood(2, func(int) *smpp.SubmitSM { return rig.SMS(handset, "hello") })
	r.Carrier.Next()
	r.Carrier.Next()
	r.Crash()
	app := r.Bind()
	app.Expect(rig.SMS(handset, "third"), smpp.StatusQueueFull)
	r.Carrier.Take()
	r.AwaitMetric(`smsgw_account_backlog{account="app"}`, 1)
	app.Submit(rig.SMS(handset, "third"))
}

func TestCapsCountPartsAndSurviveAKill(t *testing.T) {
	t.Parallel()
	for _, period := range []string{"daily", "monthly"} {
		t.Run(period, func(t *testing.T) {
			t.Parallel()
			r := rig.Start(t, rig.Setup{Account: period + "_cap = 4"})
			first := r.Get(r.Bind().Submit(rig.SMS(handset, threeParts)))
			r.Crash()
			app := r.Bind()
			var statuses []smpp.Status
			for _, words := range []string{threeParts, "fourth", "fifth"} {
				statuses = append(statuses, app.Call(t.Context(), rig.SMS(handset, words)).Status)
			}
			if time.Now().UTC().Day() != first.AcceptedAt.Day() {
				t.Skip("midnight reset the cap")
			}
			rig.Equal(t, "statuses", statuses, []smpp.Status{smpp.StatusSubmitFailed, smpp.StatusOK, smpp.StatusSubmitFailed})
			rig.Contains(t, r.AwaitFound("state=refused", 2)[0].Timeline[0].Reason, period+" cap of 4")
		})
	}
}

func TestRefusedSubmitsAreSearchableWithTheirReason(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Account: `senders = ["+1 555 555 0100", "Shop*"]`})
	app := r.Bind()
	for _, c := range []struct {
		spoil  func(*smpp.SubmitSM)
		status smpp.Status
		reason string
	}{
		{func(m *smpp.SubmitSM) { m.Source.Addr = "Bank" }, smpp.StatusInvalidSource, "may not use this sender"},
		{func(m *smpp.SubmitSM) { m.Dest.Addr = "4477009001234567" }, smpp.StatusInvalidDest, "15 digits"},
		{func(m *smpp.SubmitSM) { m.PriorityFlag = 4 }, smpp.StatusInvalidPriority, "priority_flag"},
		{func(m *smpp.SubmitSM) { m.ESMClass = smpp.ESMUDH }, smpp.StatusInvalidESMClass, "header"},
		{func(m *smpp.SubmitSM) { m.ScheduleDeliveryTime = "020000000000000R" }, smpp.StatusInvalidSchedule, "a year away"},
		{func(m *smpp.SubmitSM) { m.ValidityPeriod = "200101000000000+" }, smpp.StatusInvalidExpiry, "validity ends before"},
	} {
		m := rig.SMS(handset, "hello")
		c.spoil(m)
		app.Expect(m, c.status)
		kept := r.Search("state=refused")[0].Timeline[0]
		rig.Equal(t, "the status that is kept", kept.Status, uint32(c.status))
		rig.Contains(t, kept.Reason, c.reason)
	}
	app.ExpectNothingElse(r.Carrier)
}

func TestClientInALoopCannotFillTheDiskWithRefusals(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	app, began := r.Bind(), time.Now()
	for range 3000 {
		app.Expect(rig.SMS("nonsense", "hello"), smpp.StatusInvalidDest)
	}
	rig.Equal(t, "refusals counted", r.Metric("smsgw_refused_total"), 3000)
	if kept, most := r.Metric(`smsgw_events_total{event="refused"}`), 1001+10*time.Since(began).Seconds(); kept < 1000 || kept > most {
		t.Errorf("%v refusals are kept, want 1000 to %.0f", kept, most)
	}
}
