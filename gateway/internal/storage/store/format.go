package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
)

// A format is the version of everything in a data folder. Package migrate lists them.
const (
	// FirstFormat is that of a new store, so that a journal can be replayed into one from its first frame.
	FirstFormat = 1
	// Format is the newest that this version reads and writes.
	Format = 2
)

const (
	// formatFile holds the newest format of which the folder may have anything. It is
	// a file of its own, so that an earlier version refuses the folder before it touches it.
	formatFile = "format"
	// formatKey holds the [FormatState]. A store of the first format need not have it.
	formatKey = "z format"
)

// CheckFormat refuses a data folder that this version cannot read. It changes nothing.
func CheckFormat(dataDir string) error {
	format, err := readFormatFile(dataDir)
	if err != nil {
		return err
	}
	return checkReadable(format, dataDir)
}

func checkReadable(format int, dataDir string) error {
	if format > Format {
		return fmt.Errorf("the data in %s has format %d, and this smsgw reads up to %d; "+
			"run the later version that wrote it, or restore a backup from before the upgrade", dataDir, format, Format)
	}
	return nil
}

// readFormatFile returns zero if there is none.
func readFormatFile(dataDir string) (int, error) {
	path := filepath.Join(dataDir, formatFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	format, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || format < FirstFormat {
		return 0, fmt.Errorf("%s holds no version number; is %s an smsgw data folder?", path, dataDir)
	}
	return format, nil
}

// RequireFormat has the versions that cannot read a format refuse the folder from now on. It never lowers the requirement.
func RequireFormat(dataDir string, format int) error {
	required, err := readFormatFile(dataDir)
	if err != nil || required >= format {
		return err
	}
	return disk.WriteFile(filepath.Join(dataDir, formatFile), fmt.Appendln(nil, format))
}

// RequireFormat is [RequireFormat] for the store's folder. It comes before anything of that format is written.
func (s *Store) RequireFormat(format int) error { return RequireFormat(s.dataDir, format) }

// FormatState is how far a store has been migrated. It is committed with the changes that it describes.
type FormatState struct {
	Format int
	// Resume, unless it is zero, is the first record that the migration to the next format has yet to convert.
	Resume timeline.ID
}

// formatStateLength is that of the format and the id, in eight octets each.
const formatStateLength = 16

// FormatState returns the state of the last batch that set one.
func (s *Store) FormatState() (FormatState, error) {
	value, err := s.get([]byte(formatKey))
	if err != nil || value == nil {
		return FormatState{Format: FirstFormat}, err
	} else if len(value) != formatStateLength {
		return FormatState{}, fmt.Errorf("the store in %s has a damaged format number", s.dataDir)
	}
	state := FormatState{Format: int(binary.BigEndian.Uint64(value)), Resume: timeline.ID(binary.BigEndian.Uint64(value[8:]))}
	return state, checkReadable(state.Format, s.dataDir)
}

// SetFormatState has the batch record a state.
func (b *Batch) SetFormatState(state FormatState) {
	value := binary.BigEndian.AppendUint64(nil, uint64(state.Format))
	b.add([]byte(formatKey), binary.BigEndian.AppendUint64(value, uint64(state.Resume)), false)
}

// AddKey has the batch add a key that follows from a record, for a migration. It copies the key.
func (b *Batch) AddKey(key []byte) { b.add(key, nil, false) }

// RemoveKey is the opposite of [Batch.AddKey]. Of the two, the later call for a key holds.
func (b *Batch) RemoveKey(key []byte) { b.add(key, nil, true) }

// AddCount has the batch change a count, for a migration.
func (b *Batch) AddCount(c Counter, delta int64) {
	if b.counts == nil {
		b.counts = make(Counts)
	}
	b.counts[c] += delta
}
