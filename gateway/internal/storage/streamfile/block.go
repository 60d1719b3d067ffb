// Package streamfile reads the files in which JetStream keeps streams and Raft logs, without the server.
//
// A server that starts cuts each file short at its first bad record, and tells nobody. So the files are
// checked first, and a repair saves what lies past the damage. Nothing here changes a file of the server's.
//
// The format is private to nats-server (server/filestore.go and server/raft.go), and the tests pin it
// against the real server. Encrypted and compressed streams are not read; the gateway makes none.
package streamfile

import (
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"iter"
	"slices"
	"time"

	"github.com/minio/highwayhash"

	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
)

// A block is a file of records. A record is its length in 4 octets, its sequence in 8, its time in 8 and the length
// of its subject in 2; the subject; perhaps the length of its headers in 4, and those; the data; and a checksum.
const (
	headerLength   = 22
	checksumLength = 8

	hasHeaders   = 1 << 31 // in the length
	erasedBit    = 1 << 63 // in the sequence: the content is gone
	tombstoneBit = 1 << 62 // in the sequence: the record says that an earlier one with it is deleted
)

// Record is one message of a stream, or a note that one is deleted.
type Record struct {
	Sequence uint64
	Time     time.Time
	Deleted  bool
	Subject  []byte
	Data     []byte
}

// A span is a part of a block: a sound record, or all the bytes up to the next one.
type span struct {
	Record
	sound  bool
	offset int
	raw    []byte
}

// newChecksum returns the hash that NATS uses with a name.
func newChecksum(name string) hash.Hash64 {
	key := sha256.Sum256([]byte(name))
	h, _ := highwayhash.New64(key[:]) // it fails only for a key of another length
	return h
}

func checksumOf(h hash.Hash64, pieces ...[]byte) uint64 {
	h.Reset()
	for _, piece := range pieces {
		h.Write(piece)
	}
	return h.Sum64()
}

// A parser knows what makes a record of one block sound.
type parser struct {
	checksum hash.Hash64
	// takes reports whether the stream can have a subject. The checksum does not say where the subject ends and the data begins.
	takes func(subject []byte) bool
}

// spans cuts a block into spans. They point into it.
func (p parser) spans(block []byte) iter.Seq[span] {
	return func(yield func(span) bool) {
		for offset := 0; offset < len(block); {
			s := p.parseRecord(block[offset:])
			if !s.sound {
				s.raw = block[offset:p.nextRecord(block, offset+1)]
			}
			s.offset = offset
			if !yield(s) {
				return
			}
			offset += len(s.raw)
		}
	}
}

// parseRecord returns the record at the start of b, or a span that is not sound.
func (p parser) parseRecord(b []byte) span {
	if len(b) < headerLength {
		return span{}
	}
	le := binary.LittleEndian
	length := int(le.Uint32(b) &^ hasHeaders)
	subjectEnd := headerLength + int(le.Uint16(b[20:]))
	contentStart := subjectEnd
	if le.Uint32(b)&hasHeaders != 0 {
		contentStart += 4
	}
	contentEnd := length - checksumLength
	if length > len(b) || contentStart > contentEnd {
		return span{}
	}
	content := b[contentStart:contentEnd]
	if checksumOf(p.checksum, b[4:20], b[headerLength:subjectEnd], content) != le.Uint64(b[contentEnd:]) {
		return span{}
	}
	if contentStart > subjectEnd {
		// The checksum leaves out the length of the headers. They end with an empty line.
		headers := int(le.Uint32(b[subjectEnd:]))
		if headers < 4 || headers > len(content) || string(content[headers-4:headers]) != "\r\n\r\n" {
			return span{}
		}
		content = content[headers:]
	}
	sequence := le.Uint64(b[4:])
	deleted := sequence&(erasedBit|tombstoneBit) != 0
	if !deleted && !p.takes(b[headerLength:subjectEnd]) {
		return span{}
	}
	return span{sound: true, raw: b[:length], Record: Record{
		Sequence: sequence &^ (erasedBit | tombstoneBit),
		Time:     time.Unix(0, int64(le.Uint64(b[12:]))),
		Deleted:  deleted,
		Subject:  b[headerLength:subjectEnd],
		Data:     content,
	}}
}

// nextRecord returns the offset of the first sound record from an offset on, or the block's length.
func (p parser) nextRecord(block []byte, from int) int {
	for offset := from; offset+headerLength <= len(block); offset++ {
		if looksLikeHeader(block[offset:]) && p.parseRecord(block[offset:]).sound {
			return offset
		}
	}
	return len(block)
}

// looksLikeHeader spares a checksum at nearly every offset, so that a search takes linear time.
func looksLikeHeader(b []byte) bool {
	const year2006, year2116 = 1 << 60, 1 << 62
	sequence := binary.LittleEndian.Uint64(b[4:])
	nanoseconds := binary.LittleEndian.Uint64(b[12:])
	number := sequence &^ (erasedBit | tombstoneBit)
	return number < 1<<48 && (number != sequence || (nanoseconds > year2006 && nanoseconds < year2116))
}

// corrected returns the record that a span was, if it differs from that by one bit.
func (p parser) corrected(s span) span {
	raw := slices.Clone(s.raw)
	fixed := span{}
	holds := func() bool {
		fixed = p.parseRecord(raw)
		return fixed.sound && len(fixed.raw) == len(raw)
	}
	if !damage.CorrectBit(raw, holds) {
		return s
	}
	fixed.offset = s.offset
	return fixed
}
