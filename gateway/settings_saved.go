package gateway

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/objects"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
)

// savedObjects is a copy, in the data folder, of the objects that were made at run time. It is for those who
// cannot ask a journal: the commands that work while the gateway is stopped, and a node that has yet to join its cluster.
// Each start writes it again, so nothing is lost with it.
const savedObjects = "objects.json"

// saveObjects comes before the answer to a change. The caller holds g.mu.
func (g *Gateway) saveObjects() {
	if err := writeSavedObjects(g.storage.folder.Path, objects.Documents(g.documents)); err != nil {
		g.options.Log.Warn("smsgw check and smsgw config export will not see the latest changes to the settings", "error", err)
	}
}

func writeSavedObjects(dataDir string, documents []shared.Document) error {
	path := filepath.Join(dataDir, savedObjects)
	if len(documents) == 0 {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	text, err := json.Marshal(documents)
	if err != nil {
		return err
	}
	return disk.WriteFile(path, text)
}

// readSavedObjects returns nil if there are none.
func readSavedObjects(dataDir string) (*shared.Documents, error) {
	path := filepath.Join(dataDir, savedObjects)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var documents []shared.Document
	if json.Unmarshal(text, &documents) != nil { // its error may quote a secret
		return nil, fmt.Errorf("%s is damaged; the gateway writes it again when it starts", path)
	}
	return new(shared.Documents).With(documents...), nil
}

// Settings are a file with the objects that were made at run time, as the gateway on its data folder last had them.
type Settings struct {
	// Config has what is in force, and every warning.
	Config *config.Config
	// Problems say what is left out of it, and why.
	Problems []string
	// Unread is why the objects could not be read, if so. Config then has the file alone.
	Unread error

	set *objects.Set
}

// ReadSettings adds the objects to the configuration that was loaded from a file. It works whether or not the gateway runs, and changes nothing.
func ReadSettings(file string, c *config.Config) (*Settings, error) {
	loaded, err := (&Options{File: file}).withSource(c)
	if err != nil {
		return nil, err
	}
	s := &Settings{set: objects.New(loaded)}
	if saved, err := readSavedObjects(c.DataDir); err != nil {
		s.Unread = fmt.Errorf("the objects that were made at run time cannot be read from here: %w", err)
	} else if saved != nil {
		s.set = s.set.With(loaded, saved)
	}
	s.Config = new(*s.set.Config)
	s.Config.Warnings = slices.Concat(c.Warnings, s.set.Warnings)
	s.Problems = s.set.Problems()
	return s, nil
}

// Export returns the settings as one file of TOML, without secrets.
func (s *Settings) Export() (string, error) {
	if s.Unread != nil {
		return "", s.Unread
	}
	return s.set.Export()
}

// startFromSaved lets those log in who could before, while a node is joining its cluster.
func (g *Gateway) startFromSaved() {
	g.mu.Lock()
	defer g.mu.Unlock()
	var err error
	if g.saved, err = readSavedObjects(g.storage.folder.Path); err != nil {
		g.options.Log.Warn("accounts and operators that were made at run time cannot log in until this node has joined", "error", err)
	}
	g.setDocuments(g.documents)
}
