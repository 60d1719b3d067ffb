package smpp

import (
	"cmp"
	"context"
	"errors"
	"net"
	"sync"
	"time"
)

// Reasons for which a session or a request ends.
var (
	ErrClosed     = errors.New("smpp: session closed")
	ErrUnbound    = errors.New("smpp: the peer unbound")
	ErrTimeout    = errors.New("smpp: no response in time")
	ErrSilent     = errors.New("smpp: the peer does not answer enquire_link")
	ErrWindowFull = errors.New("smpp: the window is full")
)

// Options tune a session. A field that is zero or less takes its default.
type Options struct {
	// Window is how many requests may await their response. The default is 10.
	Window int
	// ResponseTimeout bounds the wait for a response, and for a write. A request
	// behind others that are still being answered waits its turn. The default is 30 s.
	ResponseTimeout time.Duration
	// EnquireInterval is the silence after which enquire_link is sent. The default is 25 s.
	EnquireInterval time.Duration
	// Trace, if set, is called for each new session before anything is read or written.
	Trace func(*Session) Tap
}

// Tap is shown a session's octets as runs of whole PDUs: those just read, or with
// sent those about to be written. Passwords are in them. It must be quick, safe
// for concurrent use, and neither change nor keep the slice.
type Tap func(pdus []byte, sent bool)

func (o Options) withDefaults() Options {
	o.Window = cmp.Or(max(o.Window, 0), 10)
	o.ResponseTimeout = cmp.Or(max(o.ResponseTimeout, 0), 30*time.Second)
	o.EnquireInterval = cmp.Or(max(o.EnquireInterval, 0), 25*time.Second)
	return o
}

// Session is one SMPP connection, in either role. It is safe for concurrent use.
// An idle one costs a goroutine and a few kilobytes.
type Session struct {
	conn   net.Conn
	opts   Options
	ctx    context.Context
	cancel context.CancelCauseFunc
	tap    Tap // may be nil

	// Only the reading goroutine uses these.
	in      *Reader
	server  *Server // nil in the client role
	handler Handler

	mu      sync.Mutex
	changed sync.Cond // on any change that a waiter may care about
	bind    *Bind     // nil until bound; never holds the password
	closed  bool
	leaving bool // an unbind is under way: no new requests
	watch   *time.Timer
	heard   time.Time // of the last whole PDU
	probing bool      // an enquire_link is out
	owed    int       // requests received and not yet answered
	out     outbuf
	window  window
}

func newSession(conn net.Conn, opts Options) *Session {
	s := &Session{conn: conn, in: NewReader(conn), opts: opts.withDefaults(), heard: time.Now()}
	s.ctx, s.cancel = context.WithCancelCause(context.Background())
	s.changed.L = &s.mu
	s.window.calls = make(map[uint32]call)
	if opts.Trace != nil {
		s.tap = opts.Trace(s)
		s.in.tap = s.tap
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.watch = time.AfterFunc(s.watchInterval(), s.checkDeadlines)
	return s
}

// Context is done once the session is closed; [context.Cause] tells why.
func (s *Session) Context() context.Context { return s.ctx }

// Conn returns the connection, for its addresses and its TLS state.
func (s *Session) Conn() net.Conn { return s.conn }

// Unbind ends the session in good order: it sends no new request, waits until
// those of both sides are answered, unbinds and closes. If ctx ends first, it
// closes at once and returns the reason.
func (s *Session) Unbind(ctx context.Context) error {
	defer context.AfterFunc(ctx, s.Close)()
	defer s.Close()
	s.mu.Lock()
	s.leaving = true
	s.changed.Broadcast()
	for !s.closed && (s.owed > 0 || s.window.used > 0) {
		s.changed.Wait()
	}
	answered := make(chan struct{})
	sent := s.bind != nil && s.request(new(Unbind), false, func(Result) { close(answered) }) == nil
	s.mu.Unlock()
	if sent {
		<-answered
		s.closeWhenFlushed(ErrClosed)
	}
	return ctx.Err()
}

// Close drops the connection. Unanswered requests end as [InDoubt] or [NotSent].
func (s *Session) Close() { s.closeWith(ErrClosed) }

func (s *Session) closeWith(cause error) {
	s.mu.Lock()
	if s.closed {
		s.mu.Unlock()
		return
	}
	s.closed = true
	s.watch.Stop()
	s.cancel(cause)
	calls := s.window.remove(func(call) bool { return true })
	written := s.window.written
	s.changed.Broadcast()
	s.mu.Unlock()

	_ = s.conn.Close() // nothing more can be done for a connection that will not close
	for _, c := range calls {
		outcome := InDoubt
		if c.order > written {
			outcome = NotSent
		}
		c.done(Result{Outcome: outcome, Err: cause})
	}
}

// closeWhenFlushed lets the last answers leave. The write deadline bounds the wait.
func (s *Session) closeWhenFlushed(cause error) {
	s.mu.Lock()
	for !s.closed && s.out.flushing {
		s.changed.Wait()
	}
	s.mu.Unlock()
	s.closeWith(cause)
}

func (s *Session) watchInterval() time.Duration {
	return min(s.opts.ResponseTimeout, s.opts.EnquireInterval) / 8
}

// checkDeadlines ends overdue requests and probes a silent peer. Writes go on
// succeeding after a network has gone, so only an answer shows life.
func (s *Session) checkDeadlines() {
	now := time.Now()
	s.mu.Lock()
	if s.closed {
		s.mu.Unlock()
		return
	}
	overdue := s.window.remove(func(c call) bool { return s.window.overdue(c, now.Add(-s.opts.ResponseTimeout)) })
	if s.bind != nil && !s.probing && now.Sub(s.heard) >= s.opts.EnquireInterval {
		s.probing = s.request(new(EnquireLink), false, s.probed) == nil
	}
	s.watch.Reset(s.watchInterval())
	s.changed.Broadcast()
	s.mu.Unlock()
	for _, c := range overdue {
		c.done(Result{Outcome: InDoubt, Err: ErrTimeout})
	}
}

func (s *Session) probed(r Result) {
	s.mu.Lock()
	s.probing = false
	silent := time.Since(s.heard) >= s.opts.ResponseTimeout
	s.mu.Unlock()
	if r.Outcome == InDoubt && silent {
		s.closeWith(ErrSilent)
	}
}
