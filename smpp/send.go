package smpp

import (
	"context"
	"fmt"
	"time"
)

// Outcome is how a request ended.
type Outcome byte

// The four ends of a request.
const (
	InDoubt  Outcome = iota // written and unanswered: a retry may duplicate it
	NotSent                 // never written: safe to retry
	Refused                 // answered with an error status, or with generic_nack
	Accepted                // answered with ESME_ROK
)

// Result is the end of one request.
type Result struct {
	Outcome Outcome
	Status  Status // if Refused
	Body    Body   // if Accepted: the request's own response type
	Err     error  // nil only if Accepted
}

// RefusedError is the [Result.Err] of a request that the peer refused.
type RefusedError struct {
	Command Command
	Status  Status
}

func (e *RefusedError) Error() string {
	return fmt.Sprintf("smpp: %v refused with %v (%s)", e.Command, e.Status, e.Status.Meaning())
}

// Send queues a request and never blocks. Unless it returns an error, done is
// called exactly once, on a goroutine of the session that waits for it. For
// outbind and alert_notification, which have no response, done is not used.
func (s *Session) Send(body Body, done func(Result)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.send(body, done)
}

// Call waits for room in the window, sends a request and waits for its end.
// It must not be called from the session's own [Handler].
func (s *Session) Call(ctx context.Context, body Body) Result {
	defer context.AfterFunc(ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.changed.Broadcast()
	})()
	ended := make(chan Result, 1)
	s.mu.Lock()
	for s.window.used >= s.opts.Window && !s.closed && !s.leaving && ctx.Err() == nil {
		s.changed.Wait()
	}
	err := ctx.Err()
	if err == nil {
		err = s.send(body, func(r Result) { ended <- r })
	}
	s.mu.Unlock()
	if err != nil {
		return Result{Outcome: NotSent, Err: err}
	}
	if !body.Command().expectsResponse() {
		return Result{Outcome: Accepted}
	}
	select {
	case r := <-ended:
		return r
	case <-ctx.Done():
		return Result{Outcome: InDoubt, Err: ctx.Err()}
	}
}

func (s *Session) send(body Body, done func(Result)) error {
	switch {
	case s.closed || s.leaving:
		return ErrClosed
	case s.window.used >= s.opts.Window:
		return ErrWindowFull
	}
	return s.request(body, true, done)
}

// request numbers and queues a request. The caller holds s.mu.
func (s *Session) request(body Body, windowed bool, done func(Result)) error {
	sequence := s.window.nextSequence()
	if err := s.queue(PDU{Sequence: sequence, Body: body}); err != nil {
		return err
	}
	if command := body.Command(); command.expectsResponse() {
		s.window.add(sequence, call{command: command, sent: time.Now(), windowed: windowed, done: done})
	}
	return nil
}

// outbuf collects PDUs while a write is under way, so that the next takes them all.
type outbuf struct {
	queued, spare []byte
	responses     int  // how many of the queued PDUs are responses
	flushing      bool // a goroutine is writing, or the queue is held back
	codec         codec
}

// maxSpare keeps one burst from pinning its buffer for the life of the session.
const maxSpare = 256 << 10

// queue encodes p behind what is waiting. The caller holds s.mu.
func (s *Session) queue(p PDU) (err error) {
	if s.closed {
		return ErrClosed
	}
	if s.out.queued, err = s.out.codec.encode(s.out.queued, p); err != nil {
		return err
	}
	if p.Body.Command().IsResponse() {
		s.out.responses++
	}
	if !s.out.flushing {
		s.out.flushing = true
		go s.flush()
	}
	return nil
}

// flush writes until nothing is queued.
func (s *Session) flush() {
	s.mu.Lock()
	for len(s.out.queued) > 0 && !s.closed {
		batch, timeout := s.out.queued, s.opts.ResponseTimeout
		s.out.queued, s.out.spare, s.out.responses = s.out.spare[:0], nil, 0
		s.window.written = s.window.issued
		s.changed.Broadcast()
		s.mu.Unlock()

		if s.tap != nil {
			s.tap(batch, true) // before the write, so that no response is seen ahead of its request
		}
		err := s.conn.SetWriteDeadline(time.Now().Add(timeout))
		if err == nil {
			_, err = s.conn.Write(batch)
		}
		if err != nil {
			s.closeWith(err)
		}

		s.mu.Lock()
		if cap(batch) <= maxSpare {
			s.out.spare = batch
		}
	}
	s.out.flushing = false
	s.changed.Broadcast()
	s.mu.Unlock()
}
