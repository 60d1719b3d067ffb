package streamfile

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
)

const (
	endMarkSuffix = ".end"
	endMarkLength = 12 // a sequence and its CRC-32
)

// EndMark is a small file of our own with the last sequence that a stream has acknowledged. A stream that has lost
// its last records looks as it does after a torn write, but for this. The mark is not synced, so after a
// power cut it may be behind. It is never ahead, so it raises no false alarm.
type EndMark struct{ file *os.File }

func endMarkPath(root, stream string) string { return filepath.Join(root, stream+endMarkSuffix) }

// OpenEndMark opens or creates the mark of a stream, in the server's folder.
func OpenEndMark(root, stream string) (*EndMark, error) {
	file, err := os.OpenFile(endMarkPath(root, stream), os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	return &EndMark{file: file}, nil
}

// Set notes a sequence that is on the disk.
func (m *EndMark) Set(sequence uint64) error {
	mark := binary.BigEndian.AppendUint64(make([]byte, 0, endMarkLength), sequence)
	_, err := m.file.WriteAt(binary.BigEndian.AppendUint32(mark, crc32.ChecksumIEEE(mark)), 0)
	return err
}

// Close closes the file.
func (m *EndMark) Close() error { return m.file.Close() }

// ReadEndMark returns zero if a stream has no mark, and a [damage.Error] if the mark is unreadable.
func ReadEndMark(root, stream string) (uint64, error) {
	path := endMarkPath(root, stream)
	mark, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && len(mark) == 0:
		return 0, nil
	case err != nil:
		return 0, damage.OfRead(path, err)
	case len(mark) != endMarkLength || crc32.ChecksumIEEE(mark[:8]) != binary.BigEndian.Uint32(mark[8:]):
		return 0, damage.AsError(damage.Found(path, "it does not match its checksum"))
	}
	return binary.BigEndian.Uint64(mark), nil
}
