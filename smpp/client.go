package smpp

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
)

// Client binds to an SMSC. It does not reconnect: when a session's context
// ends, dial again.
type Client struct {
	// Bind is sent as it is. An InterfaceVersion of zero means 3.4.
	Bind Bind
	// Handler is given deliver_sm, data_sm and alert_notification, even before
	// Dial returns. If it is nil, the SMSC is asked to try them again later.
	Handler Handler
	// TLS, if set, wraps the connection that Dial makes.
	TLS *tls.Config
	Options
}

// Dial connects to address and binds. A refused bind gives a [*RefusedError].
// ctx bounds the attempt, not the session.
func (c *Client) Dial(ctx context.Context, address string) (*Session, error) {
	dialer := &net.Dialer{Timeout: c.withDefaults().ResponseTimeout}
	dial := dialer.DialContext
	if c.TLS != nil {
		dial = (&tls.Dialer{NetDialer: dialer, Config: c.TLS}).DialContext
	}
	conn, err := dial(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return c.Open(ctx, conn)
}

// Open binds on a connection that the caller has made, and takes it over.
func (c *Client) Open(ctx context.Context, conn net.Conn) (*Session, error) {
	s := newSession(conn, c.Options)
	s.handler = c.Handler
	go s.read()

	bind := c.Bind
	bind.InterfaceVersion = cmp.Or(bind.InterfaceVersion, Version34)
	if r := s.Call(ctx, &bind); r.Err != nil {
		s.Close()
		return nil, r.Err
	}
	bind.Password = ""
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bind = &bind
	return s, nil
}

func (s *Session) serveAsClient(r *Request) {
	switch command := r.Body.Command(); {
	case command != CmdDeliverSM && command != CmdDataSM && command != CmdAlertNotification:
		r.Refuse(StatusInvalidCommand)
	case s.handler == nil:
		r.Refuse(StatusTemporaryAppError)
	default:
		s.handler(r)
	}
}
