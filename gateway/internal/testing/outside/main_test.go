//go:build integration

package outside

import (
	"bytes"
	"context"
	"net"
	"os/exec"
	"sync"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const handset = "447700900123"

// run returns what a program printed. It must succeed.
func run(t *testing.T, name string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*rig.Patience)
	defer cancel()
	var complaints bytes.Buffer
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", name, err, out, &complaints)
	}
	return string(out)
}

// A daemon is a program that runs until the test ends.
type daemon struct {
	mu     sync.Mutex
	output bytes.Buffer
}

func startDaemon(t testing.TB, name string, args ...string) *daemon {
	t.Helper()
	d, cmd := new(daemon), exec.CommandContext(t.Context(), name, args...)
	cmd.Stdout, cmd.Stderr = d, d
	rig.Must(t, cmd.Start())
	t.Cleanup(func() {
		if _ = cmd.Wait(); t.Failed() { // the end of the test killed it
			t.Logf("%s printed:\n%s", name, d)
		}
	})
	return d
}

func (d *daemon) Write(p []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.output.Write(p)
}

func (d *daemon) String() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.output.String()
}

func listen(t testing.TB) net.Listener {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Must(t, err)
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func portOf(address string) string {
	_, port, _ := net.SplitHostPort(address)
	return port
}
