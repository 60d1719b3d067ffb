package credit

import (
	"bytes"
	"context"

	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// allFunds has a document for each account that has ever had credit or a debt, under its name.
const allFunds = shared.Collection[funds]("credit")

// funds is an account's credit, and where it is.
type funds struct {
	Credited price.Amount     `json:"credited"` // the sum of its entries
	Entries  int              `json:"entries"`
	Shares   map[uint16]share `json:"shares,omitempty"` // by journal

	// Low is the balance that was found below the account's mark, if one was since the last credit.
	Low *price.Amount `json:"low,omitempty"`
}

// A share is what one journal may spend in all: what it was granted, less what it has returned.
type share struct {
	Granted  price.Amount `json:"granted"`
	Returned price.Amount `json:"returned"`
	// LowBalances is how many the journal is to have announced.
	LowBalances int64 `json:"low_balances,omitempty"`
}

func (s share) limit() price.Amount { return s.Granted - s.Returned }

func readFunds(d *shared.Documents, name string) (funds, error) {
	f, err := allFunds.Get(d, name)
	if f == nil {
		return funds{}, err
	}
	return *f, nil
}

// pool returns what no journal has been granted.
func (f *funds) pool(overdraft price.Amount) price.Amount {
	pool := f.Credited + overdraft
	for _, s := range f.Shares {
		pool -= s.limit()
	}
	return pool
}

func (f *funds) setShare(journal uint16, s share) {
	if s == f.Shares[journal] {
		return
	}
	if f.Shares == nil {
		f.Shares = make(map[uint16]share)
	}
	f.Shares[journal] = s
}

func (f *funds) grant(journal uint16, amount price.Amount) {
	s := f.Shares[journal]
	s.Granted += amount
	f.setShare(journal, s)
}

// An edit is a change to an account's funds while it is being decided.
type edit struct {
	funds
	documents *shared.Documents
	more      []shared.Document // to be written with the funds

	freed  price.Amount // what this journal had returned, and the funds did not show until now
	unused price.Amount // of this journal's share, beside what is held
}

// edit changes an account's funds through write, which is one of the edits of [Shared]. Each
// edit first writes down what this journal has returned, and what it has spent beyond its share.
func (e *Escrow) edit(ctx context.Context, write func(context.Context, Decision) error, name string, change func(*edit) error) error {
	returned, err := e.returnedOnDisk(ctx, name)
	if err != nil {
		return err
	}
	return write(ctx, func(d *shared.Documents) ([]shared.Document, error) {
		f, err := readFunds(d, name)
		if err != nil {
			return nil, err
		}
		before, err := allFunds.Put(name, f)
		if err != nil {
			return nil, err
		}
		x := &edit{funds: f, documents: d}
		e.updateShare(x, name, returned)
		if err := change(x); err != nil {
			return nil, err
		}
		after, err := allFunds.Put(name, x.funds)
		if err != nil || bytes.Equal(before.Body, after.Body) {
			return nil, err
		}
		return append(x.more, after), nil
	})
}

func (e *Escrow) updateShare(x *edit, name string, returned price.Amount) {
	s := x.Shares[e.journal]
	x.freed = max(returned-s.Returned, 0)
	s.Returned += x.freed
	e.options.DB.Do(func(tx *db.Tx) {
		debt := max(-s.unused(tx, name), 0)
		s.Granted += debt
		x.unused = s.unused(tx, name) - e.account(tx, name).held
	})
	x.setShare(e.journal, s)
}

// returnedOnDisk returns what this journal has given up of an account's credit, and no crash can give back to it.
func (e *Escrow) returnedOnDisk(ctx context.Context, name string) (returned price.Amount, err error) {
	published := false
	e.options.DB.Do(func(tx *db.Tx) {
		returned = returnedBy(tx, name)
		published = returned <= e.account(tx, name).share.Returned
	})
	if published {
		return returned, nil
	}
	return returned, e.options.DB.Commit(ctx, func(*db.Tx) error { return nil })
}
