package admit

import (
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Credit is that of prepaid accounts, of which this journal has a share. See package credit.
type Credit interface {
	// Spare returns what the account can spend through this journal at once.
	Spare(*db.Tx, *settings.Account) price.Amount
	// Spending is told what the account is about to be charged.
	Spending(*db.Tx, *settings.Account, price.Amount)
	// Hold brings an amount to this journal and keeps it until Release, or says why it cannot. It is called outside any transaction.
	Hold(*settings.Account, price.Amount) *refusal.Refusal
	Release(tx *db.Tx, account string, amount price.Amount)
	// Check returns the refusal that Hold would give. It is called outside any transaction.
	Check(*settings.Account, price.Amount) *refusal.Refusal
}

var (
	// ErrShort says that this journal's share of the credit is too small for a request. It is final only for one that cannot wait.
	ErrShort = refusal.New(refusal.NoCredit, "the account has too little credit for this request")

	errCreditNeedsFormat = refusal.New(refusal.Unavailable, "a prepaid account can send once every node of the cluster has been upgraded")
)

// prepaid refuses a request that the account cannot pay for, with its follow-ups. It is the
// last policy, so that a request waits for credit only if nothing else stands in its way.
type prepaid struct{ credit Credit }

func (p prepaid) Check(tx *db.Tx, r *Request) *refusal.Refusal {
	if !r.Account.Prepaid {
		return nil
	}
	if tx.Format() < db.MoneyFrom {
		return errCreditNeedsFormat
	}
	if need := r.creditNeeded(); need > 0 && need > p.credit.Spare(tx, r.Account) {
		return ErrShort
	}
	return nil
}

func (p prepaid) Charge(tx *db.Tx, r *Request) {
	if r.Account.Prepaid {
		p.credit.Spending(tx, r.Account, r.Price()+r.FollowUpPrice)
	}
}

func (r *Request) creditNeeded() price.Amount { return r.Price() + r.FollowUpPrice - r.ReservedCredit }
