// Package stall drops connections whose peer has stopped reading.
//
// It bounds the time without progress, not that of a write or of an answer. So a
// server may wait long before it writes, and a peer may read slowly. It works
// beneath HTTP and TLS, and so covers every byte that they send.
package stall

import (
	"errors"
	"net"
	"os"
	"sync"
	"time"
)

// How long a peer may take nothing of what is written to it.
const (
	// ClientLimit is for the listeners on the network.
	ClientLimit = time.Minute
	// OperatorLimit is for the commands, whose output may wait in a pager or a pipe, and
	// for other nodes, which relay to them. While a backup waits, the store cannot shrink.
	OperatorLimit = 5 * time.Minute
)

// tries is how often a blocked write is repeated within the limit. The kernel wakes a
// writer only once much of its buffer is free, but takes more as soon as any is.
const tries = 10

// Listener returns l with connections that close once a write has made no
// progress for limit, or for a tenth longer. Their deadlines work as before.
func Listener(l net.Listener, limit time.Duration) net.Listener {
	return &listener{Listener: l, limit: limit}
}

type listener struct {
	net.Listener
	limit time.Duration
}

func (l *listener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &conn{Conn: accepted, limit: l.limit}, nil
}

type conn struct {
	net.Conn
	limit time.Duration

	mu       sync.Mutex
	deadline time.Time // for writes, as the connection's user has set it
}

func (c *conn) Write(p []byte) (written int, err error) {
	progressed := time.Now()
	for {
		if err := c.beginTry(); err != nil {
			return written, err
		}
		n, err := c.Conn.Write(p[written:])
		written += n
		switch {
		case !errors.Is(err, os.ErrDeadlineExceeded), c.pastDeadline():
			return written, err
		case n > 0:
			progressed = time.Now()
		case time.Since(progressed) >= c.limit:
			return written, errors.Join(err, c.reset())
		}
	}
}

// reset closes the connection so that the kernel does not go on offering what is unsent.
func (c *conn) reset() error {
	var err error
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		err = tcp.SetLinger(0)
	}
	return errors.Join(err, c.Close())
}

func (c *conn) beginTry() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	end := time.Now().Add(c.limit / tries)
	if !c.deadline.IsZero() && c.deadline.Before(end) {
		end = c.deadline
	}
	return c.Conn.SetWriteDeadline(end)
}

func (c *conn) pastDeadline() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return !c.deadline.IsZero() && !time.Now().Before(c.deadline)
}

func (c *conn) SetWriteDeadline(t time.Time) error {
	c.mu.Lock()
	c.deadline = t
	c.mu.Unlock()
	return c.beginTry() // a write may be under way
}

func (c *conn) SetDeadline(t time.Time) error {
	return errors.Join(c.SetReadDeadline(t), c.SetWriteDeadline(t))
}
