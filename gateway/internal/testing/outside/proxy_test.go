//go:build integration

package outside

import (
	"bytes"
	"io"
	"net"
	"sync"
	"testing"
)

// A proxy relays TCP on loopback. It records what passes, and can be switched off.
type proxy struct {
	Address string

	mu       sync.Mutex
	off      bool
	conns    []net.Conn
	up, down bytes.Buffer // towards the target, and from it
}

func startProxy(t *testing.T, target string) *proxy {
	l := listen(t)
	p := &proxy{Address: l.Addr().String()}
	t.Cleanup(func() { p.setOff(true) })
	go func() {
		for near, err := l.Accept(); err == nil; near, err = l.Accept() {
			p.connect(near, target)
		}
	}()
	return p
}

func (p *proxy) connect(near net.Conn, target string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.off {
		if far, err := net.Dial("tcp", target); err == nil {
			p.conns = append(p.conns, near, far)
			go p.relay(far, near, &p.up)
			go p.relay(near, far, &p.down)
			return
		}
	}
	_ = near.Close()
}

func (p *proxy) relay(to io.WriteCloser, from io.Reader, record *bytes.Buffer) {
	defer func() { _ = to.Close() }()
	for buf := make([]byte, 32<<10); ; {
		n, err := from.Read(buf)
		p.mu.Lock()
		record.Write(buf[:n])
		p.mu.Unlock()
		if _, writeErr := to.Write(buf[:n]); err != nil || writeErr != nil {
			return
		}
	}
}

func (p *proxy) setOff(off bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.conns {
		_ = conn.Close()
	}
	p.off, p.conns = off, nil
}

func (p *proxy) recorded() (up, down []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return bytes.Clone(p.up.Bytes()), bytes.Clone(p.down.Bytes())
}
