package journal

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// A frame is one JetStream message: a version octet, the writer's epoch in
// eight, then entries. An entry is a message id in eight octets, the event's
// position in that message's timeline and its length as varints, and the event.
//
// A frame that is too large for one message is cut into pieces, each with that
// header and flags in its version octet. One whose last piece is missing never happened.
const (
	formatVersion = 1
	headerLength  = 9

	notLast  = 0x80
	notFirst = 0x40
)

var errMalformed = errors.New("malformed frame")

// Frame collects the events of one write. The zero value is empty.
type Frame struct{ bytes []byte }

// Entry is one event in a frame.
type Entry struct {
	Message  timeline.ID
	Position int // how many events the message had before, which makes replay idempotent
	Event    []byte
}

// Add copies e into the frame.
func (f *Frame) Add(e Entry) {
	if len(f.bytes) == 0 {
		f.bytes = append(f.bytes, make([]byte, headerLength)...)
	}
	f.bytes = binary.BigEndian.AppendUint64(f.bytes, uint64(e.Message))
	f.bytes = binary.AppendUvarint(f.bytes, uint64(e.Position))
	f.bytes = binary.AppendUvarint(f.bytes, uint64(len(e.Event)))
	f.bytes = append(f.bytes, e.Event...)
}

// blockSize is that of JetStream's files for a stream without limits.
const blockSize = 8 << 20

// Pad makes the frame too large to share a file with any before it. The padding is an entry for no message.
func (f *Frame) Pad() { f.Add(Entry{Event: make([]byte, blockSize)}) }

// Size is zero for a frame without entries.
func (f *Frame) Size() int { return len(f.bytes) }

// Entries returns a copy of the frame's entries, as a replay would pass them on.
func (f *Frame) Entries() ([]Entry, error) {
	return parse(slices.Clone(f.bytes[min(headerLength, len(f.bytes)):]))
}

// Reset empties the frame and keeps its memory, unless that is unusually much.
func (f *Frame) Reset() {
	f.bytes = f.bytes[:0]
	if cap(f.bytes) >= blockSize {
		f.bytes = nil
	}
}

// piece returns the message that holds up to size octets of the entries from
// start on, and where the next begins, which is zero after the last.
func (f *Frame) piece(epoch uint64, start, size int) (message []byte, end int) {
	if len(f.bytes) == 0 {
		f.bytes = make([]byte, headerLength)
	}
	f.bytes[0] = formatVersion
	binary.BigEndian.PutUint64(f.bytes[1:], epoch)
	header, entries := f.bytes[:headerLength], f.bytes[headerLength:]
	if len(entries) <= size {
		return f.bytes, 0
	}
	message = slices.Concat(header, entries[start:min(start+size, len(entries))])
	if start > 0 {
		message[0] |= notFirst
	}
	if start+size < len(entries) {
		message[0], end = message[0]|notLast, start+size
	}
	return message, end
}

// A joiner puts pieces together again.
type joiner struct {
	first    uint64 // the sequence of the frame
	complete bool   // the last message has ended it
	pending  []byte
}

// add takes the next message, and returns the entries of a frame that it ends. They point into it.
func (j *joiner) add(sequence uint64, message []byte) ([]Entry, error) {
	if len(message) < headerLength || message[0]&^(notFirst|notLast) == 0 {
		return nil, errMalformed
	} else if version := message[0] &^ (notFirst | notLast); version > formatVersion {
		return nil, fmt.Errorf("it has format %d, and this smsgw reads up to %d; run the version that wrote it", version, formatVersion)
	}
	if message[0]&notFirst == 0 {
		j.first = sequence
		j.pending = slices.Clip(message[headerLength:])
	} else if j.pending != nil { // otherwise the reader began after the frame's first piece, because it has that frame
		j.pending = append(j.pending, message[headerLength:]...)
	}
	j.complete = message[0]&notLast == 0
	if !j.complete {
		return nil, nil
	}
	entries := j.pending
	j.pending = nil
	if entries == nil {
		j.first = sequence
	}
	return parse(entries)
}

func parse(b []byte) (entries []Entry, err error) {
	for len(b) > 0 {
		if len(b) < 8 {
			return nil, errMalformed
		}
		position, n := binary.Uvarint(b[8:])
		length, m := binary.Uvarint(b[8+max(n, 0):])
		if n <= 0 || m <= 0 || position > 1<<31 || length > uint64(len(b)-8-n-m) {
			return nil, errMalformed
		}
		event := b[8+n+m:]
		entries = append(entries, Entry{timeline.ID(binary.BigEndian.Uint64(b)), int(position), event[:length:length]})
		b = event[length:]
	}
	return entries, nil
}
