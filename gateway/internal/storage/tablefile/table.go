// Package tablefile reads Pebble's files without the database: to check them, and to save what a damaged one still holds.
//
// It reads the row format that the store has pinned, with CRC-32C checksums, and changes nothing.
// It holds one block of a table in memory at a time.
package tablefile

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math/bits"
	"os"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/sstable/block"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
	"github.com/smsgw/smsgw/index/local"
)

// A table is blocks of keys, then its filter, index, range deletions and properties, which are
// blocks too, and a footer. Each block is followed by its kind of compression, and a checksum of both.
const (
	pinnedFormat  = sstable.TableFormatPebblev4
	trailerLength = 5
	tableSuffix   = ".sst"
)

type table struct {
	file *os.File
	size int64
}

func openTable(path string) (*table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &table{file: file, size: info.Size()}, nil
}

// withReader lets Pebble read the table. The footer has no checksum, and a wrong one can make Pebble panic.
func (t *table) withReader(use func(*sstable.Reader) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	file, err := GuardFooters(vfs.Default).Open(t.file.Name())
	if err != nil {
		return err
	}
	readable, err := sstable.NewSimpleReadable(file)
	if err != nil {
		return errors.Join(err, file.Close())
	}
	reader, err := sstable.NewReader(context.Background(), readable, sstable.ReaderOptions{Comparer: local.Comparer()})
	if err != nil {
		return errors.Join(err, readable.Close())
	}
	defer func() { err = errors.Join(err, reader.Close()) }()
	return use(reader)
}

// layout returns where the blocks are. That takes the footer, the properties and the index.
func (t *table) layout() (layout *sstable.Layout, err error) {
	err = t.withReader(func(r *sstable.Reader) error {
		layout, err = r.Layout()
		return err
	})
	return layout, err
}

// read returns a block with its trailer. It has zeros where the file is too short or unreadable.
func (t *table) read(h block.Handle) ([]byte, error) {
	raw := make([]byte, min(h.Length, uint64(t.size))+trailerLength)
	_, err := damage.Tolerant(t.file).ReadAt(raw, int64(h.Offset))
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return raw, err
}

func crcTable() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) }

// masked turns a CRC into what Pebble stores.
func masked(crc uint32) uint32 { return bits.RotateLeft32(crc, -15) + 0xa282ead8 }

func isSound(raw []byte) bool {
	end := len(raw) - 4
	return masked(crc32.Checksum(raw[:end], crcTable())) == binary.LittleEndian.Uint32(raw[end:])
}

// Check reads every block of a table that should have a size, and returns a [damage.Error] if one is bad.
// It calls pace after each, with its length, and stops if that fails.
func Check(path string, size int64, pace func(length int) error) (err error) {
	t, err := openTable(path)
	if errors.Is(err, fs.ErrNotExist) {
		return damage.AsError(damage.Found(path, "it is missing"))
	}
	if err != nil {
		return damage.OfRead(path, err)
	}
	defer func() { err = errors.Join(err, t.file.Close()) }()
	if t.size != size {
		return damage.AsError(damage.Found(path, "it has %d bytes, and had %d", t.size, size))
	}
	layout, err := t.layout()
	if err != nil {
		return damage.OfParse(path, err)
	}
	blocks := slices.Concat(dataBlocks(layout), layout.ValueBlock, []block.Handle{layout.RangeDel, layout.ValueIndex})
	for _, filter := range layout.Filter {
		blocks = append(blocks, filter.Handle)
	}
	for _, h := range blocks {
		if h.Length == 0 {
			continue
		}
		raw, err := t.read(h)
		if err != nil {
			return err
		}
		if !isSound(raw) {
			return damage.AsError(damage.Found(path, "the block at offset %d does not match its checksum", h.Offset))
		}
		if err := pace(len(raw)); err != nil {
			return err
		}
	}
	return nil
}

func dataBlocks(layout *sstable.Layout) []block.Handle {
	handles := make([]block.Handle, len(layout.Data))
	for i, data := range layout.Data {
		handles[i] = data.Handle
	}
	return handles
}

// GuardFooters returns a file system on which a table whose footer names another format
// fails to open, as corrupt. Pebble would read it as that format, and panic.
func GuardFooters(inner vfs.FS) vfs.FS { return guardedFS{inner} }

type guardedFS struct{ vfs.FS }

func (g guardedFS) Open(name string, options ...vfs.OpenOption) (vfs.File, error) {
	file, err := g.FS.Open(name, options...)
	if err != nil || !strings.HasSuffix(name, tableSuffix) {
		return file, err
	}
	if err := checkFooter(file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// checkFooter reads the end of a table: the format's number in 4 octets, and a magic number in 8.
func checkFooter(file vfs.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	magic, number := pinnedFormat.AsTuple()
	want := append(binary.LittleEndian.AppendUint32(nil, number), magic...)
	got := make([]byte, len(want))
	if _, err := damage.Tolerant(file).ReadAt(got, max(info.Size()-int64(len(got)), 0)); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if !bytes.Equal(got, want) {
		return fmt.Errorf("%w: the table does not end in its footer", pebble.ErrCorruption)
	}
	return nil
}
