package timeline

import (
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
)

// ErrCorrupt reports bytes that are not a run of events.
var ErrCorrupt = errors.New("corrupt event")

// A writer appends protocol buffer fields, leaving out those that are zero.
type writer []byte

func (w writer) uint(field protowire.Number, v uint64) writer {
	if v == 0 {
		return w
	}
	return protowire.AppendVarint(protowire.AppendTag(w, field, protowire.VarintType), v)
}

func (w writer) flag(field protowire.Number, v bool) writer {
	return w.uint(field, protowire.EncodeBool(v))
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
	return protowire.AppendString(protowire.AppendTag(w, field, protowire.BytesType), v)
}

func (w writer) bytes(field protowire.Number, v []byte) writer {
	if len(v) == 0 {
		return w
	}
	return protowire.AppendBytes(protowire.AppendTag(w, field, protowire.BytesType), v)
}

// A field is one decoded protocol buffer field.
type field struct {
	number protowire.Number
	uint   uint64
	bytes  []byte
}

func (f field) time(base Time) Time { return base + Time(protowire.DecodeZigZag(f.uint-1)) }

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
