package admit

import (
	"cmp"

	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Preview is where one message of an order would go.
type Preview struct {
	Route    string
	Carriers []string
	Price    *price.Amount    // of all its parts, if it has one
	Refusal  *refusal.Refusal // its own, or that of a limit which the whole order would meet at present
}

// DryRun checks an order as [Gate.Send] does, and neither charges nor records anything. It returns a refusal for a fault in the order itself.
func (g *Gate) DryRun(o *request.Order) (previews []Preview, refused *refusal.Refusal) {
	p := g.DB.Prefetch()
	x := g.prepare(p, o)
	var limit *refusal.Refusal
	p.Do(func(tx *db.Tx) {
		if x == nil {
			refused = errNoAccount
			return
		}
		limit = g.check(tx, &x.request)
		if limit != nil && limit.Field != "" {
			refused = limit
			return
		}
		for _, m := range x.request.Messages {
			rule, _ := g.Routes.Load().ByKey(m.Route)
			preview := Preview{Route: rule.Label(), Refusal: m.Refusal}
			if m.Priced {
				preview.Price = new(price.Amount(m.Price))
			}
			for _, target := range rule.Carriers {
				preview.Carriers = append(preview.Carriers, target.Name)
			}
			previews = append(previews, preview)
		}
	})
	if limit == ErrShort {
		limit = g.Credit.Check(x.request.Account, x.request.creditNeeded())
	}
	for i := range previews {
		previews[i].Refusal = cmp.Or(previews[i].Refusal, limit)
	}
	return previews, refused
}
