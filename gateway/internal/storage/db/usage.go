package db

import (
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// Totals and usage are counted from events, and stored with the batch of the
// frame that has those events. The store's mark says up to which frame, so a
// replay counts nothing twice.

// A bill is where a message's own parts are counted: under the first carrier that took any, and until then under none.
type bill struct {
	carrier string
	parts   int
	state   timeline.State
	sentAs  string // which may tell its country
}

func billOf(m *timeline.Message) bill {
	if m.Direction == timeline.Outbound && m.Accepted() && m.State != timeline.Refused {
		return bill{carrier: m.FirstCarrier, parts: m.Units, state: m.State, sentAs: number.SentAs(m)}
	}
	return bill{state: m.State}
}

// countUsage counts an event that has just been applied to m, whose bill was old.
func (d *DB) countUsage(m *timeline.Message, e *timeline.Event, kind timeline.Kind, old bill) {
	if d.sequence <= d.counted {
		return
	}
	row := func(at timeline.Time, carrier string, handset timeline.Address, sentAs string) *store.Usage {
		return d.open.changes.UsageRow(store.UsageKey{Slot: store.SlotOf(at), Account: m.Account, Carrier: carrier, Country: number.Country(handset, sentAs)})
	}
	switch {
	case kind == timeline.KindAccepted, kind == timeline.KindReceived:
		d.totals.Accepted++
	case kind == timeline.KindSent:
		row(e.At, m.Attempts[e.Attempt].Carrier, m.To, m.Attempts[e.Attempt].To)[store.Submitted]++
	case kind == timeline.KindInDoubt:
		row(e.At, m.Attempts[e.Attempt].Carrier, m.To, m.Attempts[e.Attempt].To)[store.InDoubt]++
		d.totals.InDoubt++
	case kind == timeline.KindSuppressed:
		d.totals.Suppressed++
	case kind == timeline.KindClosed && m.State == timeline.Unmatched:
		d.totals.Unmatched++
	case kind == timeline.KindRouted && m.Direction == timeline.Inbound:
		row(m.AcceptedAt, m.Carrier(), m.From, "")[store.Inbound]++
	}
	if now := billOf(m); now.carrier != old.carrier || now.parts != old.parts || now.sentAs != old.sentAs || (now.state != old.state && now.state.Final()) {
		if old.parts > 0 {
			old.add(row(m.AcceptedAt, old.carrier, m.To, old.sentAs), -1)
		}
		if now.parts > 0 {
			now.add(row(m.AcceptedAt, now.carrier, m.To, now.sentAs), +1)
		}
	}
}

func (b bill) add(u *store.Usage, sign int64) {
	u[store.Messages] += sign
	u[store.Parts] += sign * int64(b.parts)
	if b.state == timeline.Delivered {
		u[store.Delivered] += sign
	} else if b.state.Failed() {
		u[store.Failed] += sign
	}
}
