package cluster

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/gateway/internal/storage/journal"
	"github.com/smsgw/smsgw/gateway/internal/storage/sharedlog"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

const (
	stateKey      = "chart"   // the stored name of the cluster state, and the end of its bucket's name
	sharedLogName = "decrees" // the stored name of the shared log
	claimFor      = 2 * time.Minute
)

var errStateLost = errors.New("NATS does not have this cluster's state; if its streams were deleted, restore the nodes' backups into a new cluster")

// resources is what the cluster keeps in NATS beside its journals.
type resources struct {
	bucket    jetstream.KeyValue
	table     *correlate.Table
	sharedLog *sharedlog.Log
}

func (n *Node) subject(rest string) string { return n.settings.Name + "." + rest }

func (n *Node) journalSpec(number uint16) journal.Spec {
	digits := strconv.Itoa(int(number))
	return journal.Spec{Stream: n.settings.Name + "_journal_" + digits, Subject: n.subject("journal." + digits), Replicas: n.settings.Replicas}
}

// openResources checks NATS, and finds or makes what the nodes share.
func (sess *session) openResources(ctx context.Context) error {
	warnings, err := sess.broker.Check(ctx, sess.config.Storage.CorrelationKeys)
	if err != nil && isRefusal(err) && sess.latest.Load().ID == "" {
		return &fatalError{err}
	} else if err != nil {
		return errors.Join(err, sess.broker.RestartIfUnwritable())
	}
	sess.mu.Lock()
	for _, warning := range warnings {
		if !slices.Contains(sess.warnings, warning) {
			sess.Log.Warn(warning)
		}
	}
	sess.warnings = warnings
	keys, age := sess.config.Storage.CorrelationKeys, max(sess.config.Retention.FinalState.Duration, time.Second)
	sess.mu.Unlock()

	ctx, cancel := context.WithTimeout(ctx, 2*natsTimeout)
	defer cancel()
	name, replicas := sess.settings.Name, sess.settings.Replicas
	if sess.bucket, err = sess.stateJS.KeyValue(ctx, name+"_chart"); errors.Is(err, jetstream.ErrBucketNotFound) && sess.hasJoined.Load() {
		return errStateLost
	} else if errors.Is(err, jetstream.ErrBucketNotFound) {
		sess.bucket, err = sess.stateJS.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: name + "_chart", Replicas: replicas})
	}
	if err == nil {
		sess.sharedLog, err = sharedlog.Open(ctx, sess.peerJS, sharedlog.Spec{Stream: name + "_" + sharedLogName, Subject: sess.subject(sharedLogName), Replicas: replicas})
	}
	var claims jetstream.KeyValue
	if err == nil {
		if claims, err = sess.bucketJS.KeyValue(ctx, name+"_claims"); errors.Is(err, jetstream.ErrBucketNotFound) {
			claims, err = sess.bucketJS.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: name + "_claims", Replicas: replicas, TTL: claimFor})
		}
	}
	if err == nil {
		sess.claims.Store(&claims)
		sess.table, err = correlate.OpenSharedTable(ctx, sess.bucketJS, name+"_correlation", replicas, age, keys)
	}
	if err != nil {
		return fmt.Errorf("NATS cannot be used yet: %w", err)
	}
	return nil
}

// updateState rewrites the cluster state, and gives [jetstream.ErrKeyExists] if another node did so first.
// newest is the last revision that the caller has written, for a replica may answer with an earlier one.
func (n *Node) updateState(ctx context.Context, bucket jetstream.KeyValue, newest *uint64, change func(*clusterState) error) (*clusterState, error) {
	ctx, cancel := context.WithTimeout(ctx, natsTimeout)
	defer cancel()
	c := &clusterState{Format: store.FirstFormat, ID: rand.Text(), Nodes: map[string]*member{}, Journals: map[uint16]*journalState{}, Binds: map[string][]*bindSlot{}}
	revision := uint64(0)
	var before []byte
	switch stored, err := bucket.Get(ctx, stateKey); {
	case errors.Is(err, jetstream.ErrKeyNotFound) && n.hasJoined.Load():
		return nil, errStateLost
	case errors.Is(err, jetstream.ErrKeyNotFound):
	case err != nil:
		return nil, fmt.Errorf("reading the cluster's state: %w", err)
	case stored.Revision() < *newest:
		return nil, jetstream.ErrKeyExists
	default:
		before = stored.Value()
		revision = stored.Revision()
		if err := json.Unmarshal(before, c); c.Format > store.Format {
			return nil, refuse("the cluster has format %d, and this smsgw reads up to %d; upgrade this node", c.Format, store.Format)
		} else if err != nil {
			return nil, fmt.Errorf("the cluster's state is damaged: %w", err)
		}
	}
	if err := change(c); err != nil {
		return nil, err
	}
	after, _ := json.Marshal(c) // none of its types can fail
	news := !bytes.Equal(before, after)
	if m := c.Nodes[n.id]; m != nil {
		m.Renewals++
	}
	after, _ = json.Marshal(c)
	written, err := bucket.Update(ctx, stateKey, after, revision)
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequenceConstant {
		err = jetstream.ErrKeyExists
	}
	if err != nil {
		return nil, fmt.Errorf("writing the cluster's state: %w", err)
	}
	*newest = written
	if news {
		_ = n.peerJS.Conn().Publish(n.subject("news"), nil) // without it, the others see the change at their next renewal
	}
	return c, nil
}

func jitter(d time.Duration) time.Duration { return d/2 + mathrand.N(d) }
