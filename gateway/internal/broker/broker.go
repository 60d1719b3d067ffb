// Package broker runs the embedded NATS server. It opens no port, and syncs
// every write to a stream unless that stream opts out.
package broker

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"math"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// maxPayload bounds one JetStream message. A frame is rarely over a megabyte, but
// one that could not be written would stop the gateway, so the bound is far off.
const maxPayload = 60 << 20

// Broker is a server that can be restarted under its connections.
type Broker struct {
	dir string
	log *slog.Logger

	mu     sync.Mutex
	server *server.Server
	conns  []*nats.Conn
}

// Start recovers the streams in dir and returns once they can be used.
func Start(dir string, log *slog.Logger) (*Broker, error) {
	b := &Broker{dir: dir, log: log}
	return b, b.Restart()
}

// Restart replaces the server. After a full disk, that is the only way to make a stream writable again.
func (b *Broker) Restart() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stop()
	s, err := server.NewServer(&server.Options{
		ServerName: "smsgw", DontListen: true, NoSigs: true, NoLog: true,
		MaxPayload: maxPayload, MaxPending: 4 * maxPayload,
		JetStream: true, StoreDir: b.dir, SyncAlways: true,
		JetStreamMaxStore: math.MaxInt64 / 2, // the default is a share of what happens to be free at start-up
	})
	if err != nil {
		return fmt.Errorf("configuring NATS: %w", err)
	}
	logger := &logger{log: b.log}
	s.SetLoggerV2(logger, false, false, false)
	s.Start()
	b.server = s
	if err := logger.failure(); err != nil || !s.ReadyForConnections(time.Minute) {
		b.stop()
		return errors.Join(errors.New("the embedded NATS server did not start"), err)
	}
	// The last process may have died between a write and its sync. What is
	// recovered is acted on, so it must be on the disk first.
	return syncTree(b.dir)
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
	for _, conn := range b.conns {
		conn.Close()
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stop()
}

// Connect returns a connection of its own, which follows the server through restarts.
func (b *Broker) Connect() (jetstream.JetStream, error) {
	conn, err := nats.Connect("", nats.InProcessServer(b), nats.MaxReconnects(-1),
		nats.ReconnectWait(20*time.Millisecond), nats.ReconnectJitter(0, 0), nats.ReconnectBufSize(-1),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { b.log.Warn("NATS client", "error", err) }))
	if err != nil {
		return nil, fmt.Errorf("connecting to the embedded NATS server: %w", err)
	}
	b.conns = append(b.conns, conn)
	return jetstream.New(conn)
}

// InProcessConn implements [nats.InProcessConnProvider].
func (b *Broker) InProcessConn() (net.Conn, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.server == nil {
		return nil, errors.New("the embedded NATS server is not running")
	}
	return b.server.InProcessConn()
}

func syncTree(dir string) error {
	return filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		var f *os.File
		if err == nil {
			f, err = os.Open(path)
		}
		if err == nil {
			err = errors.Join(f.Sync(), f.Close())
		}
		if errors.Is(err, fs.ErrNotExist) { // the server has removed it meanwhile
			return nil
		}
		return err
	})
}
