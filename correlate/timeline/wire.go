package timeline

import (
	"encoding/binary"
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
)

// ErrCorrupt reports bytes that are not a run of events.
var ErrCorrupt = errors.New("corrupt event")

// A writer appends protocol buffer fields, leaving out those that are zero.
// Most are, so that test is in methods that are small enough to be inlined.
type writer []byte

func (w writer) uint(field protowire.Number, v uint64) writer {
	if v == 0 {
		return w
	}
	return w.head(field, protowire.VarintType, v)
}

func (w writer) flag(field protowire.Number, v bool) writer {
	if !v {
		return w
	}
	return w.head(field, protowire.VarintType, 1)
}

// time writes t as its distance from base, which is short. One is added so that zero stays "none".
func (w writer) time(field protowire.Number, t, base Time) writer {
	if t == 0 {
		return w
	}
	return w.uint(field, protowire.EncodeZigZag(int64(t-base))+1)
}

func (w writer) string(field protowire.Number, v string) writer {
	if v == "" {
		return w
	}
	return append(w.head(field, protowire.BytesType, uint64(len(v))), v...)
}

func (w writer) bytes(field protowire.Number, v []byte) writer {
	if len(v) == 0 {
		return w
	}
	return append(w.head(field, protowire.BytesType, uint64(len(v))), v...)
}

// head writes a tag, and the value or the length that follows it.
func (w writer) head(field protowire.Number, kind protowire.Type, v uint64) writer {
	return binary.AppendUvarint(binary.AppendUvarint(w, protowire.EncodeTag(field, kind)), v)
}

// A field is one decoded protocol buffer field.
type field struct {
	number protowire.Number
	uint   uint64
	bytes  []byte
}

// time reads a zero as "none", like a field that is left out.
func (f field) time(base Time) Time {
	if f.uint == 0 {
		return 0
	}
	return base + Time(protowire.DecodeZigZag(f.uint-1))
}

// cutField reads the first field of b.
func cutField(b []byte) (f field, rest []byte, ok bool) {
	number, kind, n := protowire.ConsumeTag(b)
	if n < 0 {
		return f, nil, false
	}
	f.number, b = number, b[n:]
	switch kind {
	case protowire.VarintType:
		f.uint, n = protowire.ConsumeVarint(b)
	case protowire.BytesType:
		f.bytes, n = protowire.ConsumeBytes(b)
		f.bytes = f.bytes[:len(f.bytes):len(f.bytes)]
	default:
		n = -1
	}
	if n < 0 {
		return f, nil, false
	}
	return f, b[n:], true
}
