// Package routing explains where a message would go, without sending one.
package routing

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/admit"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
)

// ErrWhichAccount reports that no account was named, and there is not just one.
var ErrWhichAccount = errors.New("say which account sends it")

// Explanation says where a message would go, and why.
type Explanation struct {
	Account string `json:"account"`
	From    string `json:"from"` // as the carrier would get it
	To      string `json:"to"`   // likewise
	// Refusal is why the message would not be taken, if so.
	Refusal  string          `json:"refusal,omitempty"`
	Verdicts []route.Verdict `json:"routes"`
	Carriers []Candidate     `json:"carriers"`

	// Price is what the account pays for one part, if it has a price.
	Price      string `json:"price,omitempty"`
	PriceBasis string `json:"price_basis,omitempty"`
	Currency   string `json:"currency,omitempty"`
	// Chosen is the carrier for the next such message, and Choice says why, if costs or delivery decide that.
	Chosen   string   `json:"chosen,omitempty"`
	Choice   string   `json:"choice,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// Candidate is a carrier that a message may take.
type Candidate struct {
	Name   string `json:"name"`
	Tier   int    `json:"tier"`
	Weight int    `json:"weight"`
	Health string `json:"health,omitempty"` // if the gateway is running
	// Percent is its share of such messages at present, or with every carrier working if the gateway is not running.
	Percent float64 `json:"percent"`

	// Cost is what it charges for one part, if its price list says.
	Cost       string `json:"cost,omitempty"`
	CostBasis  string `json:"cost_basis,omitempty"`
	PassedOver bool   `json:"passed_over,omitempty"` // it delivers too little to this country
	AtLoss     bool   `json:"at_loss,omitempty"`     // the route leaves it out for its cost
}

// Explain routes a message on paper. The account may be empty if there is only one, and live, which is by carrier, may be nil.
func Explain(s *settings.Snapshot, live map[string]Standing, account, from, to string) (Explanation, error) {
	a := s.AccountOrOnly(account)
	if a == nil && account == "" {
		return Explanation{}, ErrWhichAccount
	} else if a == nil {
		return Explanation{}, fmt.Errorf("there is no account %q", account)
	}
	from = cmp.Or(from, a.Config.Sender)
	numbers := number.ReaderFor(a.Config)
	source := numbers.Sender(timeline.Address{Addr: from})
	dest := numbers.Recipient(timeline.Address{Addr: to})
	x := Explanation{Account: a.Name, From: from, To: dest.Key(), Carriers: []Candidate{}}
	table := route.New(s)
	sender := source.Key()
	rule := table.Match(x.Account, sender, x.To)
	x.Verdicts = table.Explain(x.Account, sender, x.To)
	if refused := admit.CheckAddresses(a, source, dest, rule); refused != nil {
		x.Refusal = refused.Reason
		return x, nil
	}
	newFrom, newTo := rule.Rewrite(x.To)
	x.From = cmp.Or(newFrom, x.From)
	x.To = cmp.Or(newTo, x.To)

	for _, t := range rule.Carriers {
		x.Carriers = append(x.Carriers, Candidate{Name: t.Name, Tier: t.Tier, Weight: t.Weight, Health: live[t.Name].Health})
	}
	slices.SortStableFunc(x.Carriers, func(a, b Candidate) int { return cmp.Compare(a.Tier, b.Tier) })
	share(x.Carriers)
	x.addPrices(s, live, rule, dest)
	return x, nil
}

// share divides the traffic among the working carriers of the first tier that has any.
func share(candidates []Candidate) {
	var working []*Candidate
	total := 0
	for i := range candidates {
		if c := &candidates[i]; c.Health != route.Down.String() && c.Health != route.Failing.String() && (working == nil || working[0].Tier == c.Tier) {
			working = append(working, c)
			total = total + c.Weight
		}
	}
	for _, c := range working {
		c.Percent = 100 * float64(c.Weight) / float64(total)
	}
}
