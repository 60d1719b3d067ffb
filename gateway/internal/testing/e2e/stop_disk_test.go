//go:build integration

package e2e

import (
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

func TestOutsideStopOnAFullDiskEndsAndLosesNothing(t *testing.T) {
	t.Parallel()
	v := newVolume(t, "128M")
	r := rig.Start(t, rig.Setup{DataDir: v.dir})
	r.Carrier.SetDown(true)
	r.Bind().Flood(2000, func(i int) *smpp.SubmitSM { return rig.SMS(handset, strconv.Itoa(i)) })
	rig.Must(t, os.Remove(filepath.Join(v.dir, "reserve")))
	v.fill(0)
	rig.Must(t, r.Process().Signal(syscall.SIGTERM))
	if r.Wait() == nil {
		t.Error("the stop is reported as clean")
	}
	rig.Contains(t, r.Log(), "nothing that was acknowledged is lost")

	v.makeRoom()
	r.Start()
	rig.Equal(t, "messages", len(allMessages(r)), 2000)
}

func TestOutsideSmallDiskKeepsTakingMessagesByDefault(t *testing.T) {
	t.Parallel()
	v := newVolume(t, "160M")
	r := rig.Start(t, rig.Setup{DataDir: v.dir, Carrier: "window = 500\nlong_messages = \"payload\""})
	closeBulk(r, 6000, 30_000) // more than the disk holds
	rig.Contains(t, r.Log(), "the oldest closed messages were removed early")
}
