package main

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/smsgw/smsgw/smpp/sim"
)

type benchCmd struct {
	Messages      int           `default:"500000" help:"How many to send (default: ${default}). Each takes about 300 bytes of disk."`
	Rate          int           `help:"Submits a second. The default is as many as the gateway takes."`
	ReceiptDelay  time.Duration `default:"3s" help:"How long the simulated carrier takes to deliver (default: ${default})."`
	Dir           string        `default:"." type:"existingdir" help:"Where the data folder is made, and removed again. Use the disk that you will run on."`
	Elasticsearch string        `placeholder:"URL" help:"Export to this server too, which must need no login. It is left with indices whose names begin with smsgw-bench."`
	Profile       string        `placeholder:"FILE" type:"path" help:"Write the gateway's CPU profile of the first 15 seconds there, for go tool pprof."`
}

const profileSeconds = 15

// Run keeps the gateway in a process of its own, so that its CPU time and memory are its own.
func (cmd *benchCmd) Run(ctx context.Context, c *console) (err error) {
	if cmd.Messages < 1 || cmd.Messages > 100_000_000 || cmd.Rate < 0 || cmd.ReceiptDelay < 0 {
		return errors.New("use 1 to 100,000,000 messages, and a rate and a delay that are not negative")
	}
	dir, err := os.MkdirTemp(cmd.Dir, "smsgw-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	carrier, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	simulating, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	go func() { _ = (&sim.Carrier{Delay: cmd.ReceiptDelay}).Serve(simulating, carrier) }() // if it fails, the load stalls and says so

	load := &load{messages: cmd.Messages, rate: cmd.Rate, password: rand.Text()[:8], timeout: cmd.ReceiptDelay + time.Minute}
	g, err := startBenchGateway(ctx, dir, carrier.Addr().String(), cmd.Elasticsearch, load.password)
	if err != nil {
		return err
	}
	var profiling errgroup.Group
	if cmd.Profile != "" {
		profiling.Go(func() error { return g.profile(ctx, cmd.Profile) })
	}
	load.address = g.address
	err = load.run(ctx, c)
	var exported float64
	if err == nil && cmd.Elasticsearch != "" {
		exported, err = g.metric(ctx, "smsgw_elasticsearch_exported_total")
	}
	if err = g.stop(errors.Join(err, profiling.Wait())); err != nil {
		return err
	}
	cpu, peak := g.used()
	c.printf("%.0f round trips a second: each message was synced, forwarded, correlated, receipted and indexed.\n", float64(cmd.Messages)/load.took.Seconds())
	c.printf("From submit to response: median %v, p99 %v.\n", load.latency(50), load.latency(99))
	c.printf("The gateway took %v of CPU for each, and at most %d MiB of memory.\n", (cpu / time.Duration(cmd.Messages)).Round(time.Microsecond), peak)
	if cmd.Elasticsearch != "" {
		c.printf("Elasticsearch took %.0f documents a second meanwhile. No message waits for it.\n", exported/load.took.Seconds())
	}
	c.printf("The load and the carrier ran on this machine too, and the time includes the last receipt's %v.\n", cmd.ReceiptDelay)
	return nil
}
