package auth

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/apikey"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

const (
	upkeepEvery = 5 * time.Second
	// A key's first use is stored at the next upkeep, and a later one once the stored use is this much older.
	keyUseLag = 15 * time.Minute
	// sessionUseLag is the same for a session. It is also how much too early another node may find one idle.
	sessionUseLag = 5 * time.Minute
	// batch bounds each of the three kinds of change in an upkeep, which keeps it within the limits of an edit.
	batch      = 200
	editWithin = 5 * time.Second
)

// Store is where keys and sessions are kept, for every node.
type Store interface {
	// Edit writes what decide returns, all or nothing, and has it loaded before it returns. It may ask more than once.
	Edit(ctx context.Context, decide func(*shared.Documents) ([]shared.Document, error)) error
	// CatchUpIfBehind fails if the verifier may lack a change that it should have by now.
	CatchUpIfBehind(ctx context.Context) error
	// NoNodeHas reports whether it is sure that no node of the cluster has an owner.
	NoNodeHas(ctx context.Context, o apikey.Owner) bool
}

// noStore is like a store of format 1.
type noStore struct{}

func (noStore) Edit(context.Context, func(*shared.Documents) ([]shared.Document, error)) error {
	return shared.ErrOldFormat
}

func (noStore) CatchUpIfBehind(context.Context) error        { return nil }
func (noStore) NoNodeHas(context.Context, apikey.Owner) bool { return false }

func (v *Verifier) wake() {
	select {
	case v.due <- struct{}{}:
	default:
	}
}

// Run stores the last uses, and removes the keys and sessions that have ended, until ctx ends.
func (v *Verifier) Run(ctx context.Context, log *slog.Logger) {
	tick := time.NewTicker(upkeepEvery)
	defer tick.Stop()
	for failing := false; ctx.Err() == nil; {
		v.findOrphans(ctx)
		err := v.upkeep(ctx, keyUseLag, sessionUseLag)
		if err != nil && !failing && ctx.Err() == nil {
			log.Warn("the last use of keys and the end of sessions cannot be stored at present", "error", err)
		}
		failing = err != nil
		select {
		case <-tick.C:
		case <-v.due:
		case <-ctx.Done():
		}
	}
}

// Flush stores all that only this node knows, before it stops.
func (v *Verifier) Flush(ctx context.Context) error { return v.upkeep(ctx, 0, time.Minute) }

// findOrphans ends the keys whose owner was taken out of the files while the nodes were stopped.
// An owner whom only this node lacks may be new, and not yet in its file.
func (v *Verifier) findOrphans(ctx context.Context) {
	gone := make(map[apikey.Owner]bool)
	keys := v.keys.Load()
	for _, k := range keys.byID {
		if _, asked := gone[k.Owner]; !asked && !k.OwnerStored && !k.local.abandoned.Load() && !v.Has(k.Owner) {
			gone[k.Owner] = v.store.NoNodeHas(ctx, k.Owner)
		}
	}
	if len(gone) > 0 {
		keys.abandon(func(o apikey.Owner) bool { return gone[o] })
	}
}

// upkeep edits until nothing is left to write. With nothing to write it does not reach the store.
func (v *Verifier) upkeep(ctx context.Context, keyLag, sessionLag time.Duration) error {
	now := time.Now()
	decide := func(d *shared.Documents) ([]shared.Document, error) {
		keys, err := v.keys.Load().changes(d, keyLag)
		if err != nil {
			return nil, err
		}
		uses, err := v.sessions.uses(d, now, sessionLag)
		return slices.Concat(keys, uses, v.sessions.removals(d, now)), err
	}
	for {
		v.configuring.Lock()
		loaded := v.documents
		v.configuring.Unlock()
		changes, err := decide(loaded)
		if err != nil || len(changes) == 0 {
			return err
		}
		if err := v.edit(ctx, decide); err != nil || len(changes) < batch {
			return err
		}
	}
}

// changes returns those that remove abandoned keys, and store each use which is later than the stored one by more than lag.
func (r *keyring) changes(d *shared.Documents, lag time.Duration) (changes []shared.Document, err error) {
	for path, k := range r.byPath {
		switch used := k.LastUse(); {
		case len(changes) == batch:
			return changes, nil
		case apikey.Collection.Body(d, path) == nil: // it has just been revoked, and must stay so
		case k.local.abandoned.Load():
			changes = append(changes, apikey.Collection.Remove(path))
		case used.Sub(k.UsedAt) > lag:
			stored := k.Key
			stored.UsedAt = used
			change, err := apikey.Collection.Put(path, stored)
			if err != nil {
				return nil, err
			}
			changes = append(changes, change)
		}
	}
	return changes, nil
}
