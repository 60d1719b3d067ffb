package gateway

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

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
	if errors.Is(err, fs.ErrNotExist) {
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
