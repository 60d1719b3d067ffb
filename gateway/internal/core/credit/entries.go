package credit

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

const (
	// allEntries has each account's entries, oldest first, in pages that are named ACCOUNT/0, ACCOUNT/1 and so on.
	allEntries = shared.Collection[[]Entry]("credits")
	pageSize   = 50
	// MaxEntries is how many an account can have. Every node keeps them in memory.
	MaxEntries = 100_000
)

// Why an entry is not made.
var (
	ErrOverdraws = errors.New("this correction is more than the account has left; a prepaid account is never overdrawn")
	ErrTooMuch   = fmt.Errorf("an account's credits add up to at most %d, in at most %d entries", price.Max/price.Unit, MaxEntries)

	errKeyReused = refusal.New(refusal.KeyReused, "this key was used for another amount or note")
)

// An Entry is a credit or, if its amount is negative, a correction. It is never changed or removed.
type Entry struct {
	Number int          `json:"number"` // from 1 for each account
	At     time.Time    `json:"at"`
	Amount price.Amount `json:"amount"`
	Note   string       `json:"note,omitempty"`
	By     string       `json:"by"`
	Key    string       `json:"key,omitempty"` // a digest of its idempotency key
}

func pageName(account string, page int) string { return account + "/" + strconv.Itoa(page) }

// Add makes an entry of an amount, a note and who made it, and returns it once it is synced. If the account has had
// the idempotency key before, it returns that entry instead, as repeated. After [db.ErrUnsure] the entry may yet be made.
func (e *Escrow) Add(ctx context.Context, a *settings.Account, entry Entry, key string) (made Entry, repeated bool, err error) {
	if key != "" {
		digest := sha256.Sum256([]byte(key))
		entry.Key = hex.EncodeToString(digest[:16])
	}
	if a.Prepaid && entry.Amount < 0 {
		if err := e.collectDebts(ctx, a.Name); err != nil {
			return made, false, fmt.Errorf("%w: %w", ErrIncomplete, err)
		}
	}
	for round, began := 0, time.Now(); ; round++ {
		var lack price.Amount // in the pool, for a correction
		err := e.edit(ctx, e.options.Shared.Edit, a.Name, func(x *edit) error {
			earlier, err := x.entryWithKey(a.Name, entry.Key)
			lack, repeated = 0, earlier != nil
			switch {
			case err != nil:
				return err
			case repeated && (earlier.Amount != entry.Amount || earlier.Note != entry.Note):
				return errKeyReused
			case repeated:
				made = *earlier
				return nil
			case a.Prepaid && entry.Amount < 0 && x.pool(a.Overdraft) < -entry.Amount:
				lack = -entry.Amount - x.pool(a.Overdraft)
				return nil
			}
			entry.At = e.options.DB.Clock().UTC().Truncate(time.Millisecond)
			made, err = x.add(a.Name, entry)
			return err
		})
		if err != nil || lack == 0 {
			e.options.DB.Do(func(tx *db.Tx) { e.markDue(tx, a.Name) })
			return made, repeated, err
		}
		if time.Since(began) > fetchWithin {
			return made, false, errOutOfReach
		}
		if err := errors.Join(backOff(ctx, round), e.refillPool(ctx, a, -entry.Amount, lack)); err != nil {
			return made, false, err
		}
	}
}

// refillPool works towards a pool that has the amount of a correction, of which it now lacks some.
func (e *Escrow) refillPool(ctx context.Context, a *settings.Account, amount, lack price.Amount) error {
	switch _, err := e.recall(ctx, a, amount); {
	case errors.Is(err, errNoCredit):
		return ErrOverdraws
	case err != nil:
		return fmt.Errorf("%w: %w", ErrIncomplete, err)
	}
	if err := e.options.Shared.CatchUp(ctx); err != nil {
		return fmt.Errorf("%w: %w", ErrIncomplete, err)
	}
	return e.giveUp(a.Name, func(price.Amount) price.Amount { return lack })
}

func (x *edit) add(account string, entry Entry) (Entry, error) {
	credited, fits := x.Credited.Add(entry.Amount)
	if !fits || x.Entries >= MaxEntries {
		return entry, ErrTooMuch
	}
	page, err := readPage(x.documents, account, x.Entries/pageSize, x.Entries)
	if err != nil {
		return entry, err
	}
	entry.Number = x.Entries + 1
	document, err := allEntries.Put(pageName(account, x.Entries/pageSize), append(page, entry))
	x.more = append(x.more, document)
	x.Credited, x.Entries = credited, entry.Number
	if entry.Amount > 0 {
		x.Low = nil
	}
	return entry, err
}

// readPage returns one page of an account that has so many entries in all.
func readPage(d *shared.Documents, account string, page, entries int) ([]Entry, error) {
	stored, err := allEntries.Get(d, pageName(account, page))
	if stored == nil {
		return nil, err
	}
	return (*stored)[:min(len(*stored), entries-page*pageSize)], nil
}

// entryWithKey returns the entry with the digest of an idempotency key, or nil.
func (x *edit) entryWithKey(account, key string) (*Entry, error) {
	for page := 0; key != "" && page*pageSize < x.Entries; page++ {
		if !bytes.Contains(allEntries.Body(x.documents, pageName(account, page)), []byte(key)) {
			continue
		}
		entries, err := readPage(x.documents, account, page, x.Entries)
		if err != nil {
			return nil, err
		}
		for i := range entries {
			if entries[i].Key == key {
				return &entries[i], nil
			}
		}
	}
	return nil, nil
}

// Credited returns the sum of an account's entries, as it is kept beside them.
func Credited(d *shared.Documents, account string) (price.Amount, error) {
	f, err := readFunds(d, account)
	return f.Credited, err
}

// Knows reports whether an account has had credit.
func Knows(d *shared.Documents, account string) bool { return allFunds.Body(d, account) != nil }

// Accounts yields, in no order, the accounts that have had credit.
func Accounts(d *shared.Documents) iter.Seq[string] { return allFunds.Names(d) }

// Entries yields an account's entries, newest first. They are those with numbers below before, unless that is zero.
func Entries(d *shared.Documents, account string, before int) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		f, err := readFunds(d, account)
		count := f.Entries
		if before > 0 {
			count = min(count, before-1)
		}
		for page := (count+pageSize-1)/pageSize - 1; err == nil && page >= 0; page-- {
			var entries []Entry
			entries, err = readPage(d, account, page, count)
			for _, entry := range slices.Backward(entries) {
				if !yield(entry, nil) {
					return
				}
			}
		}
		if err != nil {
			yield(Entry{}, err)
		}
	}
}
