package journal

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// A frame is one JetStream message: a version octet, the writer's epoch in
// eight, then entries. An entry is a message id in eight octets, the event's
// position in that message's timeline and its length as varints, and the event.
const (
	formatVersion = 1
	headerLength  = 9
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

// Reset empties the frame and keeps its memory, unless that is unusually much.
func (f *Frame) Reset() {
	if f.bytes = f.bytes[:0]; cap(f.bytes) >= blockSize {
		f.bytes = nil
	}
}

func (f *Frame) seal(epoch uint64) []byte {
	if len(f.bytes) == 0 {
		f.bytes = make([]byte, headerLength)
	}
	f.bytes[0] = formatVersion
	binary.BigEndian.PutUint64(f.bytes[1:], epoch)
	return f.bytes
}

// parse returns a frame's entries, which point into it.
func parse(frame []byte) (entries []Entry, err error) {
	if len(frame) > 0 && frame[0] > formatVersion {
		return nil, fmt.Errorf("it has format %d, and this smsgw reads up to %d; run the version that wrote it", frame[0], formatVersion)
	}
	if len(frame) < headerLength || frame[0] != formatVersion {
		return nil, errMalformed
	}
	for b := frame[headerLength:]; len(b) > 0; {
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
