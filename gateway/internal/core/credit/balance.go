package credit

import (
	"context"
	"errors"
	"fmt"

	"github.com/smsgw/smsgw/gateway/internal/model/price"
)

// ErrIncomplete reports that a balance cannot be told, since a part of the cluster does not answer.
var ErrIncomplete = errors.New("a balance needs every journal, and one does not answer")

// Balance is how an account stands in all journals together.
type Balance struct {
	Credited price.Amount
	Use
}

// Amount returns the credits, less the prices, plus the refunds.
func (b Balance) Amount() price.Amount { return b.Credited - b.Spent }

// Available returns what a prepaid account can still spend.
func (b Balance) Available(overdraft price.Amount) price.Amount {
	return b.Amount() + overdraft - b.Reserved
}

// Balance returns an account's balance, with all that was acknowledged before the call.
func (e *Escrow) Balance(ctx context.Context, name string) (Balance, error) {
	balances, err := e.balances(ctx, name)
	return balances[name], err
}

// Balances is [Escrow.Balance] for each account that has a price list.
func (e *Escrow) Balances(ctx context.Context) (map[string]Balance, error) {
	return e.balances(ctx, "")
}

// balances reads the credits last, so that it never has a charge without the credit that paid for it.
func (e *Escrow) balances(ctx context.Context, name string) (map[string]Balance, error) {
	s := e.survey(ctx, Question{Account: name}, nil)
	if s.err == nil {
		s.err = e.options.Shared.CatchUp(ctx)
	}
	if s.err != nil {
		return nil, fmt.Errorf("%w: %w", ErrIncomplete, s.err)
	}
	documents := e.options.Shared.Documents()
	balances := make(map[string]Balance)
	for name := range s.answers[e.journal] {
		f, err := readFunds(documents, name)
		if err != nil {
			return nil, err
		}
		b := Balance{Credited: f.Credited}
		for _, uses := range s.answers {
			b.Spent += uses[name].Spent
			b.Reserved += uses[name].Reserved
		}
		balances[name] = b
	}
	return balances, nil
}
