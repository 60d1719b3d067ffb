package guard

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/pumping"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

const (
	// A guard that has learned something is saved after this long, or after this many messages. During an incident it is at each tidying.
	saveEvery    = 15 * time.Minute
	saveMessages = 250_000
	// keptWhileOff is how long the guard of an account that no longer has one is kept, in case it is turned on again.
	keptWhileOff = 30 * 24 * time.Hour
)

// saved is the body of a guard's record, in the encoding of package gob. It may gain fields, but never changes one.
type saved struct {
	Guard     pumping.Saved
	Incidents []pumping.Incident
	// UpTo is above the id of every message that it has learned from, and below that of any other.
	UpTo timeline.ID
}

// Urgent tells when [Guards.Tidy] should not wait for its turn: an incident has begun, or much has been learned.
func (g *Guards) Urgent() <-chan struct{} { return g.urgent }

func (g *Guards) saveSoon() {
	select {
	case g.urgent <- struct{}{}:
	default:
	}
}

// Tidy saves the guards that are due, and removes those that have long been off. It runs its own transactions.
func (g *Guards) Tidy(ctx context.Context) error {
	return g.save(ctx, func(tx *db.Tx, state *account) saveKind {
		a := g.options.Settings.Load().Account(state.name)
		switch {
		case state.suspicious, state.unsaved >= saveMessages, state.unsaved > 0 && tx.Now() >= state.savedAt.Add(saveEvery):
			return replace
		case (a == nil || !a.HasGuard()) && tx.Now() >= state.savedAt.Add(keptWhileOff):
			return remove
		default:
			return keep
		}
	})
}

// SaveAll saves whatever has been learned, as the gateway stops. It runs its own transactions.
func (g *Guards) SaveAll(ctx context.Context) error {
	return g.save(ctx, func(_ *db.Tx, state *account) saveKind {
		if state.unsaved == 0 {
			return keep
		}
		return replace
	})
}

// Forget takes a handset out of every guard, and has the records that knew it cleared from the files. It runs its own transactions.
func (g *Guards) Forget(ctx context.Context, forms []string) error {
	return g.save(ctx, func(_ *db.Tx, state *account) saveKind {
		kind := keep
		for _, form := range forms {
			if state.guard.Forget(form) {
				kind = replaceAndScrub
			}
		}
		return kind
	})
}

// saveKind is what becomes of a guard's record.
type saveKind byte

const (
	keep saveKind = iota
	replace
	replaceAndScrub
	remove
)

// save goes through the guards one at a time, and encodes each between two transactions. It does not wait for the disk.
func (g *Guards) save(ctx context.Context, decide func(*db.Tx, *account) saveKind) (err error) {
	select {
	case g.saving <- struct{}{}:
		defer func() { <-g.saving }()
	case <-ctx.Done():
		return ctx.Err()
	}
	kinds := make(map[*account]saveKind)
	g.options.DB.Do(func(tx *db.Tx) {
		for _, state := range g.accounts {
			if kind := decide(tx, state); kind != keep && tx.Format() >= recordsFrom {
				kinds[state] = kind
			}
		}
	})
	for state, kind := range kinds {
		err = errors.Join(err, g.saveOne(state, kind))
	}
	return err
}

func (g *Guards) saveOne(state *account, kind saveKind) error {
	var body saved
	g.options.DB.Do(func(tx *db.Tx) {
		body = saved{Guard: state.guard.Save(), Incidents: state.cloneIncidents(), UpTo: tx.New().ID}
		state.savedAt = tx.Now()
		state.unsaved = 0
		state.suspicious = false
	})
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(&body); err != nil {
		return fmt.Errorf("saving the pumping guard of account %s: %w", state.name, err)
	}
	p := g.options.DB.Prefetch()
	p.Load(state.record) // only a save changes it
	p.Do(func(tx *db.Tx) {
		if old := tx.Message(state.record); old != nil && kind == replaceAndScrub {
			tx.Erase(old)
		} else if old != nil {
			tx.Discard(old)
		}
		if kind == remove {
			delete(g.accounts, state.name)
			return
		}
		r := tx.New()
		state.record = r.ID
		tx.Record(r, timeline.Event{Kind: timeline.KindLearned, Envelope: &timeline.Envelope{Account: state.name}, Raw: encoded.Bytes()})
	})
	return nil
}

// restore reads the records, and returns how far each account's goes.
func (g *Guards) restore() (upTo map[string]timeline.ID, err error) {
	upTo = make(map[string]timeline.ID)
	p := g.options.DB.Prefetch()
	_ = slices.Collect(p.WithHandle(timeline.GuardHandle)) // for the transaction
	p.Do(func(tx *db.Tx) {
		for r := range tx.WithHandle(timeline.GuardHandle) {
			state := g.named(r.Account)
			state.record, state.savedAt = r.ID, r.AcceptedAt
			var body saved
			if failure := gob.NewDecoder(bytes.NewReader(r.Origin.Raw)).Decode(&body); failure != nil {
				err = errors.Join(err, fmt.Errorf("reading the pumping guard of account %s: %w", r.Account, failure))
				continue
			}
			state.guard = body.Guard.Restore()
			for _, incident := range body.Incidents {
				state.incidents = append(state.incidents, &incident)
			}
			upTo[r.Account] = body.UpTo
		}
	})
	return upTo, err
}
