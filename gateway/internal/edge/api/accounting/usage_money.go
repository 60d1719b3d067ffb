package accounting

import (
	"context"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// addMoney gives a row its amounts, if it has any or the gateway has prices. An account is never given a cost or a margin.
func (r *UsageRow) addMoney(ctx context.Context, u *store.Usage, priced bool) {
	revenue := price.Amount(u[store.Revenue])
	cost := price.Amount(u[store.Cost])
	operator := access.User(ctx).Operator != nil
	if priced || revenue != 0 || (operator && cost != 0) {
		r.Revenue = &revenue
	}
	if r.Revenue != nil && operator {
		r.Cost, r.Margin = &cost, new(revenue-cost)
	}
}

// priced reports whether a report has amounts even where they are zero: for an operator if anybody has a price list, and for an account if it has one.
func (rt *Routes) priced(ctx context.Context, account string) bool {
	s := rt.Engine.Settings()
	if access.User(ctx).Operator != nil {
		return s.Priced
	}
	a := s.Account(account)
	return a != nil && a.Prices != nil
}

// Add adds another row's figures.
func (r *UsageRow) Add(more UsageRow) {
	r.Messages += more.Messages
	r.Parts += more.Parts
	r.Delivered += more.Delivered
	r.Failed += more.Failed
	r.Submitted += more.Submitted
	r.InDoubt += more.InDoubt
	r.Inbound += more.Inbound
	r.BillableParts += more.BillableParts
	r.Revenue = plus(r.Revenue, more.Revenue)
	r.Cost = plus(r.Cost, more.Cost)
	r.Margin = plus(r.Margin, more.Margin)
}

func plus(x, y *price.Amount) *price.Amount {
	switch {
	case x == nil:
		return y
	case y == nil:
		return x
	default:
		return new(*x + *y)
	}
}

// Total returns the sum of the rows. It has an amount if any row does.
func (u Usage) Total() (total UsageRow) {
	for _, r := range u.Rows {
		total.Add(r)
	}
	return total
}

// AmountNames returns the names of the amounts that a report with this total has.
func (r UsageRow) AmountNames() []string {
	switch {
	case r.Cost != nil:
		return []string{"revenue", "cost", "margin"}
	case r.Revenue != nil:
		return []string{"revenue"}
	default:
		return nil
	}
}

// Amounts returns as many of the row's revenue, cost and margin as a report with that total has.
func (r UsageRow) Amounts(total UsageRow) []string {
	amounts := total.AmountNames()
	for i, amount := range []*price.Amount{r.Revenue, r.Cost, r.Margin}[:len(amounts)] {
		amounts[i] = plus(amount, new(price.Amount)).String()
	}
	return amounts
}
