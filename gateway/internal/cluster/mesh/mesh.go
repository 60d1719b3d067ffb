// Package mesh gives the nodes of a cluster connections to each other, over NATS.
//
// NATS delivers a message at most once, and at any speed. A connection adds what
// a [net.Conn] promises: each chunk is a request that is answered before the next
// leaves, so nothing is reordered or outruns its reader, and a chunk that is lost
// ends the connection. So does a peer that is silent for a few seconds.
package mesh

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nuid"
)

const (
	maxChunk = 256 << 10
	// An idle connection is tested this often, and a peer has this long to answer.
	testEvery   = time.Second
	answerWait  = 4 * time.Second
	acceptQueue = 256
)

// The first octet of a chunk, and the answers to one.
const (
	data  = 'd'
	end   = 'e'
	taken = 't'
	again = 'a' // the reader is behind
)

// Address is a subject on which a [Listener] takes connections.
type Address string

// Network implements [net.Addr].
func (Address) Network() string  { return "nats" }
func (a Address) String() string { return string(a) }

// Dial connects to a listener. The connection's own subject begins with prefix.
func Dial(ctx context.Context, nc *nats.Conn, prefix string, to Address) (net.Conn, error) {
	c, err := open(nc, prefix)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, answerWait)
	defer cancel()
	answer, err := nc.RequestWithContext(ctx, string(to), []byte(c.inbox.Subject))
	if err != nil {
		return nil, errors.Join(fmt.Errorf("connecting to %s: %w", to, err), c.inbox.Unsubscribe())
	}
	return c.start(string(answer.Data)), nil
}

// Listener implements [net.Listener].
type Listener struct {
	subscription *nats.Subscription
	accepted     chan net.Conn
	closed       chan struct{}
	once         sync.Once
}

// Listen takes connections on an address.
func Listen(nc *nats.Conn, prefix string, on Address) (l *Listener, err error) {
	l = &Listener{accepted: make(chan net.Conn, acceptQueue), closed: make(chan struct{})}
	l.subscription, err = nc.Subscribe(string(on), func(m *nats.Msg) {
		if len(l.accepted) == acceptQueue {
			return // the caller gives up by itself
		}
		if c, err := open(nc, prefix); err == nil {
			_ = m.Respond([]byte(c.inbox.Subject)) // if it is lost, the first test ends the connection
			l.accepted <- c.start(string(m.Data))
		}
	})
	return l, err
}

// Accept waits for a connection.
func (l *Listener) Accept() (net.Conn, error) {
	select {
	case c := <-l.accepted:
		return c, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

// Close leaves the connections open.
func (l *Listener) Close() error {
	l.once.Do(func() {
		_ = l.subscription.Unsubscribe() // it fails only if NATS has closed it already
		close(l.closed)
	})
	return nil
}

// Addr returns the address that it listens on.
func (l *Listener) Addr() net.Addr { return Address(l.subscription.Subject) }

// A conn joins one end of a pipe to NATS. The user has the other, and with it deadlines.
type conn struct {
	nats       *nats.Conn
	inbox      *nats.Subscription
	user, pipe net.Conn
	arrived    chan []byte
	ended      chan struct{}
}

func open(nc *nats.Conn, prefix string) (c *conn, err error) {
	c = &conn{nats: nc, arrived: make(chan []byte), ended: make(chan struct{})}
	c.user, c.pipe = net.Pipe()
	c.inbox, err = nc.Subscribe(prefix+"."+nuid.Next(), c.receive)
	return c, err
}

func (c *conn) start(peer string) net.Conn {
	go c.send(peer)
	go c.pass()
	return c.user
}

func (c *conn) receive(m *nats.Msg) {
	answer := byte(taken)
	if len(m.Data) > 1 || (len(m.Data) == 1 && m.Data[0] == end) {
		select {
		case c.arrived <- m.Data:
		case <-time.After(testEvery):
			answer = again
		}
	}
	_ = m.Respond([]byte{answer}) // the peer gives up by itself
}

// pass gives the user what has arrived.
func (c *conn) pass() {
	defer func() { _ = c.pipe.Close() }() // a pipe's Close cannot fail
	for {
		select {
		case chunk := <-c.arrived:
			if chunk[0] == end {
				return
			} else if _, err := c.pipe.Write(chunk[1:]); err != nil {
				return
			}
		case <-c.ended:
			return
		}
	}
}

// send passes on what the user writes, until either side ends.
func (c *conn) send(peer string) {
	defer func() {
		close(c.ended)
		_ = c.pipe.Close()
		_ = c.inbox.Unsubscribe() // the peer finds out either way
	}()
	chunk := make([]byte, 4<<10)
	for {
		_ = c.pipe.SetReadDeadline(time.Now().Add(testEvery)) // if it is closed, the read says so
		n, err := c.pipe.Read(chunk[1:])
		chunk[0] = data
		if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
			chunk[0] = end
		}
		for {
			answer, err := c.nats.Request(peer, chunk[:1+n], answerWait)
			if err != nil || len(answer.Data) != 1 {
				return
			} else if answer.Data[0] == taken {
				break
			}
		}
		if chunk[0] == end {
			return
		} else if 1+n == len(chunk) && len(chunk) < maxChunk {
			chunk = make([]byte, 8*len(chunk))
		}
	}
}
