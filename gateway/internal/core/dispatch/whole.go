package dispatch

import (
	"cmp"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// A text that goes whole takes one slot of the window, and its carrier splits it. Its attempt still has the parts
// that it will take on the air, each with its own events, so that rates, usage and costs count as for any other.

// suppliersFrom is the first format that has whole attempts, polls and the ids of inbound messages.
const suppliersFrom = 2

// dispatchRest records that the other parts of a whole attempt leave with its first.
func dispatchRest(tx *db.Tx, r *db.Record, f *flight) {
	parts := len(r.Attempts[f.attempt].Parts)
	f.link.carrier.rate.Take(parts-1, tx.Clock())
	for part := 1; part < parts; part++ {
		tx.Record(r, timeline.Event{Kind: timeline.KindDispatched, Attempt: f.attempt, Part: part})
	}
}

// recordWhole gives each part of a whole attempt its share of the one result.
func (o Outcomes) recordWhole(tx *db.Tx, r *db.Record, f *flight, result link.Result) {
	taken := len(result.PartIDs)
	parts := taken
	if result.Outcome != link.Accepted {
		parts++
	}
	// The carrier may have cut it into more parts than we would.
	for part := len(r.Attempts[f.attempt].Parts); part < parts && r.MayAddPart(f.attempt); part++ {
		f.link.carrier.rate.Take(1, tx.Clock())
		tx.Record(r, timeline.Event{Kind: timeline.KindDispatched, Attempt: f.attempt, Part: part})
	}
	for part := range r.Attempts[f.attempt].Parts {
		f.part = part
		own := result
		own.CarrierID = ""
		if part < taken {
			own = link.Result{Outcome: link.Accepted, CarrierID: result.PartIDs[part]}
		}
		o.recordPart(tx, r, f, own)
	}
}

// kindChanged reports whether an attempt that has not begun was planned for another kind of carrier than the link is now.
func kindChanged(r *db.Record, l *attached, mayRecut bool) bool {
	a := r.Current()
	if a.Begun() || (!a.Whole && !l.carrier.OverHTTP) {
		return false
	}
	plan, err := l.Plan(r.Message, l.carrier.Carrier, mayRecut)
	return err != nil || plan.Whole != a.Whole
}

// passOn leaves a message that its carrier cannot carry to the route's other carriers. It reports false if none is left.
func passOn(tx *db.Tx, r *db.Record, rule *route.Rule, c *carrier, why error) bool {
	if !rule.HasOther(r.Avoid, c.Name) {
		return false
	}
	if a := r.Current(); a == nil || a.Carrier != c.Name {
		tx.Record(r, timeline.Event{Kind: timeline.KindAssigned, Carrier: c.Name, Plan: timeline.Plan{Parts: cmp.Or(len(r.Segments), 1)}})
	}
	tx.Record(r, timeline.Event{Kind: timeline.KindRerouted, Carrier: c.Name, Reason: why.Error()})
	return true
}
