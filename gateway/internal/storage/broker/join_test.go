package broker

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

// The secret looks like a hash, which NATS would take it for, and has what a URL must escape.
const secret = "$2a$11$QZ7777 @/:%QZ7777"

type node struct {
	*Broker
	logged *rig.Buffer
}

// settings returns the [cluster] tables of n nodes that share one list of peers.
func settings(t *testing.T, n int) (all []*config.Cluster) {
	var peers []string
	for range n {
		peers = append(peers, rig.SpareAddress(t))
	}
	for _, address := range peers {
		all = append(all, &config.Cluster{Name: "test", Replicas: 3, Secret: secret, Listen: address, Peers: peers})
	}
	return all
}

func join(t *testing.T, c *config.Cluster, name, dir string) node {
	t.Helper()
	logged := new(rig.Buffer)
	b, err := Join(c, name, dir, slog.New(slog.NewTextHandler(logged, nil)))
	rig.Must(t, err)
	t.Cleanup(func() {
		b.Close()
		for _, hidden := range []string{"QZ7777", routePassword(c.Secret), b.key} {
			if strings.Contains(logged.String(), hidden) {
				t.Errorf("the log shows %q", hidden)
			}
		}
		if t.Failed() {
			t.Logf("the log of %s:\n%s", name, logged)
		}
	})
	return node{b, logged}
}

func joinAll(t *testing.T, all []*config.Cluster) (nodes []node) {
	t.Helper()
	for i, c := range all {
		nodes = append(nodes, join(t, c, "10.0.0.1:"+string(rune('a'+i)), t.TempDir()))
	}
	return nodes
}

// succeeds repeats a request until an election no longer swallows it.
func succeeds(t *testing.T, what string, try func(context.Context) error) {
	t.Helper()
	rig.Eventually(t, what, func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		return try(ctx) == nil
	})
}

func (n node) createStream(t *testing.T) (js jetstream.JetStream, stream jetstream.Stream) {
	t.Helper()
	js, err := n.Connect()
	rig.Must(t, err)
	succeeds(t, "a quorum", func(ctx context.Context) error { _, err := n.Check(ctx, correlationKeys); return err })
	succeeds(t, "a stream", func(ctx context.Context) error {
		stream, err = js.CreateStream(ctx, jetstream.StreamConfig{Name: "S", Subjects: []string{"s"}, Replicas: 3})
		return err
	})
	publish(t, js)
	return js, stream
}

func publish(t *testing.T, js jetstream.JetStream) {
	t.Helper()
	succeeds(t, "a write", func(ctx context.Context) error { _, err := js.Publish(ctx, "s", make([]byte, 1<<19)); return err })
}

// holders returns the servers that have all of a stream, with its leader first.
func holders(t *testing.T, stream jetstream.Stream) []string {
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	info, err := stream.Info(ctx)
	if err != nil {
		return []string{""}
	}
	names := []string{info.Cluster.Leader}
	for _, r := range info.Cluster.Replicas {
		if r.Current {
			names = append(names, r.Name)
		}
	}
	return names
}

func TestEachNodeCanTakeTheLead(t *testing.T) {
	t.Parallel()
	nodes := joinAll(t, settings(t, 3))
	js, stream := nodes[0].createStream(t)
	for _, n := range nodes {
		rig.Eventually(t, "the lead to move", func() bool { return n.Lead(t.Context(), "S") == nil && holders(t, stream)[0] == n.node })
		rig.Must(t, n.Lead(t.Context(), "S"))
		publish(t, js)
		rig.Equal(t, "syncing", n.server.JetStreamConfig().SyncAlways, true)
	}
}

func TestRemovedNodesReplicaMovesEvenIfItsNameIsForgotten(t *testing.T) {
	t.Parallel()
	nodes := joinAll(t, settings(t, 4))
	js, stream := nodes[0].createStream(t)
	rig.Eventually(t, "three replicas", func() bool { return len(holders(t, stream)) == 3 })
	held := holders(t, stream)
	gone := nodes[1+slices.IndexFunc(nodes[1:], func(n node) bool { return slices.Contains(held, n.node) })]
	gone.Close()
	for _, n := range nodes {
		rig.Must(t, n.Restart())
	}
	for range 2 {
		succeeds(t, "the removal", func(ctx context.Context) error { return nodes[0].Remove(ctx, gone.node) })
	}
	rig.Eventually(t, "a new replica", func() bool { held = holders(t, stream); return len(held) == 3 && !slices.Contains(held, gone.node) })
	publish(t, js)
}

// expectShutOut starts a cluster, and then a fourth node that differs.
func expectShutOut(t *testing.T, secure *config.ClusterTLS, differ func(*config.Cluster), logged string) {
	all := settings(t, 3)
	for _, c := range all {
		c.TLS = secure
	}
	nodes := joinAll(t, all)
	nodes[0].createStream(t)
	c := *all[0]
	c.Listen = rig.SpareAddress(t)
	differ(&c)
	stranger := join(t, &c, "d", t.TempDir())
	rig.Eventually(t, "the refusal", func() bool { return strings.Contains(nodes[0].logged.String()+stranger.logged.String(), logged) })
	expectWait(t, stranger.Broker, "no quorum", "reaches 0 of the others")
}

func TestNodeWithAnotherSecretIsRefused(t *testing.T) {
	t.Parallel()
	expectShutOut(t, nil, func(c *config.Cluster) { c.Secret += "x" }, "the same secret")
}

func TestNodeWithAnotherCertificateIsRefused(t *testing.T) {
	t.Parallel()
	ours, other := rig.NewCertificate(t, "ours"), rig.NewCertificate(t, "other")
	expectShutOut(t, trusting(ours, ours), func(c *config.Cluster) { c.TLS = trusting(ours, other) }, "certificate")
}

func TestClientPortAdmitsNobody(t *testing.T) {
	t.Parallel()
	n := join(t, settings(t, 3)[0], "a", t.TempDir())
	for _, user := range []string{"", gatewayUser, systemUser} {
		if conn, err := nats.Connect(n.server.ClientURL(), nats.UserInfo(user, n.key[:min(len(user), 1)*len(n.key)])); err == nil {
			conn.Close()
			t.Errorf("the user %q was admitted", user)
		}
	}
}

func TestLackOfAQuorumRestartsNothing(t *testing.T) {
	t.Parallel()
	n := join(t, settings(t, 3)[0], "a", t.TempDir())
	expectWait(t, n.Broker, "no quorum")
	before := n.server
	n.started = time.Time{}
	if rig.Must(t, n.RestartIfUnwritable()); n.server != before {
		t.Error("the server was restarted")
	}
}

func TestJoinRefusesWhatCannotWork(t *testing.T) {
	t.Parallel()
	dir, log, c := t.TempDir(), slog.New(slog.DiscardHandler), settings(t, 3)[0]
	alone, err := Start(dir, log)
	rig.Must(t, err)
	js, err := alone.Connect()
	rig.Must(t, err)
	_, err = js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "S"})
	rig.Must(t, err)
	alone.Close()
	if _, err := Join(c, "a", dir, log); err == nil || !strings.Contains(err.Error(), "would delete") {
		t.Errorf("with the store of a gateway on its own: %v", err)
	}
	join(t, c, "a", t.TempDir())
	if _, err := Join(c, "b", t.TempDir(), log); err == nil || !strings.Contains(err.Error(), "address already in use") {
		t.Errorf("with a port that is taken: %v", err)
	}
}
