package notify

import (
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Binds sends notices to the applications that are bound to receive them.
type Binds struct {
	db       *db.DB
	underWay underWay
	accounts map[string]*receivers // of those that have any
}

// receivers are one account's. They take turns.
type receivers struct {
	all  []*receiver
	last int // the one that got the last notice
}

type receiver struct {
	link.Receiver
	far  bool // it is another node's
	used int  // of the account's window
	down bool
}

func newBinds(d *db.DB, u underWay) *Binds {
	return &Binds{db: d, underWay: u, accounts: make(map[string]*receivers)}
}

// Attach offers a receiver for an account's notices. It returns what withdraws it, in a later transaction.
func (b *Binds) Attach(tx *db.Tx, account string, r link.Receiver) (detach func(*db.Tx)) {
	rs := b.accounts[account]
	if rs == nil {
		rs = new(receivers)
		b.accounts[account] = rs
	}
	added := &receiver{Receiver: r, far: r.Location().Far}
	rs.all = append(rs.all, added)
	tx.Wake()
	return func(*db.Tx) {
		rs.all = slices.DeleteFunc(rs.all, func(other *receiver) bool { return other == added })
		if len(rs.all) == 0 && b.accounts[account] == rs {
			delete(b.accounts, account)
		}
	}
}

// Count returns how many receivers an account has.
func (b *Binds) Count(account string) int {
	if rs := b.accounts[account]; rs != nil {
		return len(rs.all)
	}
	return 0
}

// next returns the next in turn that has room, one of this node's before another's, or nil.
func (rs *receivers) next(window int) *receiver {
	for _, far := range [...]bool{false, true} {
		for range rs.all {
			rs.last = (rs.last + 1) % len(rs.all)
			if rx := rs.all[rs.last]; rx.far == far && !rx.down && rx.used < window {
				return rx
			}
		}
	}
	return nil
}

// serve lets receivers take turns by the frame, so that a frame's notices leave in one write.
func (b *Binds) serve(tx *db.Tx, q *db.Queue, a *settings.Account) {
	rs := b.accounts[a.Name]
	for rs != nil && q.Due() <= tx.Now() {
		rx := rs.next(a.Window)
		if rx == nil {
			return
		}
		for rx.used < a.Window {
			r := b.underWay.next(tx, q)
			if r == nil {
				return
			}
			b.send(tx, r, a, rx)
		}
	}
}

func (b *Binds) send(tx *db.Tx, r *db.Record, a *settings.Account, rx *receiver) {
	notice, size := rx.Prepare(r.Message, &r.Notices[r.Telling()], a)
	rx.used += size
	message := b.underWay.begin(tx, r)
	position := r.Notified
	tx.AfterSync(func() {
		notice.Send(func(result link.Result) {
			b.db.Do(func(tx *db.Tx) {
				if result.Outcome == link.Accepted && rx.used < a.Window {
					tx.MayWait() // no notice waits for this slot
				}
				rx.used -= size
				rx.down = rx.down || result.LinkLost
				if r := tx.Pinned(message); r != nil && r.Notified == position {
					recordResult(tx, r, result)
				}
				b.underWay.end(tx, message)
			})
		})
	})
}

// recordResult leaves no event if the bind is gone, so that the notice goes to the next at once.
func recordResult(tx *db.Tx, r *db.Record, result link.Result) {
	if result.Outcome == link.Accepted {
		tx.Record(r, timeline.Event{Kind: timeline.KindNotified})
	} else if !result.LinkLost {
		retryAfter(tx, r, backoff(r), result.Status, result.Reason)
	}
}
