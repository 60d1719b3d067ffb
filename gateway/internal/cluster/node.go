// Package cluster makes a gateway one node of several.
//
// A cluster is several journals. Each node has one of its own, into which it takes
// submits, and keeps a copy of the next node's store, which it takes over when that
// node's lease lapses. NATS does the consensus, the replication and the messaging.
//
// Its failure policy: a node that cannot renew its lease drops everything that it
// held, and joins again as if it had been restarted. The journals fence whatever a
// lease cannot, such as a process that was paused between a check and a write.
package cluster

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/cluster/relay"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/core/sharing"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
	"github.com/smsgw/smsgw/gateway/internal/storage/broker"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// Options configure [Open].
type Options struct {
	Folder  *disk.Folder
	Log     *slog.Logger
	Version string
	// OpenStore opens or creates the store in a folder.
	OpenStore func(dir string) (*store.Store, error)
	// Serve builds what runs a journal that the node has begun to host.
	Serve func(*db.DB, *correlate.Table, sharing.Log, engine.Peers) (Service, error)
}

// Service is a journal that is hosted here. Its handler serves the other nodes.
type Service interface {
	http.Handler
	Engine() *engine.Engine
	// Run returns once nothing uses the store any more.
	Run(context.Context) error
	// Drain waits for what is in flight, until ctx ends.
	Drain(context.Context)
	// Exported returns the time before which all that was stored is in Elasticsearch.
	Exported() time.Time
}

// Binds are the node's connections to carriers.
type Binds interface {
	// Hold keeps up the binds that it is told to, and unbinds the others.
	Hold(holds func(carrier string, number int) bool)
	// Open reports whether a bind may still have a socket.
	Open(carrier string, number int) bool
	// Wait returns once the binds that were let go have none.
	Wait()
}

// Node is this process's part in a cluster.
type Node struct {
	Options
	// Relay is what the edges use in place of an engine.
	Relay *relay.Server

	settings *config.Cluster
	identity identity // changed only by Run
	id       string
	broker   *broker.Broker
	// Each has a connection of its own, so that no burst on one delays a renewal or a frame.
	stateJS, journalJS, bucketJS, peerJS jetstream.JetStream
	transport                            *http.Transport

	started   time.Time
	leaseEnd  atomic.Int64 // the end of its lease, as a duration since born
	latest    atomic.Pointer[snapshot]
	home      atomic.Pointer[hostedJournal]
	claims    atomic.Pointer[jetstream.KeyValue]
	hasJoined atomic.Bool // it has joined, in this run or an earlier one
	renewNow  chan struct{}
	seen      map[string]lastSeen

	mu       sync.Mutex
	config   *config.Config
	file     *config.Config
	digests  config.Digests // of file
	hosted   map[uint16]*hostedJournal
	targeted map[string]time.Time // by carrier: when messages last named this node
	trouble  string
	warnings []string
}

// A snapshot is a cluster state that this node has written, and no longer changes.
type snapshot struct {
	*clusterState
	journals []uint16 // that may hold messages
	home     uint16
}

// Open starts the node's NATS server, if it has one. It waits for no other node. The caller must call [Node.Run].
func Open(ctx context.Context, c *config.Config, o Options) (n *Node, err error) {
	n = &Node{
		Options: o, settings: c.Cluster, started: time.Now(), renewNow: make(chan struct{}, 1), trouble: "this node is starting",
		seen: make(map[string]lastSeen), hosted: make(map[uint16]*hostedJournal), targeted: make(map[string]time.Time),
	}
	n.latest.Store(&snapshot{clusterState: new(clusterState)})
	n.Relay = relay.NewServer(n, c)
	n.transport = n.newTransport()
	n.Configure(c, c)
	scratch := filepath.Join(c.DataDir, scratchFolder)
	if err := errors.Join(n.identify(c), os.RemoveAll(scratch), os.MkdirAll(scratch, 0o700)); err != nil {
		return nil, err
	}
	n.id = n.identity.ID
	n.hasJoined.Store(n.identity.Cluster != "")
	if n.broker, err = broker.Join(c.Cluster, n.id, filepath.Join(c.DataDir, natsFolder), o.Log); err != nil {
		return nil, err
	}
	for _, js := range []*jetstream.JetStream{&n.stateJS, &n.journalJS, &n.bucketJS, &n.peerJS} {
		if err == nil {
			*js, err = n.broker.Connect()
		}
	}
	if err == nil && !c.Cluster.Embedded() {
		if _, checkErr := n.broker.Check(ctx, c.Storage.CorrelationKeys); isRefusal(checkErr) {
			err = checkErr
		}
	}
	if err != nil {
		n.broker.Close()
		return nil, err
	}
	return n, nil
}

func isRefusal(err error) bool {
	_, ok := errors.AsType[*config.Error](err)
	return ok
}

// Close stops the node's NATS server.
func (n *Node) Close() { n.broker.Close() }

// Configure follows a change of the settings, after the engines. Of those, only the file's can differ between nodes.
func (n *Node) Configure(c, file *config.Config) {
	n.Relay.Configure(c)
	n.mu.Lock()
	n.config = c
	if file != n.file {
		n.file = file
		n.digests = file.Digests()
	}
	n.mu.Unlock()
	for _, h := range n.hostedJournals() {
		h.refreshRelays()
	}
	n.renewSoon()
}

// Run takes part in the cluster until ctx ends, and then hands over what the node held.
func (n *Node) Run(ctx context.Context, binds Binds) error {
	for {
		sess := &session{Node: n, binds: binds}
		err := sess.run(ctx)
		if _, fatal := errors.AsType[*fatalError](err); fatal || ctx.Err() != nil {
			return err
		}
		n.setTrouble(err)
		if !sleep.For(ctx, renewEvery) {
			return nil
		}
	}
}

// A fatalError is one that joining again would not cure.
type fatalError struct{ error }

func (e *fatalError) Unwrap() error { return e.error }

func (n *Node) setTrouble(err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.trouble != err.Error() {
		n.trouble = err.Error()
		n.Log.Warn("this node takes no messages until it has joined the cluster", "reason", err)
	}
}

// renewSoon has the cluster state rewritten now.
func (n *Node) renewSoon() {
	select {
	case n.renewNow <- struct{}{}:
	default:
	}
}

// ID returns the node's id.
func (n *Node) ID() string { return n.id }

// Leased reports whether the node may still act for the cluster.
func (n *Node) Leased() bool { return time.Since(n.started) < time.Duration(n.leaseEnd.Load()) }

// Journals implements [relay.Membership].
func (n *Node) Journals() (all []uint16, home uint16) {
	s := n.latest.Load()
	return s.journals, s.home
}

// Home returns the service that takes this node's submits, or nil while there is none.
func (n *Node) Home() Service {
	if h := n.home.Load(); h != nil && n.Leased() {
		return h.Service
	}
	return nil
}
