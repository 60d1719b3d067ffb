package tablefile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable/block"

	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
)

// maxBlock is far above the longest log of a message, which is the most that a block of keys holds.
const maxBlock = 256 << 20

// Entry is one version of a key.
type Entry struct {
	Key, Value []byte
	Sequence   uint64 // of two versions, the higher is the newer
	kind       pebble.InternalKeyKind
}

func (e Entry) isValue() bool {
	return e.kind == pebble.InternalKeyKindSet || e.kind == pebble.InternalKeyKindSetWithDelete
}

func (e Entry) isTombstone() bool {
	return e.kind == pebble.InternalKeyKindDelete || e.kind == pebble.InternalKeyKindDeleteSized
}

// decode returns the entries of a sound block, or none if it is not a block of entries.
func decode(raw []byte) (entries []Entry) {
	defer func() {
		if recover() != nil { // Pebble's iterator trusts what it is given
			entries = nil
		}
	}()
	content := raw[:len(raw)-trailerLength]
	compression := block.CompressionIndicator(raw[len(raw)-trailerLength])
	if compression != block.NoCompressionIndicator {
		length, err := block.DecompressedLen(compression, content)
		if err != nil || length > maxBlock {
			return nil
		}
		plain := make([]byte, length)
		if block.DecompressInto(compression, content, plain) != nil {
			return nil
		}
		content = plain
	}
	return decodeRows(content)
}

// decodeRows reads rows, each of which is three lengths as varints: of what its key shares with the
// one before, of the rest of its key, and of its value. Offsets and their number, in 4 octets each, end the block.
func decodeRows(content []byte) (entries []Entry) {
	rows := content[:len(content)-4*(1+int(binary.LittleEndian.Uint32(content[len(content)-4:])))]
	rows = slices.Clip(rows)
	var key []byte
	for len(rows) > 0 {
		var lengths [3]uint64
		for i := range lengths {
			length, n := binary.Uvarint(rows)
			if n <= 0 {
				return nil
			}
			lengths[i], rows = length, rows[n:]
		}
		shared, rest, value := lengths[0], lengths[1], lengths[2]
		key = slices.Concat(key[:shared], rows[:rest])
		entries = append(entries, entryOf(key, rows[rest:rest+value]))
		rows = rows[rest+value:]
	}
	return entries
}

// entryOf splits a key from the 8 octets that end it: its kind, a bit that marks it obsolete, and its sequence.
func entryOf(key, value []byte) Entry {
	const obsoleteBit = 64
	end := len(key) - 8
	trailer := binary.LittleEndian.Uint64(key[end:])
	e := Entry{Key: key[:end:end], Value: value, Sequence: trailer >> 8, kind: pebble.InternalKeyKind(trailer) &^ obsoleteBit}
	if e.kind == pebble.InternalKeyKindSet && len(value) > 0 {
		e.Value = value[1:] // its first octet says where it is; only that of an older version is ever elsewhere
	}
	return e
}

// findBlocks is for a table without its index. It finds each block from the start of the file as the shortest
// run of bytes that is followed by its checksum, and so ends at the first one that is bad.
func (t *table) findBlocks() ([]block.Handle, error) {
	var found []block.Handle
	r := bufio.NewReader(damage.Tolerant(t.file))
	crcs := crcTable()
	var start, length uint64
	var crc uint32
	for {
		next, err := r.Peek(trailerLength)
		if errors.Is(err, io.EOF) {
			return found, nil
		}
		if err != nil {
			return nil, err
		}
		crc = crc32.Update(crc, crcs, next[:1])
		if masked(crc) != binary.LittleEndian.Uint32(next[1:]) {
			length++
			_, _ = r.Discard(1) // it has been peeked at
			continue
		}
		found = append(found, block.Handle{Offset: start, Length: length})
		start += length + trailerLength
		length, crc = 0, 0
		_, _ = r.Discard(trailerLength)
	}
}

// holdsKeys tells a block of keys that follows a key from the index and the other blocks that come after the last.
func holdsKeys(entries []Entry, after []byte) bool {
	const indexSequence = 1<<56 - 1
	isKey := func(e Entry) bool { return (e.isValue() || e.isTombstone()) && e.Sequence < indexSequence }
	return len(entries) > 0 && isKey(entries[0]) && bytes.Compare(entries[0].Key, after) >= 0
}
