package credit

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// upkeepEvery bounds how often the journals are asked whether an account's balance is low.
const upkeepEvery = 50 * time.Millisecond

// markDue has [Escrow.Run] look at an account soon.
func (e *Escrow) markDue(_ *db.Tx, name string) {
	e.due[name] = struct{}{}
	select {
	case e.wake <- struct{}{}:
	default:
	}
}

// Run does the work that no request waits for, until ctx ends: it draws ahead of need, finishes
// what a crash has interrupted, and announces low balances. It sleeps unless a prepaid account is in use.
func (e *Escrow) Run(ctx context.Context) {
	for {
		select {
		case <-e.wake:
		case <-ctx.Done():
			return
		}
		pause := upkeepEvery
		if err := e.Upkeep(ctx); err != nil && ctx.Err() == nil {
			e.options.DB.Logger.Debug("the upkeep of an account's credit is tried again", "error", err)
			pause = retryAfter
		}
		sleep.For(ctx, pause)
	}
}

// Upkeep is one round of [Escrow.Run]. An account for which it fails stays due.
func (e *Escrow) Upkeep(ctx context.Context) (failure error) {
	var names []string
	e.options.DB.Do(func(tx *db.Tx) {
		if tx.Format() >= db.MoneyFrom {
			names = slices.Collect(maps.Keys(e.due))
		}
		clear(e.due)
	})
	for _, name := range names {
		a := e.options.Settings.Load().Account(name)
		if a == nil || !a.Prepaid {
			continue
		}
		if err := e.keepUp(ctx, a); err != nil {
			failure = err
			e.options.DB.Do(func(tx *db.Tx) { e.markDue(tx, name) })
		}
	}
	return failure
}

func (e *Escrow) keepUp(ctx context.Context, a *settings.Account) error {
	if err := e.collectDebts(ctx, a.Name); err != nil {
		return err
	}
	var draws, mayBeLow bool
	var entries int
	e.options.DB.Do(func(tx *db.Tx) {
		known := e.account(tx, a.Name)
		e.announceLowBalance(tx, a)
		left := known.share.unused(tx, a.Name)
		inUse := known.share.Granted > 0 || e.options.Peers == nil
		outdated := left < 0 || returnedBy(tx, a.Name) > known.share.Returned
		draws = outdated || (inUse && e.runsLow(left, known.pool+a.Overdraft))
		mayBeLow = known.mayBeLow(a, left)
		entries = known.funds.Entries
	})
	if draws {
		if err := e.draw(ctx, a, 0); err != nil {
			return err
		}
	}
	if mayBeLow {
		return e.checkLowBalance(ctx, a, entries)
	}
	return nil
}

// mayBeLow reports whether the balance is below the account's mark if the other journals have used up their shares.
// An account that has never had credit is not low, and one that is known to be stays so until its next credit.
func (known *account) mayBeLow(a *settings.Account, left price.Amount) bool {
	return a.LowBalance > 0 && known.funds.Low == nil && known.funds.Entries > 0 && known.pool+left < a.LowBalance
}

// checkLowBalance asks for the balance, unless the account has had further entries by then.
// If several journals find it low, the first to write that down is the one to announce it.
func (e *Escrow) checkLowBalance(ctx context.Context, a *settings.Account, entries int) error {
	b, err := e.Balance(ctx, a.Name)
	if err != nil || b.Amount() >= a.LowBalance {
		return err
	}
	var announced int64
	e.options.DB.Do(func(tx *db.Tx) { announced = tx.Count(store.LowBalances.Of(a.Name)) })
	err = e.edit(ctx, e.options.Shared.EditWithoutWaiting, a.Name, func(x *edit) error {
		if x.Low == nil && x.Entries == entries {
			x.Low = new(b.Amount())
			s := x.Shares[e.journal]
			s.LowBalances = announced + 1
			x.setShare(e.journal, s)
		}
		return nil
	})
	e.options.DB.Do(func(tx *db.Tx) { e.announceLowBalance(tx, a) })
	return err
}

// announceLowBalance records the announcement that the document asks of this journal, unless the journal has it or credit has come since.
func (e *Escrow) announceLowBalance(tx *db.Tx, a *settings.Account) {
	known := e.account(tx, a.Name)
	if known.funds.Low == nil || known.share.LowBalances <= tx.Count(store.LowBalances.Of(a.Name)) {
		return
	}
	balance := *known.funds.Low
	e.options.DB.Logger.Warn("an account's balance is low", "account", a.Name, "balance", balance.String(), "low_balance", a.LowBalance.String())
	tx.Record(tx.New(), timeline.Event{
		Kind: timeline.KindLowBalance, Envelope: &timeline.Envelope{Account: a.Name, Hook: a.BalanceHook()},
		Amount: int64(balance), Name: e.options.Settings.Load().Currency,
	})
}
