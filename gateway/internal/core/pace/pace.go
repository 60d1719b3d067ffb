// Package pace slows the answers to an account that submits faster than a fast carrier can be sent to.
//
// Accepting a message is cheaper than sending it. So an account that submits flat
// out builds a backlog even at a fast carrier, each message of which is written
// to the store and read back, and that slows the sending further. Therefore,
// while an account's parts leave very fast and more are waiting, it gets one
// answer for each part that leaves, and its own window does the rest. With a
// slower carrier, or none, it is answered at once and its backlog grows.
package pace

import (
	"slices"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

const (
	period = 100 * time.Millisecond
	// fastParts is how many parts must leave in a period, for 5,000 a second.
	fastParts = 500
)

// Pacer holds answers back. The zero value is ready. It is used only in transactions.
type Pacer struct {
	accounts map[string]*account
	holding  []*account // those with answers held back
}

type account struct {
	began        time.Time // the current period
	parts, prior int       // sent in this period, and in the one before
	blockedAt    time.Time // the last tick in which parts were left waiting
	credit       int       // parts sent in this tick
	held         []func(error)
}

func (p *Pacer) account(name string) *account {
	a := p.accounts[name]
	if a == nil {
		if p.accounts == nil {
			p.accounts = make(map[string]*account)
		}
		a = new(account)
		p.accounts[name] = a
	}
	return a
}

func (a *account) advance(clock time.Time) {
	age := clock.Sub(a.began)
	if age < period {
		return
	}
	a.prior = a.parts
	if age >= 2*period {
		a.prior, a.credit = 0, 0
	}
	a.began = clock
	a.parts = 0
}

func (a *account) fast(clock time.Time) bool {
	a.advance(clock)
	return max(a.parts, a.prior) >= fastParts
}

// Sent notes that parts of an account have left.
func (p *Pacer) Sent(account string, parts int, clock time.Time) {
	a := p.account(account)
	a.advance(clock)
	a.parts += parts
	a.credit += parts
}

// Blocked notes that a tick has left parts of an account waiting.
func (p *Pacer) Blocked(account string, clock time.Time) { p.account(account).blockedAt = clock }

// Answer calls done once what has been recorded is on the disk, and the account's pace allows.
func (p *Pacer) Answer(tx *db.Tx, account string, done func(error)) {
	a := p.account(account)
	if len(a.held) == 0 && !a.fast(tx.Clock()) {
		tx.Answer(done)
		return
	}
	if len(a.held) == 0 {
		p.holding = append(p.holding, a)
		a.credit = 0
	}
	a.held = append(a.held, done)
}

// Release ends a tick. The answers that it releases leave with this frame.
func (p *Pacer) Release(t *db.Tick) {
	p.holding = slices.DeleteFunc(p.holding, func(a *account) bool {
		n := len(a.held)
		if a.blockedAt.Equal(t.Clock()) && a.fast(t.Clock()) {
			n = min(n, a.credit)
			t.WakeAt(t.Clock().Add(period))
		}
		a.release(t.Tx, n)
		return len(a.held) == 0
	})
}

// ReleaseAll ends the answers that are still held when the database has stopped.
func (p *Pacer) ReleaseAll(tx *db.Tx) {
	for _, a := range p.holding {
		a.release(tx, len(a.held))
	}
	p.holding = nil
}

func (a *account) release(tx *db.Tx, n int) {
	for _, done := range a.held[:n] {
		tx.Answer(done)
	}
	a.held = slices.Delete(a.held, 0, n)
	a.credit = 0
}
