// Package natstest runs NATS servers in a test's own process. It is apart from package rig, so that other tests need not link them.
package natstest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

// Config is what docs/nats.md asks of each server, for the cluster named smsgw.
// A test replaces pieces of it to make a server that lacks something.
const Config = `jetstream {
  store_dir: /var/lib/nats
  sync_interval: always
}
system_account: SYS
accounts {
  SYS { users: [{ user: sys, password: "sys-password" }] }
  SMS {
    jetstream: enabled
    users: [{
      user: smsgw, password: "sms-password"
      permissions {
        publish: ["smsgw.>", "$KV.>", "$JS.API.>", "$JS.ACK.>", "$JS.FC.>", "_INBOX.>"]
        subscribe: ["smsgw.>", "_INBOX.>"]
      }
    }]
  }
}
`

// Servers are an existing NATS cluster, whose servers run in the test's own process.
type Servers struct {
	URLs, Monitors []string

	t       testing.TB
	configs []string
	servers []*server.Server
}

// Start starts a server for each configuration, such as [Config]. Several form a cluster.
func Start(t testing.TB, configs ...string) *Servers {
	t.Helper()
	n := &Servers{t: t, servers: make([]*server.Server, len(configs))}
	var routes []string
	for range configs {
		routes = append(routes, "nats://"+rig.OwnAddress(t))
	}
	for i, text := range configs {
		listen := rig.OwnAddress(t)
		monitor := rig.OwnAddress(t)
		text = strings.Replace(text, "/var/lib/nats", fmt.Sprintf("%q", t.TempDir()), 1)
		text += fmt.Sprintf("\nserver_name: n%d\nlisten: %q\nhttp: %q\n", i+1, listen, monitor)
		if len(configs) > 1 {
			text += fmt.Sprintf("cluster { name: rig, listen: %q, routes: %s }\n", strings.TrimPrefix(routes[i], "nats://"), rig.List(routes))
		}
		n.URLs = append(n.URLs, "nats://"+listen)
		n.Monitors = append(n.Monitors, "http://"+monitor)
		n.configs = append(n.configs, text)
		n.Start(i)
		t.Cleanup(func() { n.Stop(i) })
	}
	return n
}

// Keys returns the keys of [cluster] that lead to the servers.
func (n *Servers) Keys() string {
	return fmt.Sprintf("nats = %s\nuser = \"smsgw\"\npassword = \"sms-password\"\n", rig.List(n.URLs))
}

// Start starts a server that was stopped, with its data and its addresses.
func (n *Servers) Start(i int) {
	n.t.Helper()
	options := &server.Options{NoSigs: true, NoLog: true}
	rig.Must(n.t, options.ProcessConfigString(n.configs[i]))
	s, err := server.NewServer(options)
	rig.Must(n.t, err)
	s.Start()
	n.servers[i] = s
	if !s.ReadyForConnections(rig.Patience) {
		n.t.Fatal("a NATS server did not start")
	}
}

// Stop shuts a server down.
func (n *Servers) Stop(i int) {
	n.servers[i].Shutdown()
	n.servers[i].WaitForShutdown()
}

// AwaitHealthy waits until every server has caught up, as an operator does within a rolling restart.
func (n *Servers) AwaitHealthy() {
	n.t.Helper()
	for _, s := range n.servers {
		rig.Eventually(n.t, "NATS to be healthy", func() bool { return s.Healthz(nil).Error == "" })
	}
}
