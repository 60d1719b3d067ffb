package engine

import (
	"context"
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/dispatch"
	"github.com/smsgw/smsgw/gateway/internal/core/optout"
	"github.com/smsgw/smsgw/gateway/internal/core/sharing"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Shared makes and applies the changes that hold for the whole gateway: opt-outs, holds and documents.
type Shared struct {
	db        *db.DB
	optOuts   *optout.List
	holds     *dispatch.Holds
	documents *sharing.Documents
	editor    *sharing.Editor
	writer    *sharing.Writer
	follower  *sharing.Follower

	unannounced bool // a handset's word has made a change since the last answer
}

// SetHold puts an operator's hold on a carrier or an account, or lifts it.
func (s *Shared) SetHold(ctx context.Context, subject shared.Subject, hold shared.Hold, by string) error {
	return s.commit(ctx, shared.Change{Subject: subject, Hold: hold, By: by})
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

// Documents returns the documents that are in force. It may be called in a transaction.
func (s *Shared) Documents() *shared.Documents { return s.documents.InForce() }

// Edit is [sharing.Editor.Edit].
func (s *Shared) Edit(ctx context.Context, decide sharing.Decision) error {
	return s.editor.Edit(ctx, decide)
}

// Behind is [sharing.Follower.Behind].
func (s *Shared) Behind() bool { return s.follower.Behind() }

// EditWithoutWaiting is [sharing.Editor.EditWithoutWaiting].
func (s *Shared) EditWithoutWaiting(ctx context.Context, decide sharing.Decision) error {
	return s.editor.EditWithoutWaiting(ctx, decide)
}

// CatchUp applies the changes that are in the log by now, and returns once they are on the disk.
func (s *Shared) CatchUp(ctx context.Context) error { return s.follower.CatchUp(ctx) }

// commit writes a change to the log, and returns once it has come back from there and is in force.
func (s *Shared) commit(ctx context.Context, c shared.Change) error {
	return db.Wait(ctx, func(done func(error)) {
		err := s.db.Update(func(tx *db.Tx) error {
			s.writer.Write(tx, c)
			tx.Answer(func(err error) {
				if err != nil {
					done(err)
					return
				}
				s.follower.Announce(done)
			})
			return nil
		})
		if err != nil {
			done(err)
		}
	})
}

// changeWithMessage makes the change that a handset has asked for. It is applied in the
// frame of that message, which waits for the log, so the disk never has the one without the other.
func (s *Shared) changeWithMessage(tx *db.Tx, c shared.Change) {
	s.apply(tx, s.writer.Write(tx, c))
	s.unannounced = true
}

// answerMessage calls done once a handset's message is on the disk, and the other journals have been told of a change that it made.
func (s *Shared) answerMessage(tx *db.Tx, done func(error)) {
	if !s.unannounced {
		tx.Answer(done)
		return
	}
	s.unannounced = false
	tx.Answer(func(err error) {
		if err != nil {
			done(err)
			return
		}
		// The change is in the log whatever comes of this, and a refusal would only have the message sent twice.
		s.follower.Announce(func(error) { done(nil) })
	})
}

// applyAll applies changes from the log, and returns once they are on the disk.
func (s *Shared) applyAll(ctx context.Context, changes []shared.Change) error {
	p := s.db.Prefetch()
	for _, c := range changes {
		s.prefetch(p, c)
	}
	return db.Wait(ctx, func(done func(error)) {
		err := p.Update(func(tx *db.Tx) error {
			if tx.Format() < shared.DocumentsFrom && slices.ContainsFunc(changes, func(c shared.Change) bool { return c.Document != nil }) {
				return shared.ErrOldFormat // until this journal has followed the others
			}
			for _, c := range changes {
				s.apply(tx, c)
			}
			tx.Answer(done)
			return nil
		})
		if err != nil {
			done(err)
		}
	})
}

func (s *Shared) prefetch(p *db.Prefetch, c shared.Change) {
	switch c.Key().Kind {
	case shared.KindOptOut:
		s.optOuts.Find(p, c.Name, c.Handset)
	case shared.KindHold:
		dispatch.FindHold(p, c.Subject)
	case shared.KindDocument:
		s.documents.Prefetch(p, *c.Document)
	}
}

// apply keeps each change as a record of the journal, which is what puts it into a backup.
func (s *Shared) apply(tx *db.Tx, c shared.Change) {
	switch c.Key().Kind {
	case shared.KindOptOut:
		s.optOuts.Apply(tx, c)
	case shared.KindHold:
		s.holds.Set(tx, c.Subject, c.Hold, c.By)
	case shared.KindDocument:
		s.documents.Apply(tx, *c.Document)
	}
}

// InForce returns all that is in force, for a gateway that brings its data into a cluster.
func (s *Shared) InForce(ctx context.Context) (changes []shared.Change, err error) {
	for c, err := range optout.All(ctx, s.db) {
		if err != nil {
			return nil, err
		}
		changes = append(changes, c)
	}
	for d := range s.Documents().All() {
		changes = append(changes, shared.Change{Document: &d})
	}
	s.db.Do(func(*db.Tx) {
		for subject, held := range s.holds.All() {
			changes = append(changes, shared.Change{Subject: subject, Hold: held.Hold, By: held.By})
		}
	})
	return changes, nil
}
