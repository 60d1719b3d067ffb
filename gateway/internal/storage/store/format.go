package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
)

// Format is the version of everything in a data folder. It is kept in a file of
// its own, so that a folder from a later version is refused before it is touched.
const Format = 1

const formatFile = "format"

// CheckFormat refuses a data folder that this version cannot read. It changes nothing.
func CheckFormat(dataDir string) error {
	path := filepath.Join(dataDir, formatFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	version, err := strconv.Atoi(strings.TrimSpace(string(text)))
	switch {
	case err != nil || version < 1:
		return fmt.Errorf("%s holds no version number; is %s an smsgw data folder?", path, dataDir)
	case version > Format:
		return fmt.Errorf("the data in %s has format %d, and this smsgw reads up to %d; "+
			"run the later version that wrote it, or restore a backup from before the upgrade", dataDir, version, Format)
	}
	return nil
}

func writeFormat(dataDir string) error {
	path := filepath.Join(dataDir, formatFile)
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	return disk.WriteFile(path, fmt.Appendln(nil, Format))
}
