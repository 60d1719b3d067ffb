// Package repair makes the damaged data folder of a stopped gateway usable again.
//
// It builds a new store from all that can be read of the old one and of the journal, and only then puts it in their place.
// The old files are moved to a folder of their own, unchanged. What could not be saved is listed there, and noted as a
// [damage.Loss]. A repair that is interrupted leaves a folder on which no gateway starts, and can be run again.
//
// It needs room for a second copy of the store, and memory for the messages that the journal or the damage touches.
package repair

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/storage/broker"
	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
	"github.com/smsgw/smsgw/gateway/internal/storage/journal"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// Outcome is what a repair has done.
type Outcome struct {
	// Damage is what was wrong. If nothing was, nothing has been changed.
	Damage []damage.Finding `json:"damage"`
	// KeptIn is the folder with the old files.
	KeptIn string `json:"kept_in,omitempty"`
	// Messages is how many the new store has.
	Messages int64 `json:"messages"`
	// Loss is nil if everything was saved.
	Loss *damage.Loss `json:"loss,omitempty"`
}

// Single repairs the data folder of a gateway that is no cluster, if it is damaged.
func Single(ctx context.Context, dataDir string, log *slog.Logger) (Outcome, error) {
	return inFolder(dataDir, func(r *repair) error {
		findings, err := examine(ctx, dataDir)
		if err != nil || len(findings) == 0 {
			return err
		}
		r.outcome.Damage = findings
		return r.replace([]string{store.Folder, journal.Folder}, func(stage string) error { return r.rebuild(ctx, stage, log) })
	})
}

// SetAside moves entries of a data folder to where damaged files are kept, and puts what fill writes to a folder in their place.
// It is for a node of a cluster, which then copies what it needs from the others.
func SetAside(dataDir string, names []string, fill func(dir string) error) (Outcome, error) {
	return inFolder(dataDir, func(r *repair) error { return r.replace(names, fill) })
}

type repair struct {
	folder  *disk.Folder
	owner   disk.Owner
	began   time.Time
	outcome Outcome
}

// inFolder takes the data folder. If an earlier repair has only its last step left, it does that in place of work.
func inFolder(dataDir string, work func(*repair) error) (o Outcome, err error) {
	if _, err := os.Stat(dataDir); err != nil {
		return o, fmt.Errorf("there is no data folder to repair: %w", err)
	}
	r := &repair{began: time.Now().UTC()}
	if r.owner, err = disk.OwnerOf(dataDir); err != nil {
		return o, err
	}
	if r.folder, err = disk.Open(dataDir, 0); err != nil {
		return o, err
	}
	defer func() { err = errors.Join(err, r.folder.Close()) }()
	if err := r.owner.Give(filepath.Join(dataDir, "lock")); err != nil {
		return o, err
	}
	resumed, err := r.resume()
	if err == nil && !resumed {
		err = work(r)
	}
	return r.outcome, err
}

// examine reads everything, and changes nothing.
func examine(ctx context.Context, dataDir string) ([]damage.Finding, error) {
	mark, err := store.ReadMark(dataDir)
	findings := damage.FindingsOf(err)
	switch {
	case findings != nil:
		mark = store.Mark{Complete: true} // which needs nothing that could be checked
	case err != nil:
		return nil, err
	default:
		if findings, err = verifyStore(ctx, dataDir); err != nil {
			return nil, err
		}
	}
	report, err := broker.CheckFiles(filepath.Join(dataDir, journal.Folder), journal.Need(mark.Replay, mark.Complete))
	return append(findings, report.Damage...), err
}

func verifyStore(ctx context.Context, dataDir string) ([]damage.Finding, error) {
	s, err := store.Inspect(dataDir)
	if s == nil {
		return nil, err
	}
	err = errors.Join(s.Verify(ctx), s.Close())
	return s.Damage().Findings(), err
}
