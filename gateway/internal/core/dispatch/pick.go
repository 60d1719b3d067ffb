package dispatch

import (
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// choicesFrom is the first format whose events say why a carrier was chosen.
const choicesFrom = 2

// A pick is the latest choice that a rule has made for one message, by its costs and by what carriers deliver.
type pick struct {
	message timeline.ID // zero if there is none
	options []route.Option
	choice  route.Choice
}

// pickFor returns the carrier for a message, or "" if it must wait.
func (d *Dispatcher) pickFor(tx *db.Tx, r *db.Record, next *contender, hurry bool) string {
	q, rule, p := next.queue, next.rule, &d.pick
	p.message = r.ID
	p.options = rule.Options(p.options[:0], d.Settings.Load(), route.SubjectOf(&r.Envelope), tx.Clock())
	for i := range p.options {
		p.options[i].Health = d.Carriers.health(p.options[i].Name, tx.Clock(), q.Node)
	}
	if rule.WatchDelivery {
		d.Carriers.Deliveries.AddDelivery(p.options, tx.Clock())
	}
	p.choice = rule.Pick(p.options, q.Avoid, hurry, q.Priority > 0)
	return p.choice.Carrier
}

// stepAside takes a message that no carrier was picked for from the front of its queue, if it alone has to wait.
// It reports whether it did. The message may have lost its last carrier to a change of prices, and is then refused.
func (d *Dispatcher) stepAside(tx *db.Tx, r *db.Record, next *contender) bool {
	q, rule := next.queue, next.rule
	if d.pick.message != r.ID || d.pick.choice.Carrier != "" {
		return false
	}
	avoid := q.Avoid
	if !rule.HasOther(avoid, "") {
		avoid = ""
	}
	if !rule.Affords(d.Settings.Load(), route.SubjectOf(&r.Envelope), avoid, "", tx.Clock()) && r.Current().Next(timeline.InFlight) < 0 {
		tx.Record(r, timeline.Event{Kind: timeline.KindClosed, State: timeline.Refused, Refusal: string(refusal.NoPrice), Reason: route.AtLossReason})
		return true
	}
	key := rule.KeyApart(d.pick.options)
	if key == rule.Key || key == r.Route || d.chooseForAny(tx, next, false) == "" {
		return false
	}
	tx.Record(r, timeline.Event{Kind: timeline.KindRouted, Name: key, Reason: "no carrier that may take it is ready, so it lets other messages pass"})
	return true
}

// explainPick notes that a message has taken the carrier that was picked for it, and returns why that was.
func (d *Dispatcher) explainPick(tx *db.Tx, r *db.Record, rule *route.Rule, carrier string) string {
	p := &d.pick
	if p.message != r.ID || p.choice.Carrier != carrier {
		return ""
	}
	d.Carriers.Deliveries.Took(p.options, p.choice)
	if tx.Format() < choicesFrom {
		return ""
	}
	return rule.Why(p.options, p.choice)
}

// Recorded follows each attempt from its first part to its first final receipt, if some route watches delivery.
func (d *Dispatcher) Recorded(tx *db.Tx, r *db.Record, e *timeline.Event) {
	deliveries := &d.Carriers.Deliveries
	if !deliveries.WatchesAny() || (e.Kind != timeline.KindSent && e.Kind != timeline.KindFailed && e.Kind != timeline.KindReceipt) {
		return
	}
	a := &r.Attempts[e.Attempt]
	attempt := route.Attempt{Message: r.ID, Number: e.Attempt}
	if e.Kind == timeline.KindReceipt {
		if e.State.Final() {
			deliveries.Settled(attempt, e.State == timeline.Delivered, e.At.UTC().Sub(a.Parts[e.Part].SentAt.UTC()), tx.Clock())
		}
		return
	}
	// One that refuses everything is left for that, and is taken back at its first success.
	c := d.Carriers.byName[a.Carrier]
	if e.Part != 0 || c == nil || !deliveries.Watches(c.Name) || (e.Kind == timeline.KindFailed && c.failing()) {
		return
	}
	deliveries.Sent(route.Path{Carrier: c.Name, Country: number.Country(r.To, a.To)}, attempt, r.To.Addr, c.OverdueAfter, tx.Clock())
	if e.Kind == timeline.KindFailed {
		deliveries.Settled(attempt, false, 0, tx.Clock())
	}
}
