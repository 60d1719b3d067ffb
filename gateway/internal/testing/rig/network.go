package rig

import (
	"net"
	"sync"
	"testing"
)

// A network joins nodes through a proxy for each pair, so that it can be split without privileges.
type network struct {
	t testing.TB

	mu       sync.Mutex
	changed  sync.Cond
	isolated string
}

func newNetwork(t testing.TB) *network {
	n := &network{t: t}
	n.changed.L = &n.mu
	t.Cleanup(func() { n.isolate("") })
	return n
}

func (n *network) isolate(node string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.isolated = node
	n.changed.Broadcast()
}

// link returns the address at which one node reaches another.
func (n *network) link(from, to, address string) string {
	hold := func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		for n.isolated == from || n.isolated == to {
			n.changed.Wait()
		}
	}
	return n.serve(func(near net.Conn) {
		hold()
		if far, err := net.Dial("tcp", address); err == nil {
			go pass(near, far, hold)
			pass(far, near, hold)
		}
	})
}

// deadEnd returns an address that leads nowhere.
func (n *network) deadEnd() string { return n.serve(func(net.Conn) {}) }

func (n *network) serve(handle func(net.Conn)) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	Must(n.t, err)
	n.t.Cleanup(func() { _ = l.Close() })
	go func() {
		for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
			go func() { handle(conn); _ = conn.Close() }()
		}
	}()
	return l.Addr().String()
}

// pass holds back the end of a connection too, as a cut cable does.
func pass(to, from net.Conn, hold func()) {
	defer func() { _ = to.Close() }()
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		hold()
		if _, failure := to.Write(buffer[:n]); err != nil || failure != nil {
			return
		}
	}
}
