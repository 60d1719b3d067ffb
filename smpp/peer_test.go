package smpp

import (
	"context"
	"errors"
	"io"
	"net"
	"testing"
	"testing/synctest"
)

// A peer is the far end of a session, worked by hand. Its tests run under
// synctest, which also fails them if a goroutine outlives its session.
type peer struct {
	net.Conn
	t  *testing.T
	in *Reader
}

func newPeer(t *testing.T) (*peer, net.Conn) {
	far, near := net.Pipe()
	t.Cleanup(func() { _ = far.Close() })
	return &peer{far, t, NewReader(far)}, near
}

func (p *peer) write(wire []byte) {
	p.t.Helper()
	if _, err := p.Write(wire); err != nil {
		p.t.Fatal(err)
	}
}

func (p *peer) send(status Status, sequence uint32, body Body) {
	p.t.Helper()
	wire, err := PDU{status, sequence, body}.AppendBinary(nil)
	if err != nil {
		p.t.Fatal(err)
	}
	p.write(wire)
}

func (p *peer) expect(command Command, status Status) PDU {
	p.t.Helper()
	got, err := p.in.Next()
	if err != nil || got.Body.Command() != command || got.Status != status {
		p.t.Fatalf("got %T with %v and %v, want %v with %v", got.Body, got.Status, err, command, status)
	}
	return got
}

// accept expects a request and answers it.
func (p *peer) accept(command Command) {
	p.t.Helper()
	p.send(StatusOK, p.expect(command, StatusOK).Sequence, newBody(command.Response()))
}

// ask sends a request and expects its response.
func (p *peer) ask(body Body, status Status) PDU {
	p.t.Helper()
	p.send(StatusOK, 7, body)
	return p.expect(body.Command().Response(), status)
}

func (p *peer) expectClose() {
	p.t.Helper()
	if got, err := p.in.Next(); !errors.Is(err, io.EOF) {
		p.t.Fatalf("got %T and %v, want the connection closed", got.Body, err)
	}
}

// withClient runs a test on a client that is bound to the peer.
func withClient(t *testing.T, c Client, test func(*testing.T, *Session, *peer)) {
	synctest.Test(t, func(t *testing.T) {
		smsc, conn := newPeer(t)
		var s *Session
		var err error
		go func() { s, err = c.Open(t.Context(), conn) }()
		smsc.accept(c.Bind.Command())
		if synctest.Wait(); err != nil {
			t.Fatal(err)
		}
		defer s.Close()
		test(t, s, smsc)
	})
}

// withServer runs a test on a server that takes any password but "wrong".
func withServer(t *testing.T, handler Handler, test func(t *testing.T, srv *Server, connect func() *peer)) {
	synctest.Test(t, func(t *testing.T) {
		srv := &Server{SystemID: "smsc", Accept: func(_ *Session, b *Bind) (Handler, Status) {
			if b.Password == "wrong" {
				return nil, StatusInvalidPassword
			}
			return handler, StatusOK
		}}
		defer func() {
			now, cancel := context.WithCancel(t.Context())
			cancel()
			_ = srv.Shutdown(now)
		}()
		test(t, srv, func() *peer {
			p, conn := newPeer(t)
			srv.ServeConn(conn)
			return p
		})
	})
}

func acceptAll(r *Request) { r.Reply(nil) }

// submit sends a submit_sm. The channel has room for a second result, which must never come.
func submit(t *testing.T, s *Session) <-chan Result {
	t.Helper()
	ended := make(chan Result, 2)
	if err := s.Send(new(SubmitSM), func(r Result) { ended <- r }); err != nil {
		t.Fatal(err)
	}
	return ended
}

func expectEnd(t *testing.T, ended <-chan Result, outcome Outcome, cause error) Result {
	t.Helper()
	r := <-ended
	if synctest.Wait(); r.Outcome != outcome || (cause != nil && !errors.Is(r.Err, cause)) || len(ended) > 0 {
		t.Fatalf("the request ended as %+v and %d times more, want outcome %d with %v", r, len(ended), outcome, cause)
	}
	return r
}

func expectCause(t *testing.T, s *Session, want error) {
	t.Helper()
	synctest.Wait()
	if got := context.Cause(s.Context()); !errors.Is(got, want) {
		t.Fatalf("the session's end is %v, want %v", got, want)
	}
}
