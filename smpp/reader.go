package smpp

import (
	"bytes"
	"encoding/binary"
	"io"
)

const (
	minReadBuffer  = 1 << 10
	busyReadBuffer = 64 << 10
)

// Reader cuts a byte stream into PDUs by command_length alone. Its buffer
// starts small and grows only for a peer that fills it.
type Reader struct {
	src        io.Reader
	buf        []byte
	start, end int
	limit      uint32
	codec      codec
	tap        Tap // may be nil
	shown      int // how many octets from start the tap has seen
}

// NewReader returns a Reader of src.
func NewReader(src io.Reader) *Reader {
	return &Reader{src: src, buf: make([]byte, minReadBuffer), limit: MaxLength}
}

// Next returns the next PDU, which shares no memory with later ones. Reading
// may go on after a [*BodyError], as described at [Decode], and after no other error.
func (r *Reader) Next() (PDU, error) {
	if err := r.fill(4); err != nil {
		return PDU{}, err
	}
	length := binary.BigEndian.Uint32(r.buf[r.start:])
	if length < headerLength || length > r.limit {
		return PDU{}, &LengthError{length}
	}
	if err := r.fill(int(length)); err != nil {
		return PDU{}, err
	}
	frame := bytes.Clone(r.buf[r.start : r.start+int(length)])
	if r.tap != nil {
		r.show()
		r.shown -= int(length)
	}
	r.start += int(length)
	return r.codec.decode(frame)
}

// show gives the tap all the whole PDUs in the buffer at once, unless it has seen the next.
func (r *Reader) show() {
	if r.shown > 0 {
		return
	}
	for rest := r.buf[r.start:r.end]; len(rest) >= headerLength; {
		length := binary.BigEndian.Uint32(rest)
		if length < headerLength || length > MaxLength || int(length) > len(rest) {
			break
		}
		r.shown, rest = r.shown+int(length), rest[length:]
	}
	r.tap(r.buf[r.start:r.start+r.shown], false)
}

// fill reads until n octets are buffered.
func (r *Reader) fill(n int) error {
	for r.end-r.start < n {
		unread := r.buf[r.start:r.end]
		if r.end == len(r.buf) && len(r.buf) < max(n, busyReadBuffer) {
			r.buf = make([]byte, 2*len(r.buf))
		}
		r.start = 0
		r.end = copy(r.buf, unread)
		got, err := r.src.Read(r.buf[r.end:])
		r.end += got
		switch {
		case err == nil || r.end >= n:
		case err == io.EOF && r.end > 0:
			return io.ErrUnexpectedEOF
		default:
			return err
		}
	}
	return nil
}
