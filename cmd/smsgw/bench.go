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
	"strings"
	"syscall"
	"time"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/smpp/sim"
)

type benchCmd struct {
	Messages     int           `default:"500000" help:"How many to send (default: ${default}). Each takes about 300 bytes of disk."`
	Rate         int           `help:"Submits a second. The default is as many as the gateway takes."`
	ReceiptDelay time.Duration `default:"3s" help:"How long the simulated carrier takes to deliver (default: ${default})."`
	Dir          string        `default:"." type:"existingdir" help:"Where the data folder is made, and removed again. Use the disk that you will run on."`
}

const benchConfig = `data_dir = "data"
smpp.listen = %q
http.listen = ""

[[account]]
name = "bench"
password = %q

[[carrier]]
name = "sim"
address = %q
system_id = "smsgw"
window = 1000
`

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

	load := &load{messages: cmd.Messages, rate: cmd.Rate, password: rand.Text()[:8], patience: cmd.ReceiptDelay + time.Minute}
	var log strings.Builder
	server, err := startGateway(ctx, dir, carrier.Addr().String(), load, &log)
	if err == nil {
		err = load.run(ctx, c)
	}
	if server != nil {
		err = errors.Join(err, server.Process.Signal(syscall.SIGTERM), server.Wait())
	}
	if err != nil {
		return fmt.Errorf("%w\n%s", err, log.String())
	}
	cpu, peak := server.ProcessState.UserTime()+server.ProcessState.SystemTime(), int64(0)
	if used, ok := server.ProcessState.SysUsage().(*syscall.Rusage); ok {
		peak = used.Maxrss >> 10
	}
	c.printf("%.0f round trips a second: each message was synced, forwarded, correlated, receipted and indexed.\n", float64(cmd.Messages)/load.took.Seconds())
	c.printf("From submit to response: median %v, p99 %v.\n", load.latency(50), load.latency(99))
	c.printf("The gateway took %v of CPU for each, and at most %d MiB of memory.\n", (cpu / time.Duration(cmd.Messages)).Round(time.Microsecond), peak)
	c.printf("The load and the carrier ran on this machine too, and the time includes the last receipt's %v.\n", cmd.ReceiptDelay)
	return nil
}

// startGateway returns once it is bound to the carrier. The process may have started even with an error.
func startGateway(ctx context.Context, dir, carrier string, l *load, log *strings.Builder) (*exec.Cmd, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	l.address = free.Addr().String()
	file := filepath.Join(dir, "smsgw.toml")
	self, err := os.Executable()
	if err = errors.Join(err, free.Close(), os.WriteFile(file, fmt.Appendf(nil, benchConfig, l.address, l.password, carrier), 0o600)); err != nil {
		return nil, err
	}
	server := exec.Command(self, "serve", "--config", file)
	server.Stderr, server.SysProcAttr = log, &syscall.SysProcAttr{Setpgid: true} // Ctrl-C is for us, who then stop it
	if err := server.Start(); err != nil {
		return nil, err
	}
	for end := time.Now().Add(30 * time.Second); ctx.Err() == nil && time.Now().Before(end); time.Sleep(20 * time.Millisecond) {
		if status, err := (gateway.Client{DataDir: filepath.Join(dir, "data")}).Status(ctx); err == nil && status.Carriers[0].Health == "ready" {
			return server, nil
		}
	}
	return server, errors.New("the gateway did not start")
}
