package routing

import (
	"fmt"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

// Standing is how a carrier of a running gateway stands.
type Standing struct {
	Health     string
	Hold       shared.Hold
	PassedOver []route.PassedOver
}

func (s Standing) health() route.Health {
	if h, held := route.HealthUnder(s.Hold); held {
		return h
	}
	for h := route.Ready; h <= route.Down; h++ {
		if h.String() == s.Health {
			return h
		}
	}
	return route.Ready
}

// addPrices adds the price and the costs to x, whose carriers are by tier. Where the rule chooses by them, it also gives the shares.
func (x *Explanation) addPrices(s *settings.Snapshot, live map[string]Standing, rule *route.Rule, to timeline.Address) {
	a := s.Account(x.Account)
	now := time.Now()
	subject := route.Subject{To: to}
	if q, found := a.Prices.Lookup(number.International(to, ""), now); found {
		subject.Price, subject.Priced = q.Price, true
		x.Price = q.Price.String()
		x.PriceBasis = q.Basis()
	} else if a.Prices != nil && x.knows(a.Prices) {
		x.Refusal = "the account's price list has no price for this number"
	}
	options := rule.Options(nil, s, subject, now)
	allKnown := true
	for i := range options {
		o, c := &options[i], &x.Carriers[i]
		standing := live[o.Name]
		o.Health = standing.health()
		o.PassedOver = rule.WatchDelivery && slices.ContainsFunc(standing.PassedOver, func(p route.PassedOver) bool { return p.Country == o.Country })
		c.PassedOver, c.AtLoss = o.PassedOver, o.AtLoss
		if o.HasCost {
			c.Cost = o.Cost.Price.String()
			c.CostBasis = o.Cost.Basis()
		}
		if carrier := s.Carrier(o.Name); carrier != nil && carrier.Prices != nil && !x.knows(carrier.Prices) {
			allKnown = false
		}
	}
	if s.Priced {
		x.Currency = s.Currency
	}
	if allKnown && !rule.Affords(s, subject, "", "", now) {
		x.Refusal = "the route refuses a loss, and none of its carriers is known to charge " + x.Price + " or less"
	}
	if rule.PerMessage() {
		x.addChoice(rule, options)
	}
}

// knows reports whether a list has any prices, and warns if not.
func (x *Explanation) knows(list *price.List) bool {
	if len(list.Entries()) > 0 {
		return true
	}
	warning := fmt.Sprintf("the price list %q has not been stored, or is stored in a gateway that is not running", list.Name())
	if !slices.Contains(x.Warnings, warning) {
		x.Warnings = append(x.Warnings, warning)
	}
	return false
}

func (x *Explanation) addChoice(rule *route.Rule, options []route.Option) {
	choice := rule.Pick(options, "", false, false)
	for i, share := range rule.Shares(options, choice) {
		x.Carriers[i].Percent = 100 * share
	}
	if choice.Carrier != "" && x.Refusal == "" {
		x.Chosen = choice.Carrier
		x.Choice = rule.Why(options, choice)
	}
}
