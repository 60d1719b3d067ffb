// Package credit keeps prepaid accounts from spending more than they have, through however many journals.
//
// An account's balance is its credits, which are documents, less what each journal has charged it, which follows from
// events. So that the gate need ask nobody, credit is held in escrow. The account's document grants each journal a share,
// and a journal spends only its own. It draws more from the pool of what is not granted, ahead of need. When the pool is
// empty it asks the other journals, which hand over what they have not used. A single gateway is a cluster of one.
//
// A share is two sums that only grow. What is granted is written to the document first. What is returned is written to the journal
// first, and to the document once that is on the disk. So whatever a crash or a takeover leaves undone only holds credit back,
// until the journal next edits the document.
//
// A request is refused for want of credit only on the word of the journals, asked after it came. If one that may
// hold the credit does not answer, the request gets a status that lets it be tried again.
package credit

import (
	"bytes"
	"context"
	"encoding/json"
	"sync/atomic"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// A Decision returns the documents to write, given all that are in force. It may be asked again.
type Decision = func(*shared.Documents) ([]shared.Document, error)

// Shared is the gateway's documents, as one journal has them.
type Shared interface {
	Documents() *shared.Documents
	// CatchUp puts in force what any journal has written by now.
	CatchUp(context.Context) error
	// Edit catches up, and then writes what is decided unless another edit has come between. It returns once the other journals have been told.
	Edit(context.Context, Decision) error
	// EditWithoutWaiting is Edit, but returns once the change is in force here.
	EditWithoutWaiting(context.Context, Decision) error
}

// Options configure [New].
type Options struct {
	DB       *db.DB
	Settings *settings.Current
	Shared   Shared
	Peers    Peers // nil for a single gateway
}

// Escrow is one journal's part in its accounts' credit. The methods that take no transaction must not be called in one.
type Escrow struct {
	options Options
	journal uint16
	wake    chan struct{}

	// These are used only in transactions.
	accounts map[string]*account
	due      map[string]struct{} // the accounts that Run has yet to look at
}

// account is what a journal keeps in memory of a prepaid account.
type account struct {
	// These are used only in transactions.
	documents *shared.Documents // that funds was read from
	body      json.RawMessage
	funds     funds
	share     share        // this journal's
	pool      price.Amount // without the overdraft
	held      price.Amount // for requests that have waited for it
	// wasPostpaid is set until the other journals have written down what it spent there without a grant.
	wasPostpaid bool

	surveys atomic.Uint64 // how many have begun
	turn    chan struct{} // holds a token while credit is fetched, and so guards the rest
	latest  verdict
	failed  time.Time // when fetching last did
}

// New returns the escrow of a journal. [Escrow.Configure] comes next.
func New(o Options) *Escrow {
	return &Escrow{options: o, journal: o.DB.Number, wake: make(chan struct{}, 1), accounts: make(map[string]*account), due: make(map[string]struct{})}
}

// Configure follows a change of the settings.
func (e *Escrow) Configure(tx *db.Tx, old, s *settings.Snapshot) {
	for _, a := range s.Accounts {
		if !a.Prepaid {
			continue
		}
		before := old.Account(a.Name)
		if before != nil && !before.Prepaid {
			e.account(tx, a.Name).wasPostpaid = true
		}
		if before == nil || !before.Prepaid || before.LowBalance != a.LowBalance {
			e.markDue(tx, a.Name)
		}
	}
}

// account returns what is known of an account, as of the documents in force.
func (e *Escrow) account(_ *db.Tx, name string) *account {
	known := e.accounts[name]
	if known == nil {
		known = &account{turn: make(chan struct{}, 1)}
		e.accounts[name] = known
	}
	documents := e.options.Shared.Documents()
	if documents == known.documents {
		return known
	}
	known.documents = documents
	if body := allFunds.Body(documents, name); !bytes.Equal(body, known.body) {
		known.body = body
		known.funds, _ = readFunds(documents, name) // without them there is nothing to spend, and the next edit reports why
		known.share = known.funds.Shares[e.journal]
		known.pool = known.funds.pool(0)
	}
	return known
}

// Use is what an account has used in one journal. Nodes exchange it as JSON.
type Use struct {
	Spent    price.Amount `json:"spent"`    // prices less refunds
	Reserved price.Amount `json:"reserved"` // for follow-ups that may yet be sent
}

func (u Use) total() price.Amount { return u.Spent + u.Reserved }

func useOf(tx *db.Tx, name string) Use {
	return Use{Spent: price.Amount(tx.Count(store.Spent.Of(name))), Reserved: price.Amount(tx.Count(store.ReservedCredit.Of(name)))}
}

func returnedBy(tx *db.Tx, name string) price.Amount {
	return price.Amount(tx.Count(store.ReturnedCredit.Of(name)))
}

// unused returns what is left of this journal's share. It is negative if the account has spent without a grant.
func (s share) unused(tx *db.Tx, name string) price.Amount {
	return s.Granted - max(s.Returned, returnedBy(tx, name)) - useOf(tx, name).total()
}

// Spare returns what a prepaid account can spend through this journal at once. It may be negative.
func (e *Escrow) Spare(tx *db.Tx, a *settings.Account) price.Amount {
	known := e.account(tx, a.Name)
	if known.wasPostpaid {
		return 0
	}
	// More has been granted than there is once an overdraft is lowered. Each journal then holds back the whole excess.
	excess := max(-(known.pool + a.Overdraft), 0)
	return known.share.unused(tx, a.Name) - known.held - excess
}

// Spending is told that a prepaid account is about to be charged, so that more is drawn in time and a low balance is noticed.
func (e *Escrow) Spending(tx *db.Tx, a *settings.Account, amount price.Amount) {
	known := e.account(tx, a.Name)
	left := known.share.unused(tx, a.Name) - amount
	if e.runsLow(left, known.pool+a.Overdraft) || known.mayBeLow(a, left) {
		e.markDue(tx, a.Name)
	}
}
