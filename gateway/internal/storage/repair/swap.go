package repair

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
)

// What a repair makes in the data folder.
const (
	keptFolder = "damaged"   // a folder for each repair, with the old files
	workFolder = "repairing" // there while a repair is unfinished
	// And in that one.
	stageFolder = "new"
	planFile    = "plan.json" // written once the stage is complete
)

// A plan is the last step of a repair, which can be repeated after a crash.
type plan struct {
	Name    string   `json:"name"`     // of the repair
	MoveOut []string `json:"move_out"` // the entries of the data folder that are not yet known to be moved
	Outcome Outcome  `json:"outcome"`
}

// CheckFinished refuses a data folder whose repair was interrupted, for it may hold some old files and some new.
func CheckFinished(dataDir string) error {
	if _, err := os.Stat(filepath.Join(dataDir, workFolder)); err == nil {
		return fmt.Errorf("a repair of %s has not finished; run smsgw repair again", dataDir)
	}
	return nil
}

func (r *repair) path(names ...string) string {
	return filepath.Join(r.folder.Path, filepath.Join(names...))
}

func (r *repair) name() string { return r.began.Format("20060102T150405.000Z") }

// replace has fill write to an empty folder, and then puts what is there in the place of the named entries.
func (r *repair) replace(names []string, fill func(stage string) error) error {
	r.outcome.KeptIn = r.path(keptFolder, r.name())
	stage := r.path(workFolder, stageFolder)
	err := os.MkdirAll(stage, 0o700)
	if err == nil {
		err = fill(stage)
	}
	if err == nil {
		err = errors.Join(r.owner.GiveAll(r.path(workFolder)), disk.SyncTree(r.path(workFolder)), disk.SyncFolder(r.path()))
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(r.path(workFolder)))
	}
	p := plan{Name: r.name(), MoveOut: names, Outcome: r.outcome}
	if err := r.writePlan(p); err != nil {
		return err
	}
	return r.carryOut(p)
}

func (r *repair) writePlan(p plan) error {
	text, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return disk.WriteFile(r.path(workFolder, planFile), text)
}

// resume finishes an earlier repair that has a plan, and discards one that has none.
func (r *repair) resume() (resumed bool, err error) {
	text, err := os.ReadFile(r.path(workFolder, planFile))
	if errors.Is(err, fs.ErrNotExist) {
		return false, os.RemoveAll(r.path(workFolder))
	}
	var p plan
	if err == nil {
		err = json.Unmarshal(text, &p)
	}
	if err != nil {
		return false, fmt.Errorf("reading the plan of an unfinished repair: %w", err)
	}
	r.outcome = p.Outcome
	return true, r.carryOut(p)
}

func (r *repair) carryOut(p plan) error {
	kept := r.path(keptFolder, p.Name)
	if err := os.MkdirAll(kept, 0o700); err != nil {
		return err
	}
	for _, name := range p.MoveOut {
		if err := moveIfThere(r.path(name), filepath.Join(kept, name)); err != nil {
			return err
		}
	}
	if err := moveIfThere(r.path(workFolder, listFile), filepath.Join(kept, listFile)); err != nil {
		return err
	}
	if err := errors.Join(r.owner.GiveAll(r.path(keptFolder)), disk.SyncFolder(kept), disk.SyncFolder(r.path(keptFolder)), disk.SyncFolder(r.path())); err != nil {
		return err
	}
	p.MoveOut = nil // from now on, what has those names is new
	if err := r.writePlan(p); err != nil {
		return err
	}
	if loss := p.Outcome.Loss; loss != nil {
		if err := errors.Join(loss.Save(r.path(), p.Name), r.owner.GiveAll(r.path(damage.LossFolder))); err != nil {
			return err
		}
	}
	return r.moveIn()
}

func (r *repair) moveIn() error {
	entries, err := os.ReadDir(r.path(workFolder, stageFolder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if err := os.Rename(r.path(workFolder, stageFolder, entry.Name()), r.path(entry.Name())); err != nil {
			return err
		}
	}
	if err := disk.SyncFolder(r.path()); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(r.path(workFolder)), disk.SyncFolder(r.path()))
}

func moveIfThere(from, to string) error {
	if err := os.Rename(from, to); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
