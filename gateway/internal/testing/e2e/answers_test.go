package e2e

import (
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

func TestTemporaryRefusalsAreRetriedWithTheSamePDU(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carrier: "temporary = [0x400]"})
	app := r.Bind()
	statuses := []smpp.Status{0x08, 0x14, 0x64, 0x400, 0x58}
	refused, ids := make(map[string]*smpp.SubmitSM), make(map[string]string)
	for _, status := range statuses {
		ids[status.String()] = app.Submit(rig.SMS(handset, status.String()))
	}
	for range 2 * len(statuses) {
		got := r.Carrier.Next()
		if first := refused[got.Text()]; first != nil {
			rig.Equal(t, "the second try", got.SubmitSM, first)
			got.Accept("").Report(smpp.StateDelivered)
			app.ExpectReceipt(ids[got.Text()], smpp.StateDelivered)
		} else {
			got.Refuse(statuses[len(refused)])
			refused[got.Text()] = got.SubmitSM
		}
	}
}

func TestPermanentRefusalBecomesAFailureReceipt(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carrier: "permanent = [0x08]"})
	app := r.Bind()
	for status, code := range map[smpp.Status]string{0x0B: "011", 0x22: "034", 0x401: "1025", 0x08: "008"} {
		id := app.Submit(rig.SMS(handset, "hello"))
		r.Carrier.Next().Refuse(status)
		rig.Contains(t, string(app.ExpectReceipt(id, smpp.StateRejected).ShortMessage), " err:"+code+" ")
		rig.Equal(t, "status on the timeline", rig.Named(r.Get(id), "failed")[0].Status, uint32(status))
	}
	app.ExpectNothingElse(r.Carrier)
}

func TestQueueFullForOneHandsetHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carrier: "window = 1"})
	app := r.Bind()
	app.Submit(rig.SMS(handset, "stuck"))
	app.Submit(rig.SMS("447700900124", "free"))
	r.Carrier.Next().Refuse(smpp.StatusQueueFull)
	rig.Equal(t, "the next message", r.Carrier.Take().Text(), "free")
}

func TestThrottlingPausesTheLinkAndKeepsTheOrder(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carrier: "window = 1"})
	app := r.Bind()
	id := app.Submit(rig.SMS(handset, "first"))
	app.Submit(rig.SMS(handset, "second"))
	r.Carrier.Next().Refuse(smpp.StatusThrottled)
	rig.Equal(t, "after the pause", r.Carrier.Take().Text()+" "+r.Carrier.Take().Text(), "first second")
	m := r.Get(id)
	if pause := rig.Named(m, "dispatched")[1].At.Sub(rig.Named(m, "deferred")[0].At); pause < 199*time.Millisecond {
		t.Errorf("the link paused for only %v", pause)
	}
}

func TestLostResponseIsInDoubtAndResent(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		keys string
		lose func(*rig.Rig, *rig.Submit)
	}{
		"link lost": {"", func(_ *rig.Rig, s *rig.Submit) { s.Session.Close() }},
		"killed":    {"", func(r *rig.Rig, _ *rig.Submit) { r.Crash() }},
		"silence":   {`response_timeout = "2s"`, func(*rig.Rig, *rig.Submit) {}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rig.Start(t, rig.Setup{Carrier: c.keys})
			id := r.Bind().Submit(rig.SMS(handset, "hello"))
			c.lose(r, r.Carrier.Next())
			r.Carrier.Take().Report(smpp.StateDelivered)
			rig.Contains(t, rig.Named(r.Await(id, "delivered", "in_doubt"), "in_doubt")[0].Reason, "may duplicate")
		})
	}
}

func TestInDoubtWaitSendsNothingTwiceAndEndsAsUnknown(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carrier: "in_doubt = \"wait\"\nreceipts.timeout = \"200ms\""})
	id := r.Bind().Submit(rig.SMS(handset, "doubted"))
	r.Carrier.Next()
	r.Crash()
	app := r.Bind()
	app.ExpectReceipt(id, smpp.StateUnknown)
	app.Submit(rig.SMS(handset, "next"))
	rig.Equal(t, "the next message", r.Carrier.Take().Text(), "next")
}

func TestNoMoreThanAWindowIsInDoubtAfterAKill(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carrier: "window = 3"})
	app := r.Bind()
	for range 10 {
		app.Submit(rig.SMS(handset, "hello"))
	}
	for range 3 {
		r.Carrier.Next()
	}
	r.Crash()
	rig.Equal(t, "parts in doubt", r.Metric(`smsgw_events_total{event="in_doubt"}`), 3)
}

func TestBindIsMadeAgainAfterTheCarrierUnbinds(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carrier: "password = \"longer-than-eight\"\nsystem_type = \"VMA\""})
	first := r.Carrier.Binds()[0]
	rig.Equal(t, "the bind", first.Bind, smpp.Bind{SystemID: "gw", Password: "longer-than-eight", SystemType: "VMA", InterfaceVersion: 0x34})
	rig.Must(t, first.Unbind(t.Context()))
	r.Bind().ExpectNothingElse(r.Carrier)
}
