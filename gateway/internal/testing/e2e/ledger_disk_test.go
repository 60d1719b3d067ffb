//go:build integration

package e2e

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

// A volume is a file system of the test's own, in an image on a loop device.
type volume struct {
	t          *testing.T
	image, dir string
}

func newVolume(t *testing.T, size string) *volume {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	rig.Must(t, err)
	v := &volume{t, filepath.Join(base, "image"), filepath.Join(base, "mounted")}
	rig.Must(t, os.Mkdir(v.dir, 0o700))
	v.run("mkfs.ext4", "-q", "-m", "0", v.image, size)
	v.run("mount", "-o", "loop", v.image, v.dir)
	t.Cleanup(func() { v.run("umount", v.dir) })
	return v
}

func (v *volume) run(program string, args ...string) {
	v.t.Helper()
	if out, err := exec.Command(program, args...).CombinedOutput(); err != nil {
		v.t.Fatalf("%s: %v\n%s", program, err, out)
	}
}

// open returns the volume's root, having made sure that it is on the image and on no other disk.
func (v *volume) open() *os.File {
	v.t.Helper()
	root, err := os.Open(v.dir)
	rig.Must(v.t, err)
	var stat unix.Stat_t
	rig.Must(v.t, unix.Fstat(int(root.Fd()), &stat))
	backing, err := os.ReadFile(fmt.Sprintf("/sys/dev/block/%d:%d/loop/backing_file", unix.Major(stat.Dev), unix.Minor(stat.Dev)))
	rig.Must(v.t, err)
	rig.Equal(v.t, "the file behind the mount point", strings.TrimSpace(string(backing)), v.image)
	return root
}

// cutPower drops all that was not synced, and mounts what is left.
func (v *volume) cutPower() {
	v.t.Helper()
	const ext4Shutdown, noLogFlush = 0x8004587D, 2
	root := v.open()
	rig.Must(v.t, errors.Join(unix.IoctlSetPointerInt(int(root.Fd()), ext4Shutdown, noLogFlush), root.Close()))
	// A process that another test is just starting may still hold the root open.
	rig.Eventually(v.t, "the volume to unmount", func() bool { return unix.Unmount(v.dir, 0) == nil })
	v.run("mount", "-o", "loop", v.image, v.dir)
}

// fill takes all free space but for some bytes, as another program would.
func (v *volume) fill(leave int64) {
	v.t.Helper()
	rig.Must(v.t, v.open().Close())
	f, err := os.OpenFile(filepath.Join(v.dir, "filler"), os.O_CREATE|os.O_WRONLY, 0o600)
	rig.Must(v.t, err)
	for step := int64(1 << 20); step >= 1<<10; {
		var stat unix.Statfs_t
		end, err := f.Seek(0, io.SeekEnd)
		rig.Must(v.t, errors.Join(err, unix.Statfs(v.dir, &stat)))
		if (leave > 0 && int64(stat.Bavail)*stat.Bsize < leave+step) || unix.Fallocate(int(f.Fd()), 0, end, step) != nil {
			step /= 2
		}
	}
	rig.Must(v.t, f.Close())
}

func (v *volume) makeRoom() { rig.Must(v.t, os.Remove(filepath.Join(v.dir, "filler"))) }

func TestOutsidePowerCutsUnderLoadLoseNothing(t *testing.T) {
	t.Parallel()
	v := newVolume(t, "1G")
	surviveFaults(t, v.dir, 6, 5000, func(r *rig.Rig) { r.Kill(); v.cutPower() })
}

func TestOutsideLowDiskRefusesSubmitsAndFinishesTheRest(t *testing.T) {
	t.Parallel()
	v := newVolume(t, "128M")
	r := rig.Start(t, rig.Setup{DataDir: v.dir})
	app := r.Bind()
	id, got := app.Submit(rig.SMS(handset, "before")), r.Carrier.Take()
	v.fill(8 << 20)
	r.AwaitMetric("smsgw_accepting", 0)
	app.Expect(rig.SMS(handset, "during"), smpp.StatusQueueFull)
	got.Report(smpp.StateDelivered)
	app.ExpectReceipt(id, smpp.StateDelivered)

	v.makeRoom()
	r.AwaitMetric("smsgw_accepting", 1)
	app.ExpectNothingElse(r.Carrier)
}

func TestOutsideFullDiskUnderLoadLosesNothingAndRecovers(t *testing.T) {
	t.Parallel()
	v := newVolume(t, "256M")
	r := rig.Start(t, rig.Setup{Carrier: ledgerCarrier, DataDir: v.dir})
	ledger := rig.NewLedger(r)
	stop := ledger.Load()
	const rounds = 4
	for round := range rounds {
		ledger.AwaitMore(3000)
		_, before := ledger.Counts()
		rig.Eventually(t, "the reserve to be gone and submits to be refused", func() bool {
			v.fill(0) // again and again, to take the reserve as soon as the gateway gives it up
			_, now := ledger.Counts()
			return now[smpp.StatusQueueFull] > before[smpp.StatusQueueFull]+1000 || r.Do("", http.MethodGet, "/healthz", "").Status != http.StatusOK
		})
		if round == rounds-1 {
			r.Kill()
			v.makeRoom()
			r.Start()
		} else {
			v.makeRoom()
		}
	}
	stop()
	ledger.Settle(ledgerWindow)
	_, refused := ledger.Counts()
	delete(refused, smpp.StatusQueueFull)
	rig.Equal(t, "refusals that are not retryable", len(refused), 0)
	t.Logf("failed writes to the journal: %d", strings.Count(r.Log(), "the journal cannot be written"))
}
