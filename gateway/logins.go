package gateway

import (
	"context"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/keys"
	"github.com/smsgw/smsgw/gateway/internal/model/apikey"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/report/nodes"
)

// catchUpWithin bounds how long a login with a key waits for a node that is behind.
const catchUpWithin = 5 * time.Second

// A loginStore keeps the verifier's keys and sessions, through whichever journal is the node's home.
type loginStore struct{ *Gateway }

func (l loginStore) Edit(ctx context.Context, decide func(*shared.Documents) ([]shared.Document, error)) error {
	return l.withHome(func(s *shard) error { return s.engine.Shared.Edit(ctx, decide) })
}

func (l loginStore) CatchUpIfBehind(ctx context.Context) error {
	if s := l.home(); s != nil && !s.engine.Shared.Behind() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, catchUpWithin)
	defer cancel()
	return l.withHome(func(s *shard) error { return s.engine.Shared.CatchUp(ctx) })
}

func (l loginStore) NoNodeHas(ctx context.Context, o apikey.Owner) bool {
	return l.node != nil && l.home() != nil && keys.NoNodeHas(ctx, l.node, o)
}

func (l loginStore) withHome(use func(*shard) error) error {
	s := l.home()
	if s == nil || !s.users.TryRLock() {
		return nodes.ErrAway
	}
	defer s.users.RUnlock()
	return use(s)
}

// loadLogins puts the keys and sessions of the documents in force, and ends the binds of keys that are gone. The caller holds g.mu.
func (g *Gateway) loadLogins(d *shared.Documents) {
	keysChanged, err := g.verifier.Load(d)
	if err != nil {
		g.options.Log.Error("a key or a session cannot be read, and does not work", "error", err)
	}
	if keysChanged && g.running {
		g.apps.RenewLogins()
	}
}

// flushLogins stores the last uses that only this node knows.
func (g *Gateway) flushLogins(ctx context.Context) {
	if err := g.verifier.Flush(ctx); err != nil {
		g.options.Log.Warn("the last use of keys and the end of sessions were not stored", "error", err)
	}
}
