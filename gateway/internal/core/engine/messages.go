package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/admit"
	"github.com/smsgw/smsgw/gateway/internal/core/escalate"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// ErrNotFound reports a message that does not exist or is another account's.
var ErrNotFound = errors.New("there is no such message")

// OwnerError reports an attempt to change a message that the gateway does not own.
type OwnerError struct {
	Owner timeline.Owner
	State timeline.State
}

func (e *OwnerError) Error() string {
	if e.Owner == timeline.Nobody {
		return fmt.Sprintf("illegal state: the message is %v and its exchange is complete (owner: none)", e.State)
	}
	return fmt.Sprintf("illegal state: the message is %v and its owner is the %v", e.State, e.Owner)
}

// Messages is where the edges look at, and act on, messages that exist. An empty account stands for an operator.
type Messages struct {
	db      *db.DB
	gate    *admit.Gate
	waiters waiters
}

// Inspect returns a copy of an account's record.
func (ms *Messages) Inspect(account string, id timeline.ID) (*timeline.Message, error) {
	log, err := ms.db.Log(id)
	m := &timeline.Message{ID: id}
	if err := errors.Join(err, m.Fold(log)); err != nil {
		return m, err
	}
	if log == nil || (account != "" && m.Account != account) {
		return m, ErrNotFound
	}
	return m, nil
}

// Cancel withdraws a message that no carrier has. done is called with the result, after it is on the disk.
func (ms *Messages) Cancel(account string, id timeline.ID, done func(error)) {
	ms.amend(account, id, done, func(tx *db.Tx, r *db.Record) error {
		cancel(tx, r)
		return nil
	})
}

func cancel(tx *db.Tx, r *db.Record) {
	tx.Record(r, timeline.Event{Kind: timeline.KindClosed, State: timeline.Cancelled})
}

// Replace lets change edit the text, wishes and times of a message that no carrier has, as Cancel does.
func (ms *Messages) Replace(account string, id timeline.ID, change func(*timeline.Envelope) *refusal.Refusal, done func(error)) {
	var w admit.CreditWait
	unlessShort := func(err error) {
		if !errors.Is(err, admit.ErrShort) {
			done(err)
		}
	}
	for again := true; again; again = ms.gate.AwaitCredit(&w) {
		ms.amend(account, id, unlessShort, func(tx *db.Tx, r *db.Record) error {
			if refused := ms.gate.Replace(tx, r, &w, change); refused != nil {
				return refused
			}
			return nil
		})
	}
}

func (ms *Messages) amend(account string, id timeline.ID, done func(error), act func(*db.Tx, *db.Record) error) {
	p := ms.db.Prefetch()
	p.Load(id)
	p.Commit(func(tx *db.Tx) error {
		switch r := tx.Message(id); {
		case r == nil || !r.Direction.IsTraffic() || (account != "" && r.Account != account):
			return ErrNotFound
		case !r.Amendable():
			return &OwnerError{Owner: r.Owner(), State: r.State}
		default:
			return act(tx, r)
		}
	}, done)
}

// CancelAll cancels those of the messages that the gateway still owns, and counts them.
func (ms *Messages) CancelAll(ctx context.Context, ids []timeline.ID) (int, error) {
	return ms.db.CommitEach(ctx, ids, func(tx *db.Tx, r *db.Record) bool {
		can := r.Amendable()
		if can {
			cancel(tx, r)
		}
		return can
	})
}

// Replay has the final notices of the records told again, and counts the records that have any.
// It leaves out those that have been replayed since the operator chose them, as by a request that came twice.
func (ms *Messages) Replay(ctx context.Context, ids []timeline.ID, chosen timeline.Time) (int, error) {
	return ms.db.CommitEach(ctx, ids, func(tx *db.Tx, r *db.Record) bool {
		can := r.Replayable() != nil && !r.TimelineFull() && !r.ReplayedSince(chosen)
		if can {
			tx.Record(r, timeline.Event{Kind: timeline.KindReplayed})
		}
		return can
	})
}

// Conclude is [escalate.Conclude], and returns once that is on the disk.
func (ms *Messages) Conclude(ctx context.Context, account string, group timeline.ID, outcome timeline.Outcome) (chain []timeline.ID, err error) {
	err = ms.db.Commit(ctx, func(tx *db.Tx) (err error) {
		chain, err = escalate.Conclude(tx, account, group, outcome)
		return err
	})
	return chain, err
}
