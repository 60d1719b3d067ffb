package httpout

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
)

const (
	// maxConnectTime lets a route move on sooner than response_timeout would.
	maxConnectTime = 10 * time.Second
	// idleTimeout is below what common servers allow, since a request on a connection that is just being closed is in doubt.
	idleTimeout = 4 * time.Second
)

var (
	errNoConnection = errors.New("no connection could be made")
	errNoLease      = errors.New("this node may no longer act for the cluster")
)

// A leasedConn checks the lease at the last moment. What a paused process had queued may since have been sent by another node.
type leasedConn struct {
	net.Conn
	leased func() bool
}

func (c leasedConn) Write(b []byte) (int, error) {
	if !c.leased() {
		return 0, errNoLease
	}
	return c.Conn.Write(b)
}

func newTransport(c *config.Connection, leased func() bool) *http.Transport {
	dialer := net.Dialer{Timeout: min(c.ResponseTimeout.Duration, maxConnectTime)}
	return &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, TLSHandshakeTimeout: dialer.Timeout, MaxResponseHeaderBytes: 64 << 10,
		MaxIdleConnsPerHost: (c.Binds + 1) * c.Window, IdleConnTimeout: idleTimeout, // one more window for polls
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dialer.DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return leasedConn{Conn: conn, leased: leased}, nil
		},
		HTTP2:           &http.HTTP2Config{SendPingTimeout: maxConnectTime}, // or one dead connection would take every request
		TLSClientConfig: tlsConfig(c),
	}
}

// reach makes a connection and closes it, to see whether one can be made. It sends no request.
func (s *supplier) reach(ctx context.Context) error {
	base, err := url.Parse(s.URL)
	if err != nil {
		return errNoConnection
	}
	proxy, err := s.transport.Proxy(&http.Request{URL: base})
	if err != nil {
		return fmt.Errorf("%w: the environment names a proxy that cannot be read", errNoConnection)
	}
	first := cmp.Or(proxy, base)
	dialer := &net.Dialer{Timeout: s.transport.TLSHandshakeTimeout}
	dial := dialer.DialContext
	if proxy == nil && base.Scheme == "https" {
		dial = (&tls.Dialer{NetDialer: dialer, Config: tlsConfig(&s.Connection)}).DialContext
	}
	conn, err := dial(ctx, "tcp", net.JoinHostPort(first.Hostname(), cmp.Or(first.Port(), first.Scheme)))
	if err != nil {
		return fmt.Errorf("%w: %w", errNoConnection, err)
	}
	_ = conn.Close() // it has shown what was asked
	return nil
}

func tlsConfig(c *config.Connection) *tls.Config {
	if c.TLS == nil {
		return &tls.Config{MinVersion: tls.VersionTLS12}
	}
	return c.TLS.Config.Clone()
}
