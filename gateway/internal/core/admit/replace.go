package admit

import (
	"cmp"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Replace lets change edit the text, wishes and times of a message that no carrier has. It is one try of w.
func (g *Gate) Replace(tx *db.Tx, r *db.Record, w *CreditWait, change func(*timeline.Envelope) *refusal.Refusal) *refusal.Refusal {
	a := g.Settings.Load().Account(r.Account)
	if r.Segments != nil || r.TimelineFull() || a == nil {
		return refusal.New(refusal.NotReplaceable, "this message cannot be replaced; cancel it and send another")
	}
	with := new(r.Envelope)
	if refused := change(with); refused != nil {
		return refused
	}
	replacement := &Request{Account: a, Messages: []Message{{Envelope: with}}, Replaces: &r.Envelope}
	if refused := g.admitOrWait(tx, replacement, w); refused != nil || replacement.Messages[0].Refusal != nil {
		return cmp.Or(replacement.Messages[0].Refusal, refused)
	}
	applyAccount(tx, with, a)
	tx.Record(r, timeline.Event{Kind: timeline.KindReplaced, Envelope: with})
	return nil
}
