package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/config"
)

const (
	demoClusterConfig = `
[cluster]
node = %q
listen = %q
peers = [%q, %q, %q]
secret = %q
`
	// demoOutage is long enough to watch the others take over.
	demoOutage = 30 * time.Second
)

// A demoNode is a process of its own, so that it can be killed.
type demoNode struct {
	name, file        string
	smpp, http, route string
	settings          *config.Config
}

// runCluster gives each node a loopback host of its own, because a browser keeps one login for each host.
func (cmd *demoCmd) runCluster(ctx context.Context, c *console, dir string, carriers []net.Listener) error {
	var nodes [3]demoNode
	for i := range nodes {
		n := &nodes[i]
		listeners, err := demoListen(fmt.Sprint("127.0.0.", i+1), "2775", "8775", "6222")
		for _, l := range listeners {
			err = errors.Join(err, l.Close())
		}
		if err != nil {
			return err
		}
		n.name = string(rune('a' + i))
		n.smpp = listeners[0].Addr().String()
		n.http = listeners[1].Addr().String()
		n.route = listeners[2].Addr().String()
	}
	password := rand.Text()[:8]
	secret := rand.Text()
	for i := range nodes {
		n := &nodes[i]
		n.file = filepath.Join(dir, n.name, "smsgw.toml")
		source := fmt.Appendf(nil, demoConfig, n.smpp, n.http, password, carriers[0].Addr(), carriers[1].Addr(), len(nodes), carriers[2].Addr())
		source = fmt.Appendf(source, demoClusterConfig, n.name, n.route, nodes[0].route, nodes[1].route, nodes[2].route, secret)
		err := errors.Join(os.Mkdir(filepath.Dir(n.file), 0o700), writeDemoConfig(n.file, source))
		if err == nil {
			n.settings, err = config.Load(n.file)
		}
		if err != nil {
			return err
		}
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	serveDemoCarriers(ctx, group, carriers)
	for _, n := range nodes {
		group.Go(func() error { return n.keepRunning(ctx, c) })
	}
	group.Go(func() error {
		for _, n := range nodes {
			if err := n.await(ctx); err != nil || ctx.Err() != nil {
				return err
			}
		}
		if err := sendSamples(ctx, c, nodes[0].settings, password); err != nil || cmd.Once {
			stop()
			return err
		}
		printClusterSteps(c, nodes, password)
		group.Go(func() error { simulatePumping(ctx, c, nodes[0].settings, password); return nil })
		for _, n := range nodes {
			group.Go(func() error { return simulateTraffic(ctx, n.settings, password) })
		}
		return nil
	})
	return group.Wait()
}

func (n demoNode) beside(name string) string { return filepath.Join(filepath.Dir(n.file), name) }

// keepRunning plays systemd, but slowly. At the end it kills the node, whose data is removed anyway.
func (n demoNode) keepRunning(ctx context.Context, c *console) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	log, err := os.Create(n.beside("log"))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	for ctx.Err() == nil {
		node := exec.CommandContext(ctx, self, "serve", "--config", n.file)
		node.Stderr, node.SysProcAttr = log, &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
		if err := node.Start(); err != nil {
			return err
		}
		err := errors.Join(os.WriteFile(n.beside("pid"), fmt.Appendln(nil, node.Process.Pid), 0o600), node.Wait())
		if ctx.Err() != nil {
			break
		} else if node.ProcessState.ExitCode() > 0 {
			logged, _ := os.ReadFile(log.Name())
			return fmt.Errorf("node %s failed: %w\n%s", n.name, err, logged[max(len(logged)-2000, 0):])
		}
		c.printf("Node %s has ended. It starts again in %v.\n", n.name, demoOutage)
		select {
		case <-time.After(demoOutage):
		case <-ctx.Done():
		}
	}
	return nil
}

func (n demoNode) await(ctx context.Context) error {
	for end := time.Now().Add(time.Minute); ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		if status, err := (gateway.Client{DataDir: n.settings.DataDir}).Status(ctx); err == nil && status.Accepting {
			break
		} else if time.Now().After(end) {
			return fmt.Errorf("node %s did not join the others", n.name)
		}
	}
	return nil
}

func printClusterSteps(c *console, nodes [3]demoNode, password string) {
	c.printf("Three nodes are running, and a little simulated traffic flows through each.\n\n")
	for _, n := range nodes {
		c.printf("  %s  console http://%s/  SMPP %s  log %s\n", n.name, n.http, n.smpp, n.beside("log"))
	}
	c.printf("\nLog in to a console as ops, or bind as demo, with password %s.\n", password)
	c.printf("\nAsk node a about the cluster, and send a probe through node b:\n")
	c.printf("  export SMSGW_CONFIG=%s\n  %s nodes\n  %[2]s ping b\n", nodes[0].file, os.Args[0])
	c.printf("\nKill node b, and watch the others take its work over. It comes back after %v.\n", demoOutage)
	c.printf("  kill -KILL $(cat %s)\n", nodes[1].beside("pid"))
	c.printf("Or freeze it with -STOP, and wake it with -CONT once they have.\n")
	c.printf("\nCtrl-C stops them all and removes their data.\n")
}
