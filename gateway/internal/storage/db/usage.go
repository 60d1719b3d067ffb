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
	unsent  int    // of the parts
	charge  int64
}

func (b bill) billable() int { return b.parts - b.unsent }

func (d *DB) billOf(m *timeline.Message) bill {
	b := bill{state: m.State, charge: m.Charge}
	if m.Direction != timeline.Outbound || !m.Accepted() {
		return b
	}
	b.carrier = m.FirstCarrier
	b.sentAs = number.SentAs(m)
	if m.State != timeline.Refused {
		b.parts = m.Units
	}
	if b.parts > 0 && d.format >= MoneyFrom {
		b.unsent = m.Unsent
	}
	return b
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
		u := row(e.At, m.Attempts[e.Attempt].Carrier, m.To, m.Attempts[e.Attempt].To)
		u[store.Submitted]++
		u[store.Cost] += e.Cost
	case kind == timeline.KindInDoubt:
		u := row(e.At, m.Attempts[e.Attempt].Carrier, m.To, m.Attempts[e.Attempt].To)
		u[store.InDoubt]++
		u[store.Cost] += e.Cost
		d.totals.InDoubt++
	case kind == timeline.KindSuppressed:
		d.totals.Suppressed++
	case kind == timeline.KindClosed && m.State == timeline.Unmatched:
		d.totals.Unmatched++
	case kind == timeline.KindRouted && m.Direction == timeline.Inbound:
		row(m.AcceptedAt, m.Carrier(), m.From, "")[store.Inbound]++
	case kind == timeline.KindReturned:
		d.addToSum(store.ReturnedCredit, m.Account, e.Amount)
	case kind == timeline.KindLowBalance:
		d.addToSum(store.LowBalances, m.Account, 1)
	}
	now := d.billOf(m)
	if !now.state.Final() {
		old.state = now.state // no measure tells the open states apart
	}
	if now == old {
		return
	}
	if old.parts > 0 || old.charge != 0 {
		old.add(row(m.AcceptedAt, old.carrier, m.To, old.sentAs), -1)
	}
	if now.parts > 0 || now.charge != 0 {
		now.add(row(m.AcceptedAt, now.carrier, m.To, now.sentAs), +1)
	}
	if now.charge != old.charge {
		d.countCharge(m, row(e.At, "", m.To, ""), old, now)
	}
}

func (b bill) add(u *store.Usage, sign int64) {
	u[store.Revenue] += sign * b.charge
	if b.parts == 0 {
		return
	}
	u[store.Messages] += sign
	u[store.Unsent] += sign * int64(b.unsent)
	u[store.Parts] += sign * int64(b.parts)
	if b.state == timeline.Delivered {
		u[store.Delivered] += sign
	} else if b.state.Failed() {
		u[store.Failed] += sign
	}
}
