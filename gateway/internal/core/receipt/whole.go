package receipt

import (
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// coverParts gives the outcome of one part to the others that the carrier has, if it sends one receipt for a whole message.
// It follows each receipt, and also each response, since the receipt may overtake that of a later part.
func (c *carrier) coverParts(tx *db.Tx, r *db.Record, attempt int) {
	if r.Attempts[attempt].Whole && !c.OneReceipt {
		coverUnnamed(tx, r, attempt)
	}
	if !c.OneReceipt {
		return
	}
	// A part that was refused has an outcome too, but no id.
	i := slices.IndexFunc(r.Attempts[attempt].Parts, func(p timeline.Part) bool { return p.Step == timeline.Settled && p.CarrierID != "" })
	if i < 0 {
		return
	}
	reported := r.Attempts[attempt].Parts[i]
	for part := range r.Attempts[attempt].Parts {
		if r.Attempts[attempt].Parts[part].Step == timeline.Taken && r.State != reported.Outcome {
			tx.Record(r, timeline.Event{
				Kind: timeline.KindReceipt, Attempt: attempt, Part: part, State: reported.Outcome, Error: reported.Error,
				Reason: "the carrier's one receipt stands for all parts",
			})
		}
	}
}

// coverUnnamed delivers the parts of a whole text that the carrier gave no id, once all that have one are delivered.
func coverUnnamed(tx *db.Tx, r *db.Record, attempt int) {
	parts := r.Attempts[attempt].Parts
	if parts[0].CarrierID == "" || slices.ContainsFunc(parts, func(p timeline.Part) bool { return p.CarrierID != "" && p.Outcome != timeline.Delivered }) {
		return
	}
	for part := range parts {
		if parts[part].Step == timeline.Taken {
			tx.Record(r, timeline.Event{
				Kind: timeline.KindReceipt, Attempt: attempt, Part: part, State: timeline.Delivered, Reason: "the carrier's receipt stands for all parts",
			})
		}
	}
}

// InDoubt follows the event in which a part's response was given up on. Its message's one receipt may have come already.
func (m *Matcher) InDoubt(tx *db.Tx, r *db.Record, e *timeline.Event) {
	if c := m.carrier(r.Attempts[e.Attempt].Carrier); c != nil {
		c.coverParts(tx, r, e.Attempt)
	}
}
