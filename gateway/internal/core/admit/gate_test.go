package admit_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/admit"
	"github.com/smsgw/smsgw/gateway/internal/core/optout"
	"github.com/smsgw/smsgw/gateway/internal/core/pace"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/db/dbtest"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

const handset = "447700900123"

// A bench is a gate on an in-memory journal.
type bench struct {
	*dbtest.DB
	gate    *admit.Gate
	optOuts *optout.List
	account *settings.Account
	closed  *refusal.Refusal
}

func newBench(t *testing.T, tables settingstest.Tables) *bench {
	s := settingstest.New(t, tables)
	b := &bench{DB: dbtest.New(t), optOuts: optout.New(), account: s.Account("app")}
	b.gate = admit.New(admit.Options{
		DB: b.DB.DB, Settings: settings.NewCurrent(s), Routes: route.NewCurrent(s), OptOuts: b.optOuts, Pacer: new(pace.Pacer),
		Closed: func(bool) *refusal.Refusal { return b.closed }, Status: func(refusal.Code) uint32 { return 0 },
	})
	return b
}

func (b *bench) order(body string) *request.Order {
	b.T.Helper()
	d, refused := request.Parse[request.Draft]([]byte(body))
	rig.Equal(b.T, "the refusal of the JSON", refused, nil)
	o, refused := request.NewReader(b.gate.Settings.Load(), b.account, b.Now).Read(d)
	rig.Equal(b.T, "the refusal of the draft", refused, nil)
	return o
}

const simple = `{"to": "` + handset + `", "text": "Hello"}`

func (b *bench) sendOrder(o *request.Order) (ticket admit.Ticket, refused *refusal.Refusal) {
	b.T.Helper()
	answered := false
	b.gate.Send(o, nil, &ticket, func(err error) {
		answered = true
		refused, _ = errors.AsType[*refusal.Refusal](err)
	})
	rig.Equal(b.T, "whether it was answered before the sync", answered, refused != nil)
	b.Sync()
	rig.Equal(b.T, "whether it was answered", answered, true)
	return ticket, refused
}

// send returns the code of the request's refusal, or else of its first message's.
func (b *bench) send(body string) refusal.Code {
	b.T.Helper()
	ticket, refused := b.sendOrder(b.order(body))
	if refused != nil {
		return refused.Code
	}
	return refusal.Code(b.Message(ticket.IDs[0]).Refusal)
}

func (b *bench) submit(edits ...func(*timeline.Envelope)) admit.Message {
	messages := []admit.Message{{Envelope: b.Accepted(handset, edits...).Envelope}}
	b.gate.Submit("app", messages, func(err error) { rig.Must(b.T, err) })
	b.Sync()
	return messages[0]
}

func (b *bench) optOut(handset string) {
	b.Do(func(tx *db.Tx) {
		b.optOuts.Apply(tx, shared.Change{Subject: shared.Account("app"), Handset: handset, Out: true})
	})
}

func codeOf(r *refusal.Refusal) refusal.Code {
	if r == nil {
		return ""
	}
	return r.Code
}

func TestEveryWayInMeetsTheSamePolicies(t *testing.T) {
	ways := map[string]func(*bench) refusal.Code{
		"SMPP": func(b *bench) refusal.Code { return codeOf(b.submit().Refusal) },
		"HTTP": func(b *bench) refusal.Code { return b.send(simple) },
		"a dry run": func(b *bench) refusal.Code {
			previews, refused := b.gate.DryRun(b.order(simple))
			if refused != nil {
				return refused.Code
			}
			return codeOf(previews[0].Refusal)
		},
		"a service's reply": func(b *bench) refusal.Code {
			var id timeline.ID
			b.Do(func(tx *db.Tx) { id = b.gate.Reply(tx, b.account, b.order(simple)) })
			return refusal.Code(b.Message(id).Refusal)
		},
	}
	for _, c := range []struct {
		tables settingstest.Tables
		want   refusal.Code
	}{
		{settingstest.Tables{}, ""},
		{settingstest.Tables{Account: "opt_out = true"}, refusal.OptedOut},
		{settingstest.Tables{Account: `countries = ["FR"]`}, refusal.DestinationBlocked},
		{settingstest.Tables{Account: "daily_cap = 1"}, refusal.CapReached},
		{settingstest.Tables{Account: "monthly_cap = 1"}, refusal.CapReached},
		{settingstest.Tables{Account: `senders = ["Bank"]`}, refusal.SenderNotAllowed},
		{settingstest.Tables{Rest: "[[route]]\nprefixes = [\"33\"]\ncarriers = [\"a\"]"}, refusal.NoRoute},
	} {
		b := newBench(t, c.tables)
		b.optOut(handset)
		b.Add(b.Accepted("33612345678"))
		for name, way := range ways {
			rig.Equal(t, fmt.Sprintf("the refusal of %s with %+v", name, c.tables), way(b), c.want)
		}
	}
}

func TestRateAndBacklogSlowApplicationsButLoseNoReply(t *testing.T) {
	for keys, want := range map[string]refusal.Code{"rate = 1": refusal.RateExceeded, "max_backlog = 1": refusal.BacklogFull} {
		b := newBench(t, settingstest.Tables{Account: keys})
		previews, _ := b.gate.DryRun(b.order(simple))
		rig.Equal(t, "the dry run's refusal", previews[0].Refusal, nil)
		rig.Equal(t, "the first, which the dry run has not used up", b.send(simple), "")
		rig.Equal(t, "the second", b.send(simple), want)
		b.Do(func(tx *db.Tx) {
			rig.Equal(t, "a reply", tx.Message(b.gate.Reply(tx, b.account, b.order(simple))).State, timeline.Queued)
			rig.Equal(t, "the counts", b.gate.Refusals(), map[refusal.Code]uint64{want: 1})
		})
	}
}

func TestOrderIsTakenWholeExceptForThoseWhoOptedOut(t *testing.T) {
	b := newBench(t, settingstest.Tables{Account: "opt_out = true\ndaily_cap = 2", Rest: "[[route]]\nprefixes = [\"44\"]\ncarriers = [\"a\"]"})
	b.optOut(handset)
	b.Evict()
	for body, field := range map[string]string{
		`{"to": ["447700900001", "33612345678"], "text": "x"}`:                                                                 "to[1]",
		`{"to": "447700900001", "text": "x", "respond_by": "1m", "on_no_response": [{"to": "33612345678", "text": "nobody"}]}`: "on_no_response[0].to[0]",
	} {
		_, refused := b.sendOrder(b.order(body))
		rig.Equal(t, "the refusal", *refused, refusal.Refusal{Code: refusal.NoRoute, Reason: "no route takes this message", Field: field})
	}
	b.WithoutLockedReads(func() {
		ticket, refused := b.sendOrder(b.order(`{"to": ["447700900001", "` + handset + `", "447700900002"], "text": "x"}`))
		rig.Equal(t, "the refusal", refused, nil)
		rig.Equal(t, "refused messages", ticket.Refused, 1)
		rig.Equal(t, "its code", b.Message(ticket.IDs[1]).Refusal, "opted_out")
	})
}

func TestRepeatedKeySendsNothingEvenWhileTheGateIsClosed(t *testing.T) {
	b := newBench(t, settingstest.Tables{})
	keyed := func(digest uint64) *request.Order {
		o := b.order(simple)
		o.Message.RequestKey, o.Message.RequestDigest = "k", digest
		return o
	}
	first, _ := b.sendOrder(keyed(1))
	b.Evict()
	b.closed = refusal.New(refusal.Unavailable, "closed")
	b.WithoutLockedReads(func() {
		again, _ := b.sendOrder(keyed(1))
		rig.Equal(t, "the ticket", again, admit.Ticket{Earlier: first.IDs[0]})
		_, refused := b.sendOrder(keyed(2))
		rig.Equal(t, "another request with the key", refused.Code, refusal.KeyReused)
	})
	rig.Equal(t, "a new request", b.send(simple), refusal.Unavailable)
}

func TestSegmentsJoinAStoredMessageAndCountOnceInTheBacklog(t *testing.T) {
	b := newBench(t, settingstest.Tables{Account: "max_backlog = 1"})
	segment := func(seq byte) func(*timeline.Envelope) {
		return func(m *timeline.Envelope) { m.Reference, m.Total, m.Seq = 7, 2, seq }
	}
	first := b.submit(segment(1))
	b.Evict()
	b.WithoutLockedReads(func() { rig.Equal(t, "the second segment's id", b.submit(segment(2)).ID, first.ID) })
	rig.Equal(t, "the timeline", b.Timeline(first.ID), "accepted segment")
}

func TestReplacementCountsOnlyWhatItAdds(t *testing.T) {
	b := newBench(t, settingstest.Tables{Account: "daily_cap = 3"})
	id := b.submit().ID
	for _, step := range []struct {
		parts int
		want  refusal.Code
	}{{4, refusal.CapReached}, {3, ""}, {3, ""}, {1, ""}} {
		b.Do(func(tx *db.Tx) {
			refused := b.gate.Replace(tx, tx.Message(id), new(admit.CreditWait), func(m *timeline.Envelope) *refusal.Refusal {
				m.Units = step.parts
				return nil
			})
			rig.Equal(t, fmt.Sprint("a replacement of ", step.parts, " parts"), codeOf(refused), step.want)
		})
	}
}
