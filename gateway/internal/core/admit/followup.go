package admit

import (
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Reply sends what a service has answered to a handset, and returns its group, or zero if it has no recipient.
func (g *Gate) Reply(tx *db.Tx, a *settings.Account, o *request.Order) timeline.ID {
	return g.sendOwn(tx, g.expand(o, a, Gateway, tx.Clock()), nil)
}

// FollowUp sends the follow-ups that are due, and returns their groups.
//
// Their question has reserved parts and credit, and neither a cap nor the balance keeps back those that it covers. They can need more
// only if they quote a text that was replaced by a longer one, or a price has risen. A watch that began without a cap holds no parts, and no cap applies.
func (g *Gate) FollowUp(tx *db.Tx, a *settings.Account, due []request.FollowUp, asked *timeline.Question) (groups []timeline.ID) {
	left := asked.Reserved
	credit := price.Amount(asked.ReservedCredit)
	for _, f := range due {
		x := g.expand(f.Order, a, Gateway, tx.Clock())
		if f.Refusal == nil {
			left -= x.request.Parts() + x.request.FollowUpParts
		}
		x.request.Reserved = asked.Reserved == 0 || left >= 0
		x.request.ReservedCredit = credit
		if group := g.sendOwn(tx, x, f.Refusal); group != 0 {
			groups = append(groups, group)
		}
		credit = max(credit-x.request.Price()-x.question.followUpPrice(), 0)
	}
	return groups
}

// sendOwn records an order that the gateway makes itself. With a fault, or where a policy forbids it, its messages are recorded as refused.
func (g *Gate) sendOwn(tx *db.Tx, x *order, fault *refusal.Refusal) timeline.ID {
	if len(x.To) == 0 {
		return 0
	}
	if fault == nil {
		fault = g.admit(tx, &x.request)
		if fault != nil {
			x.question = nil // nothing is reserved for what would follow it
		}
	}
	if fault != nil {
		for _, m := range x.request.Open {
			shorten(m.Envelope)
			m.Refusal = fault
		}
	}
	return g.record(tx, x).IDs[0]
}
