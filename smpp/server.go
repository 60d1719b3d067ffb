package smpp

import (
	"cmp"
	"context"
	"errors"
	"net"
	"sync"
	"time"
)

// ErrServerClosed is returned by [Server.Serve] after [Server.Shutdown].
var ErrServerClosed = errors.New("smpp: server closed")

// maxUnboundLength keeps a stranger from holding more than a little memory.
const maxUnboundLength = 4 << 10

// Server accepts binds. It refuses malformed PDUs and those that a bind's mode
// does not allow, so a [Handler] sees only valid requests.
type Server struct {
	// Accept decides on a bind. With StatusOK the session is bound and its requests
	// go to the Handler; what Accept sends on it leaves after the bind response.
	// A nil Handler refuses them all. With any other status the connection is closed.
	Accept func(*Session, *Bind) (Handler, Status)
	// SystemID is given in bind responses.
	SystemID string
	// BindTimeout is how long a connection may stay unbound. The default is 10 s.
	BindTimeout time.Duration
	// MaxSessions bounds the connections; more are closed at once. The default is 10,000.
	MaxSessions int
	Options

	mu        sync.Mutex
	closed    bool
	listeners []net.Listener
	sessions  map[*Session]struct{}
	readers   sync.WaitGroup
}

// Serve accepts connections on l, which may be a TLS listener, until it is closed.
func (srv *Server) Serve(l net.Listener) error {
	srv.mu.Lock()
	srv.listeners = append(srv.listeners, l)
	closed := srv.closed
	srv.mu.Unlock()
	if closed {
		return errors.Join(ErrServerClosed, l.Close())
	}
	for {
		conn, err := l.Accept()
		if err == nil {
			srv.ServeConn(conn)
			continue
		}
		srv.mu.Lock()
		closed := srv.closed
		srv.mu.Unlock()
		if closed {
			return ErrServerClosed
		}
		if errors.Is(err, net.ErrClosed) {
			return err
		}
		time.Sleep(50 * time.Millisecond) // out of descriptors, most likely; that passes
	}
}

// ServeConn takes over one connection and serves it in the background.
func (srv *Server) ServeConn(conn net.Conn) {
	srv.mu.Lock()
	defer srv.mu.Unlock()
	if srv.closed || len(srv.sessions) >= cmp.Or(srv.MaxSessions, 10_000) {
		_ = conn.Close() // the peer learns all it needs from the close
		return
	}
	s := newSession(conn, srv.Options)
	s.server, s.in.limit = srv, maxUnboundLength
	if srv.sessions == nil {
		srv.sessions = make(map[*Session]struct{})
	}
	srv.sessions[s] = struct{}{}
	srv.readers.Go(func() {
		// A connection that cannot take a deadline fails its first read.
		_ = conn.SetReadDeadline(time.Now().Add(cmp.Or(srv.BindTimeout, 10*time.Second)))
		s.read()
		srv.mu.Lock()
		defer srv.mu.Unlock()
		delete(srv.sessions, s)
	})
}

// Shutdown stops listening and unbinds every session as [Session.Unbind] does.
func (srv *Server) Shutdown(ctx context.Context) error {
	srv.mu.Lock()
	srv.closed = true
	for _, l := range srv.listeners {
		_ = l.Close() // its owner may have closed it already
	}
	var unbinds sync.WaitGroup
	for s := range srv.sessions {
		unbinds.Go(func() { _ = s.Unbind(ctx) }) // its only error is that of ctx
	}
	srv.mu.Unlock()
	unbinds.Wait()
	srv.readers.Wait()
	return ctx.Err()
}

// serve passes on what the bind allows (§2.3).
func (srv *Server) serve(r *Request, bound *Bind) {
	bind, isBind := r.Body.(*Bind)
	switch command := r.Body.Command(); {
	case isBind && bound == nil:
		srv.bind(r, bind)
	case isBind:
		r.Refuse(StatusAlreadyBound)
	case command == CmdDeliverSM || !command.expectsResponse():
		r.Refuse(StatusInvalidCommand)
	case bound == nil || bound.Mode == Receiver:
		r.Refuse(StatusInvalidBindState)
	case r.session.handler == nil:
		r.Refuse(StatusInvalidCommand)
	default:
		r.session.handler(r)
	}
}

func (srv *Server) bind(r *Request, bind *Bind) {
	s := r.session
	s.mu.Lock()
	for !s.closed && s.out.flushing {
		s.changed.Wait()
	}
	s.out.flushing = true // holds back what Accept sends
	s.mu.Unlock()

	handler, status := srv.Accept(s, bind)
	response := &BindResp{Mode: bind.Mode, SystemID: srv.SystemID}
	if bind.InterfaceVersion >= Version34 {
		response.TLVs = TLVs{{TagSCInterfaceVersion, []byte{Version34}}}
	}

	s.mu.Lock()
	held := s.out.queued
	s.out.queued = nil
	s.owed--
	err := s.queue(PDU{status, r.sequence, response})
	if status == StatusOK {
		bound := *bind
		bound.Password = ""
		s.bind, s.handler, s.in.limit = &bound, handler, MaxLength
		s.out.queued = append(s.out.queued, held...)
	}
	s.mu.Unlock()
	s.flush()

	if err == nil && status != StatusOK {
		err = &RefusedError{bind.Command(), status}
	}
	if err == nil {
		err = s.conn.SetReadDeadline(time.Time{})
	}
	if err != nil {
		s.closeWith(err)
	}
}
