package cluster

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/smsgw/smsgw/gateway/internal/sleep"
)

// leastNodes returns how many nodes the cluster needs. Embedded NATS servers hold the replicas themselves.
func (n *Node) leastNodes() int {
	if n.settings.Embedded() {
		return n.settings.Replicas
	}
	return 1
}

// Retire has a node hand over its journals, its copies and its binds, and then leave for good. The node may be down.
func (n *Node) Retire(ctx context.Context, node string) error {
	ctx, cancel := context.WithTimeout(ctx, 3*natsTimeout)
	defer cancel()
	bucket, err := n.stateJS.KeyValue(ctx, n.settings.Name+"_chart")
	for err == nil {
		if _, err = n.updateState(ctx, bucket, new(uint64), func(c *clusterState) error { return c.retire(node, n.leastNodes()) }); err == nil {
			break
		} else if errors.Is(err, jetstream.ErrKeyExists) && sleep.For(ctx, jitter(renewEvery/20)) {
			err = nil
		}
	}
	for err == nil && n.Leased() && sleep.For(ctx, renewEvery/20) { // so that the caller's next view shows it
		if m := n.latest.Load().Nodes[node]; m == nil || m.Retiring {
			break
		}
	}
	return err
}

// removals are the retired nodes whose NATS servers this one is taking out of the cluster.
type removals struct {
	mu      sync.Mutex
	busy    bool
	removed []string
}

func (r *removals) done() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.removed)
}

// removeRetired takes out the server of a node on which nothing depends any more. The next renewal then drops the node from the cluster state.
func (sess *session) removeRetired(c *clusterState) {
	r := &sess.removals
	r.mu.Lock()
	defer r.mu.Unlock()
	r.removed = slices.DeleteFunc(r.removed, func(node string) bool { return c.Nodes[node] == nil })
	for node, m := range c.Nodes {
		if r.busy || node == sess.id || !m.Retiring || !c.holdsNothing(node) || slices.Contains(r.removed, node) {
			continue
		}
		r.busy = true
		sess.workers.Go(func() {
			err := sess.broker.Remove(sess.ctx, node)
			if err != nil {
				sess.Log.Warn("a retirement is held up", "error", err)
				sleep.For(sess.ctx, natsTimeout)
			}
			r.mu.Lock()
			defer r.mu.Unlock()
			r.busy = false
			if err == nil {
				r.removed = append(r.removed, node)
			}
		})
	}
}

// recordRetired keeps a node that has been let go from coming back. One that
// learns of it only at a start has by then shown its server to the others again.
func (sess *session) recordRetired(ctx context.Context) error {
	id := sess.identity
	id.Retired = true
	if err := id.write(sess.Folder.Path); err != nil {
		return err
	} else if sess.latest.Load().ID != "" {
		return ErrRetired
	}
	return errors.Join(refuse("%v", ErrRetired), sess.broker.Remove(ctx, sess.id))
}
