package ledger

import (
	"context"
	"errors"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// Charges are what one journal has charged an account, less refunds, and what it has reserved for follow-ups.
type Charges struct {
	Spent, Reserved price.Amount
}

// Recounted has an account's charges as the running sums have them, and as its messages do.
type Recounted struct {
	Running, Counted Charges
}

// recountedCharges are those of each account that has any.
type recountedCharges map[string]Recounted

// chargesOf begins a recount with the running sums, and with what was charged for messages that are no longer stored.
func chargesOf(counts store.Counts) recountedCharges {
	all := make(recountedCharges)
	for counter, n := range counts {
		r := all[counter.Account]
		switch sum, _ := counter.Sum(); sum {
		case store.Spent:
			r.Running.Spent = price.Amount(n)
		case store.ReservedCredit:
			r.Running.Reserved = price.Amount(n)
		case store.SpentOnRemoved:
			r.Counted.Spent = price.Amount(n)
		default:
			continue
		}
		all[counter.Account] = r
	}
	return all
}

func (all recountedCharges) add(m *timeline.Message) {
	reserved := store.ContributionOf(m).Credit
	if m.Charge == 0 && reserved == 0 {
		return
	}
	r := all[m.Account]
	r.Counted.Spent += price.Amount(m.Charge)
	r.Counted.Reserved += price.Amount(reserved)
	all[m.Account] = r
}

// SpentSince passes an account's rows of usage from a time on to visit, in order, and returns what the
// account has spent in all. Both are as of one moment, which follows every event that was recorded before the call.
func SpentSince(ctx context.Context, d *db.DB, account string, from time.Time, visit func(store.UsageKey, *store.Usage)) (spent price.Amount, err error) {
	if err := d.WaitStored(ctx, nil); err != nil {
		return 0, err
	}
	stored := d.Store.Snapshot()
	defer func() { err = errors.Join(err, stored.Close()) }()
	n, err := stored.Count(store.Spent.Of(account))
	if err != nil {
		return 0, err
	}
	return price.Amount(n), stored.UsageFrom(store.SlotOf(timeline.At(from)), func(key store.UsageKey, row *store.Usage) error {
		if key.Account == account {
			visit(key, row)
		}
		return ctx.Err()
	})
}
