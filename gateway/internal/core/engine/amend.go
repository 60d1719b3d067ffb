package engine

import (
	"errors"
	"fmt"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/smpp"
)

// ErrNotFound reports a message that does not exist or is another account's.
var ErrNotFound = errors.New("there is no such message")

var (
	errUnwritable = pdu.Refuse(smpp.StatusQueueFull, "the gateway cannot write to its disk at present")
	errNoAccount  = pdu.Refuse(smpp.StatusInvalidSystemID, "the account no longer exists")
)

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

// Cancel withdraws a message that no carrier has. An empty account stands for an
// operator. done is called with the result, after it is on the disk.
func (e *Engine) Cancel(account string, id timeline.ID, done func(error)) {
	e.amend(account, id, done, func(r *db.Record, now timeline.Time) error {
		e.record(r, now, &timeline.Event{Kind: timeline.KindClosed, State: timeline.Cancelled})
		return nil
	})
}

// Replace lets change edit the text, wishes and times of a message that no carrier has, as Cancel does.
func (e *Engine) Replace(account string, id timeline.ID, change func(*timeline.Envelope) *pdu.Refusal, done func(error)) {
	e.amend(account, id, done, func(r *db.Record, now timeline.Time) error {
		with, a := r.Envelope, e.accounts[r.Account]
		if r.Segments != nil || r.Size() > maxLog || a == nil {
			return pdu.Refuse(smpp.StatusReplaceFailed, "this message cannot be replaced; cancel it and send another")
		}
		refusal := change(&with)
		if refusal == nil && with.Units > r.Units {
			refusal = e.admit(a, 0, with.Units-r.Units, time.Now())
		}
		if refusal != nil {
			return refusal
		}
		a.stamp(&with, now)
		e.record(r, now, &timeline.Event{Kind: timeline.KindReplaced, Envelope: &with})
		return nil
	})
}

func (e *Engine) amend(account string, id timeline.ID, done func(error), act func(*db.Record, timeline.Time) error) {
	e.begin(done, func(now timeline.Time) error {
		switch r := e.book.Get(id); {
		case r == nil || !r.Direction.IsTraffic() || (account != "" && r.Account != account):
			return ErrNotFound
		case !r.Amendable():
			return &OwnerError{r.Owner(), r.State}
		default:
			return act(r, now)
		}
	})
}

// Inspect returns a copy of an account's record. An empty account stands for an operator.
func (e *Engine) Inspect(account string, id timeline.ID) (*timeline.Message, error) {
	log, err := e.book.Log(id)
	m := &timeline.Message{ID: id}
	if err = errors.Join(err, m.Fold(log)); err == nil && (log == nil || (account != "" && m.Account != account)) {
		err = ErrNotFound
	}
	return m, err
}
