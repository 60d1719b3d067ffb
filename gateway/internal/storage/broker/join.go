package broker

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/smsgw/smsgw/gateway/config"
)

// The users of an embedded server in a cluster.
const (
	gatewayUser = "gateway"
	systemUser  = "system"
	routeUser   = "node"
)

const (
	// clusterPayload is the most that NATS advises; a larger message holds up the heartbeats behind it.
	clusterPayload = 8 << 20
	// restartAtMostEvery keeps a disk that is still full from restarting the server without a pause.
	restartAtMostEvery = 5 * time.Second
)

// Join starts this node's server of a cluster, with its streams in dir, or prepares
// to use an external cluster. It waits for no other server.
func Join(c *config.Cluster, node, dir string, log *slog.Logger) (*Broker, error) {
	b := &Broker{dir: dir, log: log, cluster: c, node: node, key: rand.Text()}
	if c.Embedded() && isStandalone(dir) {
		return nil, fmt.Errorf("%s holds the streams of a gateway on its own, which NATS would delete on joining a cluster", dir)
	}
	if err := b.Restart(); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

func isStandalone(dir string) bool {
	streams, _ := os.ReadDir(filepath.Join(dir, server.JetStreamStoreDir, server.DEFAULT_GLOBAL_ACCOUNT, "streams"))
	_, err := os.Stat(filepath.Join(dir, server.JetStreamStoreDir, server.DEFAULT_SYSTEM_ACCOUNT, "_js_"))
	return len(streams) > 0 && err != nil
}

func (b *Broker) addCluster(o *server.Options) error {
	c := b.cluster
	host, port, err := net.SplitHostPort(c.Listen)
	if err == nil {
		o.Cluster.Port, err = strconv.Atoi(port)
	}
	if err != nil {
		return fmt.Errorf("the cluster's listen address: %w", err)
	}
	o.ServerName, o.MaxPayload = b.node, clusterPayload
	o.ReconnectErrorReports = 60 // a peer that is away is logged once a minute, not at each try

	// NATS starts its routes only once it has a port for clients. It gets one on loopback at which no user is admitted.
	o.DontListen, o.Host, o.Port = false, "127.0.0.1", server.RANDOM_PORT
	system := server.NewAccount(server.DEFAULT_SYSTEM_ACCOUNT)
	inProcess := map[string]struct{}{"IN_PROCESS": {}}
	o.Accounts, o.SystemAccount = []*server.Account{system}, system.Name
	o.Users = []*server.User{
		{Username: gatewayUser, Password: b.key, AllowedConnectionTypes: inProcess},
		{Username: systemUser, Password: b.key, AllowedConnectionTypes: inProcess, Account: system},
	}
	o.NoAuthUser = gatewayUser // or NATS adds one of its own, who may come by the port

	password := routePassword(c.Secret)
	o.Cluster = server.ClusterOpts{
		Name: c.Name, Host: host, Port: o.Cluster.Port, Advertise: c.Advertise, NoAdvertise: true,
		Username: routeUser, Password: password, PoolSize: 1, ConnectRetries: 120,
		PingInterval: pingEvery, MaxPingsOut: missedPings,
	}
	for _, peer := range c.Peers {
		o.Routes = append(o.Routes, &url.URL{Scheme: "nats-route", Host: peer, User: url.UserPassword(routeUser, password)})
	}
	if c.TLS != nil {
		both := c.TLS.Config.Clone()
		both.ClientAuth, both.ClientCAs = tls.RequireAndVerifyClientCert, both.RootCAs
		o.Cluster.TLSConfig = both
	}
	return nil
}

// routePassword stands in for the secret, which also keys the digests, and so is never sent.
func routePassword(secret config.Secret) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte("smsgw route"))
	return hex.EncodeToString(mac.Sum(nil))
}

// RestartIfUnwritable restarts the embedded server if it has given up writing, as it does after a full
// disk. Otherwise it does nothing and costs nothing: a restart cures no lack of a quorum.
func (b *Broker) RestartIfUnwritable() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.external() || (b.server != nil && !b.logger.unwritable.Load()) || time.Since(b.started) < restartAtMostEvery {
		return nil
	}
	b.log.Warn("restarting the embedded NATS server, which could not write")
	return b.restart()
}
