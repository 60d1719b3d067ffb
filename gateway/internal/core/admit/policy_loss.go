package admit

import (
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// noLoss refuses a message that every carrier of its route would send at a loss, if the route does not allow that.
type noLoss struct {
	free
	settings *settings.Current
	routes   *route.Current
}

func (p noLoss) Check(tx *db.Tx, r *Request) *refusal.Refusal {
	if r.Account.Prices == nil || r.Replaces != nil {
		return nil
	}
	for _, m := range r.Open {
		rule, _ := p.routes.Load().ByKey(m.Route)
		if rule != nil && !rule.Affords(p.settings.Load(), route.SubjectOf(m.Envelope), "", "", tx.Clock()) {
			r.Refuse(m, refusal.New(refusal.NoPrice, route.AtLossReason))
		}
	}
	return nil
}
