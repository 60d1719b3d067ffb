package broker

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/gateway/config"
)

// A server that has been silent for this many pings is given up, well within a lease.
const (
	pingEvery   = time.Second
	missedPings = 3
)

// maxReplies is the most replies that one request can have waiting. The largest request is a read of the correlation bucket.
// The client allocates room for them at each such request, and its default takes half a MiB.
const maxReplies = 2 * correlate.MaxGet

// Connect returns a connection of its own, which follows the servers through restarts,
// and waits for an external one that is not up yet. While it is down, whatever is sent
// on it fails at once: nothing is kept to arrive late.
func (b *Broker) Connect() (jetstream.JetStream, error) {
	options := []nats.Option{
		nats.MaxReconnects(-1), nats.ReconnectBufSize(-1), nats.ReconnectWait(20 * time.Millisecond), nats.ReconnectJitter(0, 0),
		nats.SyncQueueLen(maxReplies),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { b.log.Warn("NATS client", "error", err) }),
	}
	if b.external() {
		options = append(options, nats.RetryOnFailedConnect(true), nats.IgnoreAuthErrorAbort(), nats.ReconnectWait(250*time.Millisecond),
			nats.NoCallbacksAfterClientClose(),
			nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { b.log.Warn("a connection to NATS was lost", "error", err) }),
			nats.ReconnectHandler(func(c *nats.Conn) { b.log.Info("connected to NATS again", "server", c.ConnectedServerName()) }))
	}
	conn, err := b.dial(options...)
	if err != nil {
		return nil, fmt.Errorf("connecting to NATS: %w", err)
	}
	b.connsMu.Lock()
	defer b.connsMu.Unlock()
	b.conns = append(slices.DeleteFunc(b.conns, (*nats.Conn).IsClosed), conn)
	return jetstream.New(conn)
}

// once is the option for a connection that serves one question, and whose caller reports its errors.
func once(o *nats.Options) error {
	o.AllowReconnect, o.AsyncErrorCB = false, func(*nats.Conn, *nats.Subscription, error) {}
	return nil
}

func (b *Broker) dial(options ...nats.Option) (*nats.Conn, error) {
	switch {
	case b.external():
		return b.dialExternal(strings.Join(b.cluster.NATS, ","), b.gatewayUser(), options...)
	case b.cluster != nil:
		options = append(options, nats.UserInfo(gatewayUser, b.key))
	}
	return nats.Connect("", append(options, nats.InProcessServer(b))...)
}

// A user is one way to log in to an external server.
type user struct {
	name, file      string
	password, token config.Secret
}

func (b *Broker) gatewayUser() user {
	return user{b.cluster.User, b.cluster.CredentialsFile, b.cluster.Password, b.cluster.Token}
}

func (b *Broker) dialExternal(urls string, u user, options ...nats.Option) (*nats.Conn, error) {
	options = append(options, nats.Name(b.cluster.Name+" "+b.node), nats.UserInfo(u.name, string(u.password)), nats.Token(string(u.token)),
		nats.PingInterval(pingEvery), nats.MaxPingsOutstanding(missedPings), nats.FlusherTimeout(missedPings*pingEvery))
	if u.file != "" {
		options = append(options, nats.UserCredentials(u.file))
	}
	if b.cluster.TLS != nil {
		options = append(options, nats.Secure(b.cluster.TLS.Config.Clone()))
	}
	return nats.Connect(urls, options...)
}
