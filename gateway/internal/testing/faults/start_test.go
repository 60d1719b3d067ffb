//go:build integration

package faults

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig/natstest"
)

func TestOutsideNodeEndsWithTheCureIfNATSCannotKeepThePromise(t *testing.T) {
	t.Parallel()
	for _, lack := range []struct{ old, new, keys, cure string }{
		{"", "", "", "add servers"},
		{"sync_interval: always", "", "replicas = 1", "set sync_interval: always"},
		{"jetstream: enabled", "", "replicas = 1", "add jetstream: enabled"},
		{"sms-password", "other", "replicas = 1", "correct user and password"},
	} {
		n := natstest.Start(t, strings.Replace(natstest.Config, lack.old, lack.new, 1))
		r := rig.NewCluster(t, rig.Setup{NATS: n, Cluster: lack.keys + "\nmonitors = ['" + n.Monitors[0] + "']"}).Nodes[0]
		ctx, cancel := context.WithTimeout(t.Context(), rig.Patience)
		out, err := exec.CommandContext(ctx, rig.Binary(), "serve", "--config", r.Config).CombinedOutput()
		cancel()
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 78 {
			t.Fatalf("the node ended with %v, want the status 78:\n%s", err, out)
		}
		rig.Contains(t, string(out), lack.cure)
	}
}

func TestOutsideNodeWaitsForNATSAndWarnsOfWhatItCannotVerify(t *testing.T) {
	t.Parallel()
	n := natstest.Start(t, natstest.Config)
	n.Stop(0)
	c := rig.NewCluster(t, rig.Setup{NATS: n, Cluster: "replicas = 1"})
	r := c.Nodes[0]
	r.Start()
	rig.Equal(t, "readiness without NATS", r.Ready(), false)
	n.Start(0)
	r.AwaitReady()
	r.Bind().ExpectNothingElse(c.Carrier)
	rig.Contains(t, r.Log(), "it cannot be verified that every NATS server has sync_interval: always")
}
