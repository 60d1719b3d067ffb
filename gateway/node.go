package gateway

import (
	"context"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/cluster"
	"github.com/smsgw/smsgw/gateway/internal/cluster/relay"
	"github.com/smsgw/smsgw/gateway/internal/core/admit"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/core/sharing"
	"github.com/smsgw/smsgw/gateway/internal/edge/smppin"
	"github.com/smsgw/smsgw/gateway/internal/report/nodes"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Node returns the gateway's id in its cluster, or "" if it is in none.
func (g *Gateway) Node() string {
	if g.node == nil {
		return ""
	}
	return g.node.ID()
}

func (g *Gateway) openNode(ctx context.Context, c *config.Config) (err error) {
	log := g.options.Log
	g.node, err = cluster.Open(ctx, c, cluster.Options{
		Folder: g.storage.folder, Log: log, Version: g.options.Version, OpenStore: g.storage.openStore,
		Serve: func(b *db.DB, table *correlate.Table, sharedLog sharing.Log, peers engine.Peers) (cluster.Service, error) {
			s, err := g.newShard(b, table, sharedLog, peers)
			if err != nil {
				return nil, err
			}
			return s, g.addHandlers(s)
		},
	})
	if err != nil {
		return err
	}
	g.apps = smppin.New(c.SMPP, clusterCore{Server: g.node.Relay, Gateway: g}, g.verifier, g.captures, log)
	g.openCarriers(g.node.Relay, g.node.Leased)
	g.startFromSaved()
	return nil
}

// A clusterCore stands for the whole cluster to the applications' binds.
type clusterCore struct {
	*relay.Server
	*Gateway
}

func (f clusterCore) Submit(account string, request []admit.Message, done func(error)) {
	if s := f.home(); s != nil {
		s.engine.Intake.Submit(account, request, done)
	} else {
		done(nodes.ErrAway)
	}
}
