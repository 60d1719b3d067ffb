package request

import (
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
)

// A Pricer returns what so many parts to a handset are charged.
type Pricer func(to timeline.Address, parts int) price.Amount

// FollowUpPrice returns the most that may be charged for what follows an ask to some handsets, at every depth.
// A deadline has only one outcome, so the dearest counts. original is as for [Reader.FollowUpParts].
func (r Reader) FollowUpPrice(ask *Ask, original *timeline.Envelope, handsets []timeline.Address, priceOf Pricer) (dearest price.Amount) {
	if ask == nil || len(handsets) == 0 {
		return 0
	}
	quoted := quotable(original)
	if others := r.othersOrder(ask.plan, longestTaker, handsets[:1], quoted); others != nil && others.Refusal == nil {
		prices := pricesOf(handsets, others.Message.Units, priceOf)
		dearest = sum(prices) - slices.Min(prices) // the one who takes it is not told
	}
	for _, outcome := range [...]timeline.Outcome{timeline.NoResponse, timeline.PartialResponse} {
		var total price.Amount
		for _, f := range r.due(ask.plan, outcome, quoted) {
			if f.Refusal == nil {
				total += sum(pricesOf(f.To, f.Message.Units, priceOf))
			}
			if len(f.To) > 0 {
				f.Message.To = f.To[0]
				total += r.FollowUpPrice(f.Ask, &f.Message, f.To, priceOf)
			}
		}
		dearest = max(dearest, total)
	}
	return dearest
}

func pricesOf(handsets []timeline.Address, parts int, priceOf Pricer) []price.Amount {
	prices := make([]price.Amount, len(handsets))
	for i, to := range handsets {
		prices[i] = priceOf(to, parts)
	}
	return prices
}

func sum(amounts []price.Amount) (total price.Amount) {
	for _, amount := range amounts {
		total += amount
	}
	return total
}
