package relay

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
)

// busyEvery is how often other nodes are told whether a bind has room for them.
const busyEvery = 100 * time.Millisecond

// Membership is what a server must know of its node.
type Membership interface {
	// Leased reports whether the node may still act for the cluster.
	Leased() bool
	// Journals returns the numbers of all journals in order, and that of the node's own. The list must not be changed.
	Journals() (all []uint16, home uint16)
}

// Server holds a node's binds, and lends them to the journals. To the edges it stands in for an engine.
type Server struct {
	membership Membership
	draining   atomic.Bool

	mu       sync.Mutex
	carriers map[string]*config.Carrier
	accounts map[string]*config.Account
	binds    map[uint64]*sharedBind
	serial   uint64
	clients  map[uint16]*clientConn // by journal
}

// A clientConn is a server's end of a journal's channel.
type clientConn struct {
	channel *channel
	server  *Server
	journal uint16
	local   bool
}

// NewServer returns a server without binds.
func NewServer(m Membership, c *config.Config) *Server {
	s := &Server{membership: m, binds: make(map[uint64]*sharedBind), clients: make(map[uint16]*clientConn)}
	s.Configure(c)
	return s
}

// Configure applies a configuration.
func (s *Server) Configure(c *config.Config) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.carriers = make(map[string]*config.Carrier)
	s.accounts = make(map[string]*config.Account)
	for i := range c.Carriers {
		s.carriers[c.Carriers[i].Name] = &c.Carriers[i]
	}
	for i := range c.Accounts {
		s.accounts[c.Accounts[i].Name] = &c.Accounts[i]
	}
	for _, b := range s.binds {
		s.setWindow(b)
	}
}

func (s *Server) setWindow(b *sharedBind) {
	if c := s.carriers[b.info.Carrier]; c != nil {
		b.resize(c.Window)
	} else if a := s.accounts[b.info.Account]; a != nil {
		b.resize(a.Window)
	}
}

// Attach offers a carrier's bind to every journal. It returns the function that withdraws it.
func (s *Server) Attach(carrier string, number int, sender pdu.Sender) (detach func()) {
	return s.add(bindInfo{Carrier: carrier, Number: number}, sendPDUs(sender))
}

// Listen does the same for an application's bind.
func (s *Server) Listen(account string, sender pdu.Sender, tlvs bool) (detach func()) {
	return s.add(bindInfo{Account: account, TLVs: tlvs}, sendPDUs(sender))
}

func (s *Server) add(info bindInfo, send sendFunc) (detach func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.serial++
	info.ID = s.serial
	b := &sharedBind{info: info, send: send, leased: s.membership.Leased, window: 1}
	s.setWindow(b)
	s.binds[info.ID] = b
	s.announce(info)
	return func() {
		s.mu.Lock()
		delete(s.binds, info.ID)
		s.announce(bindInfo{ID: info.ID, Gone: true})
		s.mu.Unlock()
		b.close()
	}
}

func (s *Server) announce(info bindInfo) {
	for _, client := range s.clients {
		client.channel.send(message{Bind: &info}, nil)
	}
}

// Run keeps the journals told which carriers' binds are busy, until ctx ends.
func (s *Server) Run(ctx context.Context) {
	tick := time.NewTicker(busyEvery)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
		case <-ctx.Done():
			return
		}
		s.mu.Lock()
		for _, b := range s.binds {
			if b.info.Carrier != "" && b.wasBusy() != b.info.Busy {
				b.info.Busy = !b.info.Busy
				s.announce(b.info)
			}
		}
		s.mu.Unlock()
	}
}

// Serve runs the channel of a journal on another node until it breaks or ctx ends, and closes it.
func (s *Server) Serve(ctx context.Context, conn net.Conn) {
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	client := &clientConn{channel: newChannel(), server: s}
	client.channel.runOver(conn, client.handle)
	client.disconnect()
}

func (client *clientConn) handle(m message) {
	s := client.server
	s.mu.Lock()
	if m.Send != nil {
		b := s.binds[m.Send.Bind]
		s.mu.Unlock()
		b.enqueue(job{client, m.Call, m.Send})
		return
	}
	defer s.mu.Unlock()
	if m.Hello != 0 {
		if old := s.clients[m.Hello]; old != nil {
			old.channel.close() // its journal has moved, so whatever it still has queued is stale
		}
		client.journal, s.clients[m.Hello] = m.Hello, client
		for _, b := range s.binds {
			client.channel.send(message{Bind: new(b.info)}, nil)
		}
	}
}

func (client *clientConn) disconnect() {
	s := client.server
	s.mu.Lock()
	if s.clients[client.journal] == client {
		delete(s.clients, client.journal)
	}
	s.mu.Unlock()
	client.channel.failCalls()
}
