// Package notify tells applications what is owed to them: receipts, inbound messages and outcomes.
//
// A notice goes to one of the account's binds, or as an HTTP call, until it is acknowledged. A message's notices
// go one at a time, and each leaves only once the event that caused it is on the disk, so that a
// crash cannot make the gateway tell it differently. Unless a method says otherwise, it is called in a transaction.
package notify

import (
	"context"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// maxBackoff is the longest wait before a notice is tried again.
const maxBackoff = time.Hour

// Gate sends what a service answers to a handset's message.
type Gate interface {
	Reply(tx *db.Tx, a *settings.Account, o *request.Order) timeline.ID
}

// Options configure [New].
type Options struct {
	DB       *db.DB
	Settings *settings.Current
	Gate     Gate
	// Call tells a notice over HTTP. It is called outside any transaction.
	Call func(context.Context, link.Call) link.CallResult
}

// Notifier serves the queues of notices.
type Notifier struct {
	Binds *Binds
	Calls *Calls

	settings *settings.Current
	underWay underWay
}

// New returns a notifier.
func New(o Options) *Notifier {
	u := make(underWay)
	return &Notifier{Binds: newBinds(o.DB, u), Calls: newCalls(o, u), settings: o.Settings, underWay: u}
}

// Serve starts as many of a queue's notices as there is room for. The others wait in it.
func (n *Notifier) Serve(t *db.Tick, q *db.Queue) {
	switch a := n.settings.Load().Account(q.Account); {
	case a == nil:
	case q.Route == "":
		n.Binds.serve(t.Tx, q, a)
	default:
		n.Calls.serve(t, q, a)
	}
}

// Idle reports whether no notice awaits its answer.
func (n *Notifier) Idle() bool { return len(n.underWay) == 0 }

// underWay are the messages that have a notice on its way.
type underWay map[timeline.ID]struct{}

// next takes from a queue the first message whose notice is due and not on its way already.
func (u underWay) next(tx *db.Tx, q *db.Queue) *db.Record {
	for r := q.Peek(tx.Now()); r != nil; r = q.Peek(tx.Now()) {
		q.Skip()
		if _, busy := u[r.ID]; !busy {
			return r
		}
	}
	return nil
}

func (u underWay) begin(tx *db.Tx, r *db.Record) db.Pin {
	u[r.ID] = struct{}{}
	return tx.Pin(r)
}

// end puts a message back into its queue, if it still owes anything.
func (u underWay) end(tx *db.Tx, message db.Pin) {
	if r := tx.Pinned(message); r != nil {
		tx.Requeue(r, timeline.Notify)
	}
	delete(u, message.ID())
	tx.Unpin(message)
}

// retryLater records that a notice was not taken.
func retryLater(tx *db.Tx, r *db.Record, status uint32, reason string) {
	due := tx.Now().Add(sleep.Backoff(time.Second, r.NoticeTries, maxBackoff))
	tx.Record(r, timeline.Event{Kind: timeline.KindUnnotified, Status: status, Reason: reason, Due: due})
}
