package smpp

import (
	"errors"
	"time"
)

// maxOwed bounds the requests whose answers have not left. Past it the session
// stops reading, which pushes back on the peer.
const maxOwed = 4096

// Handler is given each request, in order, on the goroutine that reads the
// session. It may answer later, but while it runs nothing else is read.
type Handler func(*Request)

// Request is a PDU from the peer. Exactly one of Reply and Refuse must be called,
// from any goroutine. For a PDU that has no response they do nothing.
type Request struct {
	Body Body

	session  *Session
	sequence uint32
	answered bool // guarded by session.mu
}

// Reply accepts the request. A nil body stands for an empty response of the right type.
func (r *Request) Reply(body Body) { r.answer(StatusOK, body) }

// Refuse answers the request with an error status.
func (r *Request) Refuse(status Status) { r.answer(status, nil) }

// RefuseWith is Refuse with a reason. It goes into additional_status_info_text for a
// cancel_sm or a replace_sm on a bind of SMPP 3.4 or later, and is otherwise left out.
func (r *Request) RefuseWith(status Status, reason string) {
	r.session.mu.Lock()
	bind := r.session.bind
	r.session.mu.Unlock()
	tlvs := TLVs{{TagAdditionalStatusInfoText, append([]byte(reason[:min(len(reason), maxString)]), 0)}}
	switch command := r.Body.Command(); {
	case bind == nil || bind.InterfaceVersion < Version34:
		r.Refuse(status)
	case command == CmdCancelSM:
		r.answer(status, &CancelSMResp{tlvs})
	case command == CmdReplaceSM:
		r.answer(status, &ReplaceSMResp{tlvs})
	default:
		r.Refuse(status)
	}
}

func (r *Request) answer(status Status, body Body) {
	s := r.session
	response := r.Body.Command().Response()
	if body == nil {
		body = newBody(response)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.answered {
		return
	}
	r.answered = true
	s.owed--
	s.changed.Broadcast()
	if err := s.queue(PDU{status, r.sequence, body}); err != nil {
		// The peer must not be left waiting because the body could not be encoded.
		_ = s.queue(PDU{StatusSystemError, r.sequence, newBody(response)})
	}
}

// read serves the session until it closes.
func (s *Session) read() {
	for s.ctx.Err() == nil {
		p, err := s.in.Next()
		bad, malformed := errors.AsType[*BodyError](err)
		if _, lost := errors.AsType[*LengthError](err); lost {
			s.respond(PDU{StatusInvalidCommandLength, 0, new(GenericNack)})
			s.closeWhenFlushed(err)
			return
		}
		switch {
		case err != nil && !malformed:
			s.closeWith(err)
		case p.Body == nil:
			s.respond(PDU{bad.Status, p.Sequence, new(GenericNack)})
		case p.Body.Command().IsResponse():
			s.complete(p)
		default:
			s.serve(p, bad)
		}
	}
}

// complete ends the call that p answers. Late and stray responses are ignored.
func (s *Session) complete(p PDU) {
	now := time.Now()
	command := p.Body.Command()
	s.mu.Lock()
	s.heard = now
	c, ok := s.window.answer(p.Sequence, command, now)
	s.changed.Broadcast()
	s.mu.Unlock()
	switch {
	case !ok:
	case p.Status == StatusOK && command != CmdGenericNack:
		c.done(Result{Outcome: Accepted, Body: p.Body})
	case p.Status == StatusOK:
		c.done(Result{Outcome: Refused, Status: StatusUnknownError, Err: &RefusedError{c.command, StatusUnknownError}})
	default:
		c.done(Result{Outcome: Refused, Status: p.Status, Err: &RefusedError{c.command, p.Status}})
	}
}

// respond sends a response of the session's own.
func (s *Session) respond(p PDU) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.awaitRoom()
	_ = s.queue(p) // it fails only on a closed session
}

func (s *Session) awaitRoom() {
	for !s.closed && s.owed+s.out.responses >= maxOwed {
		s.changed.Wait()
	}
}

func (s *Session) serve(p PDU, bad *BodyError) {
	command := p.Body.Command()
	r := &Request{Body: p.Body, session: s, sequence: p.Sequence, answered: !command.expectsResponse()}
	s.mu.Lock()
	s.heard = time.Now()
	s.awaitRoom()
	if !r.answered {
		s.owed++
	}
	bind := s.bind
	s.mu.Unlock()

	switch {
	case command == CmdEnquireLink:
		r.Reply(nil)
	case command == CmdUnbind:
		s.leave(r)
	case s.server == nil:
		// An SMSC cannot be made to mend its PDUs, so they are read as far as they go.
		s.serveAsClient(r)
	case bad != nil:
		r.Refuse(bad.Status)
	default:
		s.server.serve(r, bind)
	}
}

// leave answers the peer's unbind after everything that it asked before.
func (s *Session) leave(unbind *Request) {
	s.mu.Lock()
	limit := time.AfterFunc(s.opts.ResponseTimeout, func() { s.closeWith(ErrUnbound) })
	defer limit.Stop()
	s.leaving = true
	for !s.closed && s.owed > 1 {
		s.changed.Wait()
	}
	s.mu.Unlock()
	unbind.Reply(nil)
	s.closeWhenFlushed(ErrUnbound)
}
