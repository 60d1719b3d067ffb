// Package optout keeps the handsets that want no more messages from an account.
//
// Each opt-out is a record. Every message of an account with opt_out is checked when it is accepted and
// again when it leaves, so a hash of each is also kept in memory, at about 20 bytes, to spare the store.
package optout

import (
	"context"
	"fmt"
	"hash/maphash"
	"iter"
	"slices"
	"sync"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/index/local"
)

// List is the opt-outs of one journal.
type List struct {
	seed maphash.Seed

	mu     sync.RWMutex // it is also asked ahead of transactions
	hashes map[uint64]struct{}
	loaded bool // until then, hashes lacks the stored ones
}

// New returns a list that asks the store about every handset, until [List.Load] has run.
func New() *List { return &List{seed: maphash.MakeSeed(), hashes: make(map[uint64]struct{})} }

// All yields the opt-outs that are in force, as changes. It must not be called in a transaction.
func All(ctx context.Context, d *db.DB) iter.Seq2[shared.Change, error] {
	return func(yield func(shared.Change, error) bool) {
		stored := local.Index{DB: d.Store.Reader(), Source: d}
		for m, err := range stored.All(ctx, index.Query{State: timeline.OptedOut}) {
			var c shared.Change
			if err == nil {
				c = shared.Change{Subject: shared.Account(m.Account), At: m.AcceptedAt, Handset: m.To.Key(), Out: true, Message: m.Origin.Other, Reason: m.Origin.Reason}
			}
			if !yield(c, err) {
				return
			}
		}
	}
}

// Load reads the stored opt-outs. It runs beside the traffic, so that a long list does not delay a start.
func (l *List) Load(ctx context.Context, d *db.DB) error {
	for c, err := range All(ctx, d) {
		if err != nil {
			return fmt.Errorf("reading the opt-outs: %w", err)
		}
		l.note(c)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.loaded = true
	return nil
}

func (l *List) hash(account, handset string) uint64 {
	return maphash.Comparable(l.seed, [2]string{account, handset})
}

func (l *List) note(c shared.Change) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if c.Out {
		l.hashes[l.hash(c.Name, c.Handset)] = struct{}{}
	} else {
		delete(l.hashes, l.hash(c.Name, c.Handset))
	}
}

func (l *List) mayHave(account, handset string) bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	_, has := l.hashes[l.hash(account, handset)]
	return has || !l.loaded
}

// Find returns the opt-out under one form of a number, or nil.
func (l *List) Find(from db.Reader, account, handset string) *db.Record {
	if !l.mayHave(account, handset) {
		return nil
	}
	return db.First(from, timeline.OptOutHandle(account, handset))
}

// Blocks reports whether an account must not write to a handset, which may have opted out
// under another form of its number. The account is nil once it has been removed.
func (l *List) Blocks(from db.Reader, a *settings.Account, to timeline.Address) bool {
	if a == nil || !a.OptOut {
		return false
	}
	return slices.ContainsFunc(a.Forms(to), func(form string) bool { return l.Find(from, a.Name, form) != nil })
}

// Apply begins or lifts an opt-out, unless it is so already.
func (l *List) Apply(tx *db.Tx, c shared.Change) {
	switch r := l.Find(tx, c.Name, c.Handset); {
	case c.Out && r == nil:
		subject := &timeline.Envelope{Account: c.Name, To: timeline.Address{Addr: c.Handset}}
		tx.Record(tx.New(), timeline.Event{Kind: timeline.KindOptedOut, At: c.At, Envelope: subject, Other: c.Message, Reason: c.Reason})
	case !c.Out && r != nil:
		tx.Record(r, timeline.Event{Kind: timeline.KindClosed, State: timeline.Closed, Other: c.Message, Reason: c.Reason})
	}
	l.note(c)
}
