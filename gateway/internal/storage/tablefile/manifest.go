package tablefile

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
)

// The manifest lists a database's tables, as a log of changes. It is pages of chunks. A chunk is
// a checksum in 4 octets, a length in 2, its kind in 1, and that much content. Zeros fill the end of a page that no header fits.
const (
	pageLength        = 32 << 10
	chunkHeaderLength = 7
)

// Paths returns the tables in a database's folder, which may be missing.
func Paths(dir string) (paths []string, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), tableSuffix) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths, err
}

// CheckManifest reports whether a folder has a database. It returns a [damage.Error] if Pebble would
// read only a part of the manifest, or none, for it would then delete the tables that the rest names.
// A bad last chunk may be a torn write, and passes.
func CheckManifest(dir string) (exists bool, err error) {
	db, err := pebble.Peek(dir, vfs.Default)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, damage.OfParse(dir, err)
	}
	if !db.Exists {
		tables, err := Paths(dir)
		if len(tables) > 0 {
			err = damage.AsError(damage.Found(dir, "it has tables, but the file marker.manifest is missing"))
		}
		return false, err
	}
	manifest, err := os.ReadFile(db.ManifestFilename)
	if err != nil {
		return true, damage.OfParse(db.ManifestFilename, err)
	}
	end := soundLength(manifest)
	for offset := end + 1; offset < len(manifest); offset++ {
		if chunkLength(manifest, offset) > 0 {
			return true, damage.AsError(damage.Found(db.ManifestFilename, "%d bytes at offset %d are no valid record", offset-end, end))
		}
	}
	return true, nil
}

// soundLength returns where the first bad chunk begins, or the manifest's length.
func soundLength(manifest []byte) (offset int) {
	for {
		if left := pageLength - offset%pageLength; left < chunkHeaderLength {
			offset += left
		}
		length := chunkLength(manifest, offset)
		if length == 0 {
			return offset
		}
		offset += length
	}
}

// chunkLength returns the length of the sound chunk at an offset, or zero if there is none.
func chunkLength(manifest []byte, offset int) int {
	const firstKind, lastKind = 1, 4
	pageEnd := min(offset-offset%pageLength+pageLength, len(manifest))
	if offset+chunkHeaderLength > pageEnd {
		return 0
	}
	chunk := manifest[offset:pageEnd]
	length := chunkHeaderLength + int(binary.LittleEndian.Uint16(chunk[4:]))
	kind := chunk[6]
	if kind < firstKind || kind > lastKind || length > len(chunk) {
		return 0
	}
	if masked(crc32.Checksum(chunk[6:length], crcTable())) != binary.LittleEndian.Uint32(chunk) {
		return 0
	}
	return length
}
