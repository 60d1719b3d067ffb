//go:build integration

package broker

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func TestOutsideReplicaCatchesUpOnceItsDiskHasRoomAgain(t *testing.T) {
	t.Parallel()
	const size = 32 << 20
	dir, all := t.TempDir(), settings(t, 3)
	rig.Must(t, unix.Mount("tmpfs", dir, "tmpfs", 0, "size=32m"))
	t.Cleanup(func() { rig.Must(t, unix.Unmount(dir, unix.MNT_DETACH)) })
	nodes, small := joinAll(t, all[:2]), join(t, all[2], "small", dir)
	js, stream := nodes[0].createStream(t)

	filler := filepath.Join(dir, "filler")
	if os.WriteFile(filler, make([]byte, size), 0o600) == nil {
		t.Fatal("the disk is not full")
	}
	rig.Eventually(t, "the server to give up", func() bool { publish(t, js); return small.logger.unwritable.Load() })
	rig.Must(t, os.Remove(filler))
	publish(t, js)

	before := small.server
	rig.Eventually(t, "the replica to catch up", func() bool {
		return small.RestartIfUnwritable() == nil && small.server != before && slices.Contains(holders(t, stream), "small")
	})
	nodes[1].Close() // now no write succeeds without it
	publish(t, js)
}
