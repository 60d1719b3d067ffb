package main

import (
	"bytes"
	"context"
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
	"github.com/smsgw/smsgw/gateway/config"
)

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

// A benchGateway is the process that smsgw bench measures.
type benchGateway struct {
	gateway.Client
	address string
	process *exec.Cmd
	log     strings.Builder
}

// startBenchGateway returns once it is bound to the carrier, and has reached Elasticsearch if it is to.
func startBenchGateway(ctx context.Context, dir, carrier, elasticsearch, password string) (*benchGateway, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	g := &benchGateway{Client: gateway.Client{DataDir: filepath.Join(dir, "data")}, address: free.Addr().String()}
	file := filepath.Join(dir, "smsgw.toml")
	text := fmt.Appendf(nil, benchConfig, g.address, password, carrier)
	if elasticsearch != "" {
		text = fmt.Appendf(text, "[elasticsearch]\naddresses = [%q]\nindex = \"smsgw-bench\"\n", elasticsearch)
	}
	self, err := os.Executable()
	if err = errors.Join(err, free.Close(), os.WriteFile(file, text, 0o600)); err != nil {
		return nil, err
	} else if _, err := config.Load(file); err != nil {
		return nil, err
	}
	g.process = exec.Command(self, "serve", "--config", file)
	g.process.Stderr, g.process.SysProcAttr = &g.log, &syscall.SysProcAttr{Setpgid: true} // Ctrl-C is for us, who then stop it
	if err := g.process.Start(); err != nil {
		return nil, err
	}
	for end := time.Now().Add(30 * time.Second); ctx.Err() == nil && time.Now().Before(end); time.Sleep(20 * time.Millisecond) {
		if status, err := g.Status(ctx); err != nil || status.Carriers[0].Health != "ready" {
			continue
		} else if up, _ := g.metric(ctx, "smsgw_elasticsearch_up"); elasticsearch == "" || up == 1 {
			return g, nil
		}
	}
	return nil, g.stop(errors.New("the gateway did not get ready within 30 seconds"))
}

// stop adds the gateway's log to an earlier error, or to its own.
func (g *benchGateway) stop(err error) error {
	if err = errors.Join(err, g.process.Process.Signal(syscall.SIGTERM), g.process.Wait()); err != nil {
		return fmt.Errorf("%w\n%s", err, g.log.String())
	}
	return nil
}

// used follows stop.
func (g *benchGateway) used() (cpu time.Duration, peakMiB int64) {
	state := g.process.ProcessState
	if usage, ok := state.SysUsage().(*syscall.Rusage); ok {
		peakMiB = usage.Maxrss >> 10
	}
	return state.UserTime() + state.SystemTime(), peakMiB
}

func (g *benchGateway) profile(ctx context.Context, path string) error {
	var profile bytes.Buffer
	if err := g.Profile(ctx, profileSeconds, &profile); err != nil {
		return err
	}
	return os.WriteFile(path, profile.Bytes(), 0o644)
}

func (g *benchGateway) metric(ctx context.Context, name string) (value float64, err error) {
	var metrics strings.Builder
	if err := g.Metrics(ctx, &metrics); err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(metrics.String(), "\n"+name+" ")
	_, err = fmt.Sscan(rest, &value)
	return value, err
}
