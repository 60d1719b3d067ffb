// Package broker provides the gateway's NATS: an embedded server on its own, an
// embedded server that is joined to the other nodes', or an existing cluster.
//
// An embedded server admits clients only from this process, and syncs every write
// to a stream unless that stream opts out.
package broker

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
	"github.com/smsgw/smsgw/gateway/internal/storage/streamfile"
)

// maxPayload bounds one JetStream message. A frame is rarely over a megabyte, but
// one that could not be written would stop the gateway, so the bound is far off.
const maxPayload = 60 << 20

// Broker is a server that can be restarted under its connections.
type Broker struct {
	dir string
	log *slog.Logger

	cluster *config.Cluster // nil for a gateway on its own
	node    string
	key     string // admits this process to its server in a cluster

	mu       sync.Mutex
	server   *server.Server
	logger   *logger
	started  time.Time
	closed   bool
	endMarks []*streamfile.EndMark

	connsMu sync.Mutex // not mu, for which a connection waits, with its own lock held, to reconnect
	conns   []*nats.Conn
}

// Start recovers the streams in dir and returns once they can be used.
// If their files are damaged, or lack what is needed, it changes nothing and returns a [damage.Error].
func Start(dir string, log *slog.Logger, needs ...streamfile.Need) (*Broker, error) {
	b := &Broker{dir: dir, log: log}
	return b, b.restart(needs...)
}

func (b *Broker) external() bool { return b.cluster != nil && !b.cluster.Embedded() }

// Restart replaces the embedded server. After a full disk, that is the only way to make a stream writable again.
func (b *Broker) Restart() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.restart()
}

func (b *Broker) restart(needs ...streamfile.Need) error {
	if b.closed || b.external() {
		return nil
	}
	b.stop()
	b.started = time.Now()
	if err := b.refuseDamage(needs); err != nil {
		return err
	}
	options := &server.Options{
		ServerName: "smsgw", DontListen: true, NoSigs: true, NoLog: true,
		MaxPayload: maxPayload, MaxPending: 4 * maxPayload,
		JetStream: true, StoreDir: b.dir, SyncAlways: true,
		JetStreamMaxStore: math.MaxInt64 / 2, // the default is a share of what happens to be free at start-up
	}
	if b.cluster != nil {
		if err := b.addCluster(options); err != nil {
			return err
		}
	}
	s, err := server.NewServer(options)
	if err != nil {
		return fmt.Errorf("configuring NATS: %w", err)
	}
	b.server, b.logger = s, &logger{log: b.log}
	s.SetLoggerV2(b.logger, false, false, false)
	s.Start()
	for end := time.Now().Add(time.Minute); b.logger.failure() != nil || !s.ReadyForConnections(100*time.Millisecond); {
		if err := b.logger.failure(); err != nil || time.Now().After(end) {
			b.stop()
			return errors.Join(errors.New("the embedded NATS server did not start"), err)
		}
	}
	// The last process may have died between a write and its sync. What is
	// recovered is acted on, so it must be on the disk first.
	return disk.SyncTree(b.dir)
}

func (b *Broker) stop() {
	if b.server != nil {
		b.server.Shutdown()
		b.server.WaitForShutdown()
		b.server = nil
	}
}

// Close stops the server and its connections.
func (b *Broker) Close() {
	b.connsMu.Lock()
	defer b.connsMu.Unlock()
	for _, conn := range b.conns {
		conn.Close()
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	b.stop()
	for _, mark := range b.endMarks {
		_ = mark.Close() // each write has reported its own error
	}
}

func (b *Broker) running() (*server.Server, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.server == nil {
		return nil, errors.New("the embedded NATS server is not running")
	}
	return b.server, nil
}

// InProcessConn implements [nats.InProcessConnProvider].
func (b *Broker) InProcessConn() (net.Conn, error) {
	s, err := b.running()
	if err != nil {
		return nil, err
	}
	return s.InProcessConn()
}
