package damage

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
)

// LossFolder, in the data folder, has a file for each repair that lost something. Its name ends in one of the suffixes.
const (
	LossFolder = "losses"

	openSuffix         = ".json"
	acknowledgedSuffix = ".acknowledged"
)

// Loss is what one repair could not save.
type Loss struct {
	RepairedAt time.Time `json:"repaired_at"`
	Lost       int       `json:"lost" doc:"Records that are gone, and whose ids are known."`
	Reverted   int       `json:"reverted" doc:"Records that may lack some events, so a message may be sent or receipted again."`
	Notes      []string  `json:"notes,omitempty" doc:"What else is gone, such as writes whose messages cannot be named."`
	List       string    `json:"list" doc:"A CSV file on the gateway's machine with the ids."`
}

// Empty reports whether nothing was lost.
func (l *Loss) Empty() bool { return l.Lost == 0 && l.Reverted == 0 && len(l.Notes) == 0 }

// Save writes the loss into a data folder under a name that no other has there.
func (l *Loss) Save(dataDir, name string) error {
	dir := filepath.Join(dataDir, LossFolder)
	text, err := json.MarshalIndent(l, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return disk.WriteFile(filepath.Join(dir, name+openSuffix), append(text, '\n'))
}

// Losses returns those of a data folder that nobody has acknowledged. One whose file is unreadable still counts.
func Losses(dataDir string) ([]Loss, error) {
	paths, err := openLosses(dataDir)
	losses := make([]Loss, len(paths))
	for i, path := range paths {
		text, err := os.ReadFile(path)
		if err == nil {
			err = json.Unmarshal(text, &losses[i])
		}
		if err != nil {
			losses[i] = Loss{Notes: []string{"the report " + path + " cannot be read: " + err.Error()}}
		}
	}
	return losses, err
}

// Acknowledge takes every loss off the list of [Losses], and returns how many that were. Their files stay, under another name.
func Acknowledge(dataDir string) (int, error) {
	paths, err := openLosses(dataDir)
	if err != nil || len(paths) == 0 {
		return 0, err
	}
	for i, path := range paths {
		if err := os.Rename(path, strings.TrimSuffix(path, openSuffix)+acknowledgedSuffix); err != nil {
			return i, err
		}
	}
	return len(paths), disk.SyncFolder(filepath.Join(dataDir, LossFolder))
}

func openLosses(dataDir string) (paths []string, err error) {
	dir := filepath.Join(dataDir, LossFolder)
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), openSuffix) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths, err
}
