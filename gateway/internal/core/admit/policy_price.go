package admit

import (
	"fmt"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// pricing gives each message of an account with a price list its price, and refuses one that the list has none for.
// The account is charged by the event that has the price, so there is nothing to charge here.
type pricing struct{ free }

func (pricing) Check(tx *db.Tx, r *Request) *refusal.Refusal {
	if r.Replaces != nil {
		keepPriceOfPart(r.Messages[0].Envelope, r.Replaces)
		return nil
	}
	if r.Account.Prices == nil {
		return nil
	}
	for _, m := range r.Open {
		amount, listed := PriceOf(r.Account, m.To, partsCharged(m.Envelope), tx.Clock())
		if !listed {
			r.Refuse(m, errNoPrice(m.To))
		} else if tx.Format() >= db.MoneyFrom {
			m.Price, m.Priced = int64(amount), true
		}
	}
	return nil
}

// partsCharged counts a segment that an application has cut as one part, as its message will.
func partsCharged(m *timeline.Envelope) int {
	if m.Total > 0 {
		return 1
	}
	return m.Units
}

// PriceOf returns what an account pays for so many parts to a handset, or false if its list has no price for that.
func PriceOf(a *settings.Account, to timeline.Address, parts int, at time.Time) (price.Amount, bool) {
	quote, listed := a.Prices.Lookup(number.International(to, ""), at)
	return quote.Price * price.Amount(parts), listed
}

// keepPriceOfPart prices a replacement as its message was priced, whatever the list says by now.
func keepPriceOfPart(with, old *timeline.Envelope) {
	with.Price = old.Price / int64(max(old.Units, 1)) * int64(with.Units)
}

func errNoPrice(to timeline.Address) *refusal.Refusal {
	destination := "this number"
	if country := number.Country(to, ""); country != "" {
		destination = fmt.Sprintf("this number in %s", country)
	}
	return refusal.New(refusal.NoPrice, "the account's price list has no price for "+destination)
}

// Price returns what the request's own messages add to what the account is charged.
func (r *Request) Price() (amount price.Amount) {
	for _, m := range r.Open {
		amount += price.Amount(m.Price)
	}
	if r.Replaces != nil {
		amount -= price.Amount(r.Replaces.Price)
	}
	return amount
}
