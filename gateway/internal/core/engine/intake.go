package engine

import (
	"context"

	"github.com/smsgw/smsgw/gateway/internal/core/admit"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Intake is where the edges bring new outbound messages. Each call leads to the one gate; see package admit.
type Intake struct{ gate *admit.Gate }

// Reader returns what reads an account's drafts now, and whether there is such an account. If there is only one, it needs no name.
func (in *Intake) Reader(account string) (request.Reader, bool) {
	s := in.gate.Settings.Load()
	a := s.AccountOrOnly(account)
	if a == nil {
		return request.Reader{}, false
	}
	return request.NewReader(s, a, in.gate.DB.Clock()), true
}

// Submit is [admit.Gate.Submit].
func (in *Intake) Submit(account string, messages []admit.Message, done func(error)) {
	in.gate.Submit(account, messages, done)
}

// Send is [admit.Gate.Send], and returns once the order is on the disk.
func (in *Intake) Send(ctx context.Context, o *request.Order, fault *refusal.Refusal) (ticket admit.Ticket, err error) {
	err = db.Wait(ctx, func(done func(error)) { in.gate.Send(o, fault, &ticket, done) })
	return ticket, err
}

// DryRun is [admit.Gate.DryRun].
func (in *Intake) DryRun(o *request.Order) ([]admit.Preview, *refusal.Refusal) {
	return in.gate.DryRun(o)
}

// HasRequest reports whether an account has used an idempotency key in this journal.
func (in *Intake) HasRequest(account, key string) (has bool) {
	p := in.gate.DB.Prefetch()
	admit.Earlier(p, account, key)
	p.Do(func(tx *db.Tx) { has = admit.Earlier(tx, account, key) != nil })
	return has
}
