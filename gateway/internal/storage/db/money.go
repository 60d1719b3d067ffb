package db

import (
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// MoneyFrom is the first format that has prices, costs and credit.
const MoneyFrom = 2

// addToSum changes one of an account's sums, in memory and in the batch of the open frame.
// Like usage, it must be called only for a frame that has not been counted.
func (d *DB) addToSum(sum store.Sum, account string, n int64) {
	if n != 0 {
		d.counts.Add(sum.Of(account), n)
		d.open.changes.Count(sum.Of(account), n)
	}
}

// countCharge counts what an event has changed of a message's charge, in the row of the event's own time.
// So a statement for a period that is over never changes.
func (d *DB) countCharge(m *timeline.Message, row *store.Usage, old, now bill) {
	amount := now.charge - old.charge
	parts := int64(now.billable() - old.billable())
	d.addToSum(store.Spent, m.Account, amount)
	if amount > 0 {
		row[store.Charged] += amount
		row[store.ChargedParts] += parts
	} else {
		row[store.Refunded] -= amount
		row[store.RefundedParts] -= parts
	}
}
