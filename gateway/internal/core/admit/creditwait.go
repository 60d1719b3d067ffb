package admit

import (
	"context"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

const (
	// maxCreditWaits bounds the waits of one request. It needs a second only if its price or the account's overdraft changes meanwhile.
	maxCreditWaits = 5
	// replyWaitsFor outlasts the takeover of a journal that holds the credit.
	replyWaitsFor = 30 * time.Second
)

var errCreditKeepsChanging = refusal.New(refusal.Unavailable, "the account's prices or credit keep changing")

// A CreditWait takes a request through further tries while this journal is short of credit for it. A
// transaction cannot wait, so each try ends with [ErrShort], and [Gate.AwaitCredit] then fetches the credit:
//
//	var w CreditWait
//	for again := true; again; again = g.AwaitCredit(&w) { … }
type CreditWait struct {
	account *settings.Account
	needed  price.Amount // by the try that has just ended
	held    price.Amount // for the next
	waits   int
	refused *refusal.Refusal // what the next is to say if it is short again
}

// AwaitCredit follows each try, outside its transaction, and reports whether another is due.
func (g *Gate) AwaitCredit(w *CreditWait) (again bool) {
	if w.held != 0 { // the try did not get as far as the policies
		g.DB.Do(func(tx *db.Tx) { g.releaseCredit(tx, w) })
	}
	needed := w.needed
	if needed == 0 {
		return false
	}
	w.needed = 0
	w.waits++
	w.refused = errCreditKeepsChanging
	if w.waits < maxCreditWaits {
		w.refused = g.Credit.Hold(w.account, needed)
	}
	if w.refused == nil {
		w.held = needed
	}
	return true
}

// releaseCredit comes just before a try's check, which then finds what was held.
func (g *Gate) releaseCredit(tx *db.Tx, w *CreditWait) {
	if w.held != 0 {
		g.Credit.Release(tx, w.account.Name, w.held)
		w.held = 0
	}
}

// after takes the result of a try's check. It returns [ErrShort] only if another try is due.
func (w *CreditWait) after(r *Request, refused *refusal.Refusal) *refusal.Refusal {
	switch {
	case refused != ErrShort:
		return refused
	case w.refused != nil:
		return w.refused
	default:
		w.account = r.Account
		w.needed = r.creditNeeded()
		return ErrShort
	}
}

// admitOrWait is admit for one try of a request that can wait for credit.
func (g *Gate) admitOrWait(tx *db.Tx, r *Request, w *CreditWait) *refusal.Refusal {
	g.releaseCredit(tx, w)
	return w.after(r, g.admit(tx, r))
}

// BeforeReplies fetches the credit for a service's replies, since [Gate.Reply] cannot wait. It is called outside
// any transaction. What it returns must be called in the transaction of the replies, and before them.
func (g *Gate) BeforeReplies(ctx context.Context, a *settings.Account, replies []*request.Order) (release func(*db.Tx)) {
	w := &CreditWait{account: a}
	if a.Prepaid {
		ctx, cancel := context.WithTimeout(ctx, replyWaitsFor)
		defer cancel()
		for _, o := range replies {
			w.held += g.holdForReply(ctx, a, o)
		}
	}
	return func(tx *db.Tx) { g.releaseCredit(tx, w) }
}

// holdForReply returns what it has held, which is nothing if the account cannot pay.
func (g *Gate) holdForReply(ctx context.Context, a *settings.Account, o *request.Order) price.Amount {
	x := g.expand(o, a, Gateway, g.DB.Clock())
	g.DB.Do(func(tx *db.Tx) { _ = pricing{}.Check(tx, &x.request) }) // it refuses only single messages
	needed := x.request.creditNeeded()
	for needed > 0 {
		refused := g.Credit.Hold(a, needed)
		if refused == nil {
			return needed
		}
		if refused.Code == refusal.NoCredit || !sleep.For(ctx, time.Second) {
			break
		}
	}
	return 0
}
