package dispatch_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

// A wholeLink takes a text in one request, and cannot carry a message with a protocol_id.
type wholeLink struct{ *fakeLink }

func (wholeLink) Plan(m *timeline.Message, _ *settings.Carrier, _ bool) (timeline.Plan, error) {
	if m.ProtocolID != 0 {
		return timeline.Plan{}, fmt.Errorf("%w: it has a protocol_id", link.ErrCannotCarry)
	}
	return timeline.Plan{Parts: m.Units, Whole: true}, nil
}

// newSupplierBench has the carrier "s" in the first tier, and those that are named behind it.
func newSupplierBench(t *testing.T, keys, behind, routeKeys string) (*bench, *fakeLink) {
	const table = "[[carrier]]\nname = \"s\"\nkind = \"twilio\"\nurl = \"http://127.0.0.1:9\"\nuser = \"AC1\"\npassword = \"x\"\n%s\n[[route]]\ncarriers = [{name = \"s\"}, %s]\n%s"
	b, s := newBench(t, settingstest.Tables{Rest: fmt.Sprintf(table, keys, behind, routeKeys)}), new(fakeLink)
	b.Do(func(tx *db.Tx) { b.Carriers.Attach(tx, "s", 0, wholeLink{s}) })
	return b, s
}

const secondTier = `{name = "b", tier = 2}`

func threeParts(m *timeline.Envelope) { m.Units = 3 }

func TestWholeTextTakesOneSlotAndCountsItsRealParts(t *testing.T) {
	for _, c := range []struct {
		result link.Result
		want   []string
		state  timeline.State
	}{
		{link.Result{Outcome: link.Accepted, PartIDs: []string{"x"}}, []string{"x", "", ""}, timeline.Sent},
		{link.Result{Outcome: link.Accepted, PartIDs: []string{"w", "x", "y", "z"}}, []string{"w", "x", "y", "z"}, timeline.Sent},
		{link.Result{Outcome: link.Refused, About: link.AboutMessage, PartIDs: []string{"x", "y", "z"}}, []string{"x", "y", "z", ""}, timeline.Rejected},
		{link.Result{Outcome: link.InDoubt}, []string{"", "", ""}, timeline.Queued},
	} {
		b, s := newSupplierBench(t, "window = 2\nrate = 1\nburst = 6", "", "")
		ids := b.queue(3, threeParts)
		b.Sync()
		rig.Equal(t, "the requests", s.all, ids[:2])
		s.answer(c.result)
		b.Sync()
		rig.Equal(t, "the requests once the rate is used up", len(s.all), 2)
		m := b.Message(ids[0])
		var got []string
		for _, p := range m.Attempts[0].Parts {
			got = append(got, p.CarrierID)
		}
		rig.Equal(t, "its parts' ids", got, c.want)
		rig.Equal(t, "its state", m.State, c.state)
	}
}

func TestWhatACarrierCannotCarryGoesToAnotherOrIsRejected(t *testing.T) {
	odd := func(m *timeline.Envelope) { m.ProtocolID = 0x40 }
	b, s := newSupplierBench(t, "", secondTier, "")
	ids := append(b.queue(1, odd), b.queue(1)...)
	b.Sync()
	b.Sync()
	rig.Equal(t, "what each carrier got", [][]timeline.ID{b.b.all, s.all}, [][]timeline.ID{ids[:1], ids[1:]})

	b, _ = newSupplierBench(t, "", "", "")
	id := b.queue(1, odd)[0]
	b.Sync()
	rig.Equal(t, "its state with no other carrier", b.Message(id).State, timeline.Rejected)
}

func TestSuppliersRefusalDecidesWhereAMessageGoesNext(t *testing.T) {
	for name, c := range map[string]struct {
		result    link.Result
		routeKeys string
		movesOn   bool
	}{
		"a fault of the account":     {link.Result{About: link.AboutAccount, Temporary: true}, "", true},
		"a country that is not open": {link.Result{About: link.AboutMessage, TryAnother: true}, "", true},
		"a bad number":               {link.Result{About: link.AboutMessage, Error: "21211"}, "", false},
		"a code that the route has":  {link.Result{About: link.AboutMessage, Error: "21612"}, `failover_on = ["err:21612"]`, true},
		"STOP":                       {link.Result{About: link.AboutMessage, Error: "21610"}, `failover_on = ["rejected"]`, false},
	} {
		b, s := newSupplierBench(t, "", secondTier, c.routeKeys)
		id := b.queue(1, threeParts)[0]
		b.Sync()
		c.result.Outcome = link.Refused
		s.answer(c.result)
		b.Sync()
		rig.Equal(t, "whether it moves on after "+name, slices.Contains(b.b.all, id), c.movesOn)
	}
}

func TestRetryAfterPausesTheLinkForAllThatTime(t *testing.T) {
	b := newBench(t, settingstest.Tables{})
	b.queue(1)
	b.Sync()
	asked := throttled
	asked.RetryAfter = time.Minute
	b.a.answer(asked)
	b.Pass(59 * time.Second)
	rig.Equal(t, "the health and the tries before then", []int{int(b.health()), len(b.a.all)}, []int{int(route.Slowed), 1})
	b.Pass(time.Second)
	rig.Equal(t, "the tries after it", len(b.a.all), 2)
}
