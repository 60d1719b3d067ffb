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
	// BeforeReplies is called outside any transaction. What it returns is called in that of Reply, even if no reply is then sent.
	BeforeReplies(context.Context, *settings.Account, []*request.Order) (release func(*db.Tx))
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
	removed  removed
}

// New returns a notifier.
func New(o Options) *Notifier {
	u := make(underWay)
	return &Notifier{
		Binds: newBinds(o.DB, u), Calls: newCalls(o, u), settings: o.Settings, underWay: u,
		removed: removed{underWay: u, since: make(map[string]timeline.Time)},
	}
}

// Serve starts as many of a queue's notices as there is room for. The others wait in it.
func (n *Notifier) Serve(t *db.Tick, q *db.Queue) {
	s := n.settings.Load()
	a := s.Account(q.Account)
	if a == nil {
		n.removed.serve(t.Tx, q, s.Retention.RemovedAccounts)
		return
	}
	delete(n.removed.since, a.Name)
	if q.Route == "" {
		n.Binds.serve(t.Tx, q, a)
	} else {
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

// backoff returns how long a notice that was not taken waits for its next try.
func backoff(r *db.Record) time.Duration {
	return sleep.Backoff(time.Second, r.NoticeTries, maxBackoff)
}

func retryAfter(tx *db.Tx, r *db.Record, wait time.Duration, status uint32, reason string) {
	tx.Record(r, timeline.Event{Kind: timeline.KindUnnotified, Status: status, Reason: reason, Due: tx.Now().Add(wait)})
}

// giveUp ends a message's next notice, and queues any that follows it.
func giveUp(tx *db.Tx, r *db.Record, reason string) {
	tx.Record(r, timeline.Event{Kind: timeline.KindGivenUp, Reason: reason})
	tx.Requeue(r, timeline.Notify)
}
