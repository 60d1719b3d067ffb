package engine

import (
	"context"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/dispatch"
	"github.com/smsgw/smsgw/gateway/internal/core/optout"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Shared makes and applies the changes that hold for the whole gateway: opt-outs and holds.
type Shared struct {
	db      *db.DB
	peers   Peers
	optOuts *optout.List
	holds   *dispatch.Holds

	pending []shared.Change // made here, and not yet published
}

// SetHold puts a hold on a carrier or an account, or lifts it.
func (s *Shared) SetHold(ctx context.Context, subject shared.Subject, hold shared.Hold) error {
	return s.commit(ctx, shared.Change{Subject: subject, Hold: hold})
}

// SetOptOut adds a handset to an account's list, or takes it off.
func (s *Shared) SetOptOut(ctx context.Context, account, handset string, out bool) error {
	return s.commit(ctx, shared.Change{Subject: shared.Account(account), Handset: handset, Out: out, Reason: "set through the API"})
}

// OptOut returns the id of a handset's opt-out, or zero if it has none.
func (s *Shared) OptOut(account, handset string) (id timeline.ID) {
	p := s.db.Prefetch()
	s.optOuts.Find(p, account, handset)
	p.Do(func(tx *db.Tx) {
		if r := s.optOuts.Find(tx, account, handset); r != nil {
			id = r.ID
		}
	})
	return id
}

func (s *Shared) commit(ctx context.Context, c shared.Change) error {
	return db.Wait(ctx, func(done func(error)) {
		err := s.db.Update(func(tx *db.Tx) error {
			s.change(tx, c)
			s.answer(tx, done)
			return nil
		})
		if err != nil {
			done(err)
		}
	})
}

func (s *Shared) change(tx *db.Tx, c shared.Change) {
	c.At = tx.Now()
	s.apply(tx, c)
	if s.peers != nil {
		s.pending = append(s.pending, c)
	}
}

func (s *Shared) apply(tx *db.Tx, c shared.Change) {
	if c.Handset != "" {
		s.optOuts.Apply(tx, c)
	} else {
		s.holds.Set(tx, c.Subject, c.Hold)
	}
}

// answer calls done once what has been recorded is on the disk, and the changes that were made here are published.
func (s *Shared) answer(tx *db.Tx, done func(error)) {
	if len(s.pending) == 0 {
		tx.Answer(done)
		return
	}
	s.peers.Publish(s.pending, func(err error) {
		if err != nil {
			done(db.ErrUnsure)
			return
		}
		s.db.Do(func(tx *db.Tx) { tx.Answer(done) })
	})
	s.pending = nil
}

// publishPending publishes the changes that nobody waits for.
func (s *Shared) publishPending(tx *db.Tx) {
	if len(s.pending) == 0 {
		return
	}
	s.answer(tx, func(err error) {
		if err != nil {
			s.db.Logger.Error("an opt-out may not have reached the other nodes", "error", err)
		}
	})
}

// Apply applies the cluster's changes, and calls done once they are on the disk.
func (s *Shared) Apply(changes []shared.Change, done func(error)) {
	s.db.Do(func(tx *db.Tx) {
		for _, c := range changes {
			s.apply(tx, c)
		}
		tx.Answer(done)
	})
}

// InForce returns all that is in force, for a gateway that brings its data into a cluster.
func (s *Shared) InForce(ctx context.Context) (changes []shared.Change, err error) {
	for c, err := range optout.All(ctx, s.db) {
		if err != nil {
			return nil, err
		}
		changes = append(changes, c)
	}
	s.db.Do(func(*db.Tx) {
		for subject, hold := range s.holds.All() {
			changes = append(changes, shared.Change{Subject: subject, Hold: hold})
		}
	})
	return changes, nil
}
