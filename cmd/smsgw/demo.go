package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/smpp/sim"
)

type demoCmd struct {
	Once    bool `help:"Stop after printing the timelines."`
	Cluster bool `help:"Run three nodes, each a process of its own."`
}

const (
	demoSender  = "15555550100"
	demoHandset = "447700900123"
	demoConfig  = `data_dir = "data"
currency = "EUR"

[smpp]
listen = %[1]q

[http]
listen = %[2]q
public_url = "http://%[2]s"

[[operator]]
name = "ops"
password = %[3]q

[[account]]
name = "demo"
password = %[3]q
numbers = ["` + demoSender + `"]
twilio.sid = "` + simAccountSID + `"
price_list = "retail"
prepaid = true

# The simulated traffic has its own accounts, so that a client bound as demo gets only its own receipts.
[[account]]
name = "shop"
password = %[3]q
price_list = "retail"
prepaid = true
low_balance = "50.00"

[[account]]
name = "alerts"
password = %[3]q
price_list = "retail"
` + demoBank + demoPriceLists + `
[[carrier]]
name = "sim"
price_list = "wholesale"
address = %[4]q
system_id = "smsgw"
binds = %[6]d
window = 1000

[[carrier]]
name = "overseas"
price_list = "wholesale"
address = %[5]q
system_id = "smsgw"

# A supplier that is reached over HTTP. It is simulated too.
[[carrier]]
name = "cloud"
price_list = "wholesale"
kind = "twilio"
url = "http://%[7]s"
user = "` + simAccountSID + `"
password = %[3]q

[[route]]
prefixes = ["46"]
carriers = ["cloud"]

# The number that is throttled goes there too, so that it does not narrow the first carrier's window.
[[route]]
prefixes = ["33", "61", "` + sim.Throttled + `"]
carriers = ["overseas"]

[[route]]
carriers = ["sim"]
`
)

func (cmd *demoCmd) Run(ctx context.Context, c *console) (err error) {
	dir, err := os.MkdirTemp("", "smsgw-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	carriers, err := demoListen("127.0.0.1", "0", "0", "0")
	if err != nil {
		return err
	} else if cmd.Cluster {
		return cmd.runCluster(ctx, c, dir, carriers)
	}
	listeners, err := demoListen("127.0.0.1", "2775", "8775")
	if err != nil {
		return err
	}
	file := filepath.Join(dir, "smsgw.toml")
	password := rand.Text()[:8]
	source := fmt.Appendf(nil, demoConfig, listeners[0].Addr(), listeners[1].Addr(), password, carriers[0].Addr(), carriers[1].Addr(), 1, carriers[2].Addr())
	if err := writeDemoConfig(file, source); err != nil {
		return err
	}
	load := func() (*config.Config, error) { return config.Load(file) }
	settings, err := load()
	if err != nil {
		return err
	}
	log := slog.New(slog.NewTextHandler(c.err, &slog.HandlerOptions{Level: slog.LevelWarn}))
	g, err := gateway.Open(ctx, settings, gateway.Options{Log: log, Listeners: listeners, Load: load, File: file})
	if err != nil {
		return err
	}

	// The carriers outlive the gateway, so that the gateway's stop is a clean one.
	carrier, stopCarrier := context.WithCancel(context.WithoutCancel(ctx))
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	serveDemoCarriers(carrier, group, carriers)
	group.Go(func() error { defer stopCarrier(); return g.Run(ctx) })
	group.Go(func() error {
		if err := sendSamples(ctx, c, settings, password); err != nil || cmd.Once {
			stop()
			return err
		}
		printNextSteps(c, settings, file, password)
		group.Go(func() error { simulatePumping(ctx, c, settings, password); return nil })
		return simulateTraffic(ctx, settings, password)
	})
	return group.Wait()
}

// demoListen takes each port, or another if it is not free.
func demoListen(host string, ports ...string) (listeners []net.Listener, _ error) {
	for _, port := range ports {
		l, err := net.Listen("tcp", host+":"+port)
		if err != nil {
			if l, err = net.Listen("tcp", host+":0"); err != nil {
				return listeners, err
			}
		}
		listeners = append(listeners, l)
	}
	return listeners, nil
}

func serveDemoCarriers(ctx context.Context, group *errgroup.Group, listeners []net.Listener) {
	group.Go(func() error { return (&sim.Carrier{Delay: 300 * time.Millisecond}).Serve(ctx, listeners[0]) })
	group.Go(func() error { return (&sim.Carrier{Delay: 2 * time.Second}).Serve(ctx, listeners[1]) })
	group.Go(func() error {
		return gateway.SimulatedSupplier{Kind: "twilio", Latency: 100 * time.Millisecond, Delay: 500 * time.Millisecond}.Serve(ctx, listeners[2], nil)
	})
}

func printNextSteps(c *console, settings *config.Config, file, password string) {
	c.printf("The gateway is running. Bind your own SMPP 3.4 client to %s\nwith system_id demo and password %s.\n\n", settings.SMPP.Listen, password)
	c.printf("An application written for Twilio can use http://%s,\nwith the sid %s and that password.\n\n", settings.HTTP.Listen, simAccountSID)
	c.printf("The carrier behind it is simulated. ")
	c.simNumbers()
	c.printf("\nAsk what happened to a message:\n")
	c.printf("  %s search --config %s --to '+44 7700 900123'\n", os.Args[0], file)
	c.printf("  curl -u demo:%s 'http://%s/v1/messages?to=%s'\n", password, settings.HTTP.Listen, demoHandset)
	c.printf("\nThe console is at http://%s/\nLog in as ops with password %s. A little simulated traffic keeps flowing.\n", settings.HTTP.Listen, password)
	c.printf("In ten seconds a script attacks the account bank. Watch it being stopped at http://%s/protection\n", settings.HTTP.Listen)
	c.printf("\nCtrl-C stops it and removes its data.\n")
}
