package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

const (
	// staging is where a restore builds the store, inside the data folder, which may be a mount point.
	staging    = "restoring"
	batchBytes = 1 << 20
	rowBytes   = 100 // about what a row of usage takes
	// headroom is for what the store still has in memory. On a full disk Pebble would retry for ever.
	headroom = 64 << 20
)

// CheckFinished refuses a data folder whose restore was interrupted, which would otherwise pass for a new one.
func CheckFinished(dataDir string) error {
	if _, err := os.Stat(filepath.Join(dataDir, staging)); err == nil {
		return fmt.Errorf("a restore into %s has not finished; run smsgw restore again", dataDir)
	}
	return nil
}

// Restore fills an empty or missing data folder from an archive, wholly or not at all.
func Restore(ctx context.Context, r io.Reader, dataDir string, log *slog.Logger) (s Summary, err error) {
	a, err := open(r)
	if err != nil {
		return s, err
	}
	owner, err := disk.OwnerOf(dataDir)
	if err = errors.Join(err, checkEmpty(dataDir)); err != nil {
		return s, err
	}
	folder, err := disk.Open(dataDir, 0)
	if err != nil {
		return s, err
	}
	defer func() { err = errors.Join(err, folder.Close()) }()
	if err := checkEmpty(dataDir); err != nil { // again, now that no gateway can start in it
		return s, err
	}
	stage := filepath.Join(dataDir, staging)
	if err := errors.Join(owner.Give(dataDir), owner.Give(filepath.Join(dataDir, "lock")), discard(dataDir), os.Mkdir(stage, 0o700)); err != nil {
		return s, err
	}
	if s, err = a.build(ctx, stage, folder, log); err == nil {
		err = publish(stage, dataDir, owner)
	}
	if err != nil {
		return s, errors.Join(err, discard(dataDir))
	}
	return s, nil
}

// discard removes what an unfinished restore has made, and last the sign that it is unfinished.
func discard(dataDir string) error {
	for _, name := range []string{"store", "format", staging} {
		if err := os.RemoveAll(filepath.Join(dataDir, name)); err != nil {
			return err
		}
	}
	return nil
}

func checkEmpty(dataDir string) error {
	entries, err := os.ReadDir(dataDir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	harmless := []string{"lost+found", "lock"}
	if CheckFinished(dataDir) != nil {
		harmless = append(harmless, staging, "format", "store") // no gateway has run on these
	}
	for _, entry := range entries {
		if !slices.Contains(harmless, entry.Name()) {
			return fmt.Errorf("%s is not empty (it holds %q); stop the gateway and move the folder aside, or set another data_dir", dataDir, entry.Name())
		}
	}
	return err
}

// build writes a store that is whole, so the gateway starts a new journal for it.
// It has the format of the archive, and is migrated at the start like any other.
func (a *reader) build(ctx context.Context, dir string, folder *disk.Folder, log *slog.Logger) (s Summary, err error) {
	db, err := store.Open(dir, store.Options{Log: log, DiskFull: folder.Release})
	if err != nil {
		return s, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	batch, size := new(store.Batch), 0
	if a.Format > store.FirstFormat {
		batch.SetFormatState(store.FormatState{Format: a.Format})
	}
	if err := db.RequireFormat(a.Format); err != nil {
		return s, err
	}
	grow := func(by int) error {
		size += by
		if size <= batchBytes {
			return nil
		}
		size = 0
		if folder.Free() < headroom {
			return fmt.Errorf("the disk of %s is too full for this backup; make room, or set another data_dir", folder.Path)
		}
		return errors.Join(db.Commit(batch), ctx.Err())
	}
	s, err = a.messages(
		func(m *timeline.Message, log []byte) error { return errors.Join(batch.Put(m, log, 0), grow(len(log))) },
		func(row usageRow) error { batch.UsageRow(row.Key).Add(&row.Usage); return grow(rowBytes) })
	if err != nil {
		return s, err
	}
	counts := make(store.Counts)
	for _, c := range a.Counts {
		counts[store.Counter{Account: c.Account, Day: c.Day, State: c.State}] = c.N
	}
	db.SetCounts(batch, counts)
	// A journal that begins at 1 would pass for all that there ever was, should this store be lost.
	batch.Mark = store.Mark{Replay: 2, Complete: true, Totals: a.Totals}
	if batch.Mark.LastID, err = a.lastPossibleID(time.Now()); err != nil {
		return s, err
	}
	return s, errors.Join(db.Commit(batch), db.Flush())
}

// lastPossibleID is above any id that the old gateway can have given since the
// backup. Ids advance with the clock, but may be ahead of one that was set back.
func (h header) lastPossibleID(now time.Time) (timeline.ID, error) {
	if now.Before(h.Taken) {
		return 0, fmt.Errorf("the backup was taken at %s, which is ahead of this machine's clock, so message ids could repeat; set the clock first",
			h.Taken.Format(time.RFC3339))
	}
	return timeline.FirstID(max(h.LastID.Time(), timeline.At(h.Taken)).Add(now.Sub(h.Taken)+2*time.Millisecond)) | timeline.ID(h.LastID.Journal()), nil
}

// publish moves the files into place. No gateway starts on them until the stage is gone.
func publish(stage, dataDir string, o disk.Owner) error {
	entries, err := os.ReadDir(stage)
	for _, entry := range entries {
		from := filepath.Join(stage, entry.Name())
		if err == nil {
			err = o.GiveAll(from)
		}
		if err == nil {
			err = os.Rename(from, filepath.Join(dataDir, entry.Name()))
		}
	}
	if err = errors.Join(err, disk.SyncFolder(dataDir)); err != nil {
		return err
	}
	return errors.Join(os.Remove(stage), disk.SyncFolder(dataDir))
}
