package dispatch

import (
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// addCost gives the event by which a carrier has a part what it charges for that now, if its price list says.
func addCost(tx *db.Tx, event *timeline.Event, r *db.Record, c *carrier, attempt int) {
	if c.Prices == nil || tx.Format() < db.MoneyFrom {
		return
	}
	quote, listed := c.Prices.Lookup(number.International(r.To, r.Attempts[attempt].To), tx.Clock())
	event.Cost, event.Costed = int64(quote.Price), listed
}
