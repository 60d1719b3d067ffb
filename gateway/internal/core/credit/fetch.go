package credit

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

const (
	// fetchWithin bounds a request's wait for credit that is not in this journal's share.
	fetchWithin = 5 * time.Second
	// After a failure, requests are turned away for retryAfter without another try, so that a bind's other work goes on.
	retryAfter = time.Second
	// maxBackoff bounds the random wait that keeps two journals from taking the same credit from each other in turn.
	maxBackoff = 20 * time.Millisecond
	// maxDraw bounds what is drawn ahead of need. It keeps the sums of a share far from overflowing.
	maxDraw = 10_000_000 * price.Unit
)

var (
	errNoCredit   = refusal.New(refusal.NoCredit, "the account has too little credit for this request")
	errOutOfReach = refusal.New(refusal.Unavailable, "the account's credit cannot be reached at present")
)

// A verdict is the most that an account could spend, as one survey found.
type verdict struct {
	survey    uint64
	available price.Amount
}

// Hold brings an amount of a prepaid account's credit to this journal, and keeps it for the caller until [Escrow.Release].
func (e *Escrow) Hold(a *settings.Account, amount price.Amount) *refusal.Refusal {
	ctx, cancel := context.WithTimeout(context.Background(), fetchWithin)
	defer cancel()
	var known *account
	e.options.DB.Do(func(tx *db.Tx) { known = e.account(tx, a.Name) })
	earlierSurveys := known.surveys.Load()
	select {
	case known.turn <- struct{}{}:
		defer func() { <-known.turn }()
	case <-ctx.Done():
		return errOutOfReach
	}
	switch {
	case e.tryHold(a, amount):
		return nil
	case known.latest.survey > earlierSurveys && known.latest.available < amount:
		return errNoCredit
	case time.Since(known.failed) < retryAfter:
		return errOutOfReach
	}
	switch err := e.fetch(ctx, a, known, amount); {
	case err == nil:
		return nil
	case errors.Is(err, errNoCredit):
		return errNoCredit
	default:
		known.failed = time.Now()
		e.options.DB.Logger.Warn("an account's credit cannot be reached, so its requests must be tried again", "account", a.Name, "error", err)
		return errOutOfReach
	}
}

// Release ends a hold. What the caller spends in the same transaction, nobody can have taken first.
func (e *Escrow) Release(tx *db.Tx, name string, amount price.Amount) {
	e.account(tx, name).held -= amount
}

// Check returns the refusal that [Escrow.Hold] would give, and moves no credit.
func (e *Escrow) Check(a *settings.Account, amount price.Amount) *refusal.Refusal {
	ctx, cancel := context.WithTimeout(context.Background(), fetchWithin)
	defer cancel()
	switch b, err := e.Balance(ctx, a.Name); {
	case err != nil:
		return errOutOfReach
	case b.Available(a.Overdraft) < amount:
		return errNoCredit
	default:
		return nil
	}
}

func (e *Escrow) tryHold(a *settings.Account, amount price.Amount) (held bool) {
	e.options.DB.Do(func(tx *db.Tx) {
		held = e.Spare(tx, a) >= amount
		if held {
			e.account(tx, a.Name).held += amount
		}
	})
	return held
}

// fetch returns nil once the amount is held.
func (e *Escrow) fetch(ctx context.Context, a *settings.Account, known *account, amount price.Amount) error {
	if err := e.collectDebts(ctx, a.Name); err != nil {
		return err
	}
	for round := 0; ; round++ {
		if err := e.draw(ctx, a, amount); err != nil {
			return err
		}
		if e.tryHold(a, amount) {
			return nil
		}
		if err := backOff(ctx, round); err != nil {
			return err
		}
		number := known.surveys.Add(1)
		available, err := e.recall(ctx, a, amount)
		if errors.Is(err, errNoCredit) {
			known.latest = verdict{survey: number, available: available}
		}
		if err != nil {
			return err
		}
	}
}

func backOff(ctx context.Context, round int) error {
	if round > 0 {
		sleep.For(ctx, rand.N(maxBackoff))
	}
	return ctx.Err()
}

// usualDraw returns what a journal takes of a pool at a time. In a cluster, half is left even if all take theirs.
func (e *Escrow) usualDraw(pool price.Amount) price.Amount {
	if e.options.Peers != nil {
		pool /= price.Amount(2 * e.options.Peers.CountJournals())
	}
	return min(pool, maxDraw)
}

// runsLow reports whether a journal with so much left of its share should draw ahead of need.
func (e *Escrow) runsLow(left, pool price.Amount) bool {
	return pool > 0 && left < e.usualDraw(pool)/2
}

// draw takes from the pool what this journal lacks of an amount, if the pool has that, and more if the journal runs low.
func (e *Escrow) draw(ctx context.Context, a *settings.Account, amount price.Amount) error {
	return e.edit(ctx, e.options.Shared.EditWithoutWaiting, a.Name, func(x *edit) error {
		pool := x.pool(a.Overdraft)
		switch lack := amount - x.unused; {
		case lack > pool:
		case lack > 0 || e.runsLow(x.unused, pool):
			x.grant(e.journal, max(lack, e.usualDraw(pool)))
		}
		return nil
	})
}

// recall has other journals hand over what this journal and the pool together lack of an amount. It returns the most that
// the account has in all, with errNoCredit if that is too little. The caller must have caught up with the documents.
func (e *Escrow) recall(ctx context.Context, a *settings.Account, amount price.Amount) (available price.Amount, err error) {
	f, err := readFunds(e.options.Shared.Documents(), a.Name)
	if err != nil {
		return 0, err
	}
	s := e.survey(ctx, Question{Account: a.Name}, slices.Collect(maps.Keys(f.Shares)))
	available = f.Credited + a.Overdraft
	for _, journal := range s.gone {
		available -= f.Shares[journal].limit() // nobody can say how much of it was spent
	}
	unused := make(map[uint16]price.Amount)
	for journal, uses := range s.answers {
		available -= uses[a.Name].total()
		unused[journal] = f.Shares[journal].limit() - uses[a.Name].total()
	}
	if available < amount {
		return available, e.confirmShortage(ctx, a.Name, f.Entries)
	}
	lack := amount - f.pool(a.Overdraft) - unused[e.journal]
	delete(unused, e.journal)
	richestFirst := func(x, y uint16) int { return cmp.Compare(unused[y], unused[x]) }
	for _, journal := range slices.SortedFunc(maps.Keys(unused), richestFirst) {
		if lack <= 0 || unused[journal] <= 0 {
			break
		}
		if _, err := e.ask(ctx, journal, Question{Account: a.Name, Settle: true, Wants: lack}); err != nil {
			return available, err
		}
		lack -= unused[journal]
	}
	if lack > 0 {
		return available, s.err
	}
	return available, nil
}

// confirmShortage returns errNoCredit if an account still has so many entries. Otherwise a survey has counted what later credit paid for.
func (e *Escrow) confirmShortage(ctx context.Context, name string, entries int) error {
	if e.options.Peers != nil {
		if err := e.options.Shared.CatchUp(ctx); err != nil {
			return err
		}
	}
	f, err := readFunds(e.options.Shared.Documents(), name)
	if err == nil && f.Entries == entries {
		return errNoCredit
	}
	return err
}

// collectDebts has every journal write down what an account spent there before it became prepaid, if it has just become so.
func (e *Escrow) collectDebts(ctx context.Context, name string) error {
	wasPostpaid := false
	e.options.DB.Do(func(tx *db.Tx) { wasPostpaid = e.account(tx, name).wasPostpaid })
	if !wasPostpaid {
		return nil
	}
	if s := e.survey(ctx, Question{Account: name, Settle: true}, nil); s.err != nil {
		return s.err
	}
	if err := e.options.Shared.CatchUp(ctx); err != nil {
		return err
	}
	e.options.DB.Do(func(tx *db.Tx) { e.account(tx, name).wasPostpaid = false })
	return nil
}
