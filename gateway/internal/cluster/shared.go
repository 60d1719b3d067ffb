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
)

const (
	chartKey = "chart"
	claimFor = 2 * time.Minute
)

var errLost = errors.New("NATS does not have this cluster's chart; if its streams were deleted, restore the nodes' backups into a new cluster")

// shared is what the cluster keeps in NATS beside its journals.
type shared struct {
	bucket jetstream.KeyValue
	table  *correlate.Table
}

func (n *Node) subject(rest string) string { return n.settings.Name + "." + rest }

func (n *Node) spec(number uint16) journal.Spec {
	digits := strconv.Itoa(int(number))
	return journal.Spec{Stream: n.settings.Name + "_journal_" + digits, Subject: n.subject("journal." + digits), Replicas: n.settings.Replicas}
}

// prepare checks NATS, and finds or makes what the nodes share.
func (t *term) prepare(ctx context.Context) error {
	warnings, err := t.broker.Check(ctx)
	if err != nil && isRefusal(err) && t.latest.Load().ID == "" {
		return &fatalError{err}
	} else if err != nil {
		return errors.Join(err, t.broker.Mend())
	}
	t.mu.Lock()
	for _, warning := range warnings {
		if !slices.Contains(t.warnings, warning) {
			t.Log.Warn(warning)
		}
	}
	t.warnings = warnings
	keys, age := t.config.Storage.CorrelationKeys, max(t.config.Retention.FinalState.Duration, time.Second)
	t.mu.Unlock()

	ctx, cancel := context.WithTimeout(ctx, 2*askTimeout)
	defer cancel()
	name, replicas := t.settings.Name, t.settings.Replicas
	if t.bucket, err = t.charts.KeyValue(ctx, name+"_chart"); errors.Is(err, jetstream.ErrBucketNotFound) && t.member.Load() {
		return errLost
	} else if errors.Is(err, jetstream.ErrBucketNotFound) {
		t.bucket, err = t.charts.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: name + "_chart", Replicas: replicas})
	}
	if err == nil {
		if _, err = t.charts.Stream(ctx, name+"_decrees"); errors.Is(err, jetstream.ErrStreamNotFound) {
			_, err = t.charts.CreateStream(ctx, jetstream.StreamConfig{Name: name + "_decrees", Subjects: []string{t.subject("decrees")}, Replicas: replicas})
		}
	}
	var claims jetstream.KeyValue
	if err == nil {
		if claims, err = t.tables.KeyValue(ctx, name+"_claims"); errors.Is(err, jetstream.ErrBucketNotFound) {
			claims, err = t.tables.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: name + "_claims", Replicas: replicas, TTL: claimFor})
		}
	}
	if err == nil {
		t.claims.Store(&claims)
		t.table, err = correlate.OpenSharedTable(ctx, t.tables, name+"_correlation", replicas, age, keys)
	}
	if err != nil {
		return fmt.Errorf("NATS cannot be used yet: %w", err)
	}
	return nil
}

// amend rewrites the chart, and gives [jetstream.ErrKeyExists] if another node did so first.
// newest is the last revision that the caller has written, for a replica may answer with an earlier one.
func (n *Node) amend(ctx context.Context, bucket jetstream.KeyValue, newest *uint64, change func(*chart) error) (*chart, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	c, revision := &chart{Format: chartFormat, ID: rand.Text(), Nodes: map[string]*member{}, Journals: map[uint16]*entry{}, Binds: map[string][]*slot{}}, uint64(0)
	var before []byte
	switch stored, err := bucket.Get(ctx, chartKey); {
	case errors.Is(err, jetstream.ErrKeyNotFound) && n.member.Load():
		return nil, errLost
	case errors.Is(err, jetstream.ErrKeyNotFound):
	case err != nil:
		return nil, fmt.Errorf("reading the cluster's chart: %w", err)
	case stored.Revision() < *newest:
		return nil, jetstream.ErrKeyExists
	default:
		before, revision = stored.Value(), stored.Revision()
		if err := json.Unmarshal(before, c); c.Format > chartFormat {
			return nil, refuse("the cluster's chart has format %d, and this smsgw reads up to %d; upgrade this node", c.Format, chartFormat)
		} else if err != nil {
			return nil, fmt.Errorf("the cluster's chart is damaged: %w", err)
		}
	}
	if err := change(c); err != nil {
		return nil, err
	}
	after, _ := json.Marshal(c) // none of its types can fail
	news := !bytes.Equal(before, after)
	if m := c.Nodes[n.id]; m != nil {
		m.Beat++
	}
	after, _ = json.Marshal(c)
	written, err := bucket.Update(ctx, chartKey, after, revision)
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequenceConstant {
		err = jetstream.ErrKeyExists
	}
	if err != nil {
		return nil, fmt.Errorf("writing the cluster's chart: %w", err)
	}
	if *newest = written; news {
		_ = n.talk.Conn().Publish(n.subject("news"), nil) // without it, the others see the change at their next beat
	}
	return c, nil
}

func jitter(d time.Duration) time.Duration { return d/2 + mathrand.N(d) }
