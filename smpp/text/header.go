package text

import (
	"encoding/binary"
	"errors"
	"iter"
)

// Information elements of a user data header (TS 23.040 §9.2.3.24).
const (
	elementConcat8  = 0x00
	elementConcat16 = 0x08
	elementShift    = 0x24
	elementLocking  = 0x25
)

// ErrHeader reports a user data header whose lengths do not add up.
var ErrHeader = errors.New("the user data header is longer than the data, or an element longer than the header")

// Segment places one part within a long message. The zero value stands for a whole message.
type Segment struct {
	Reference  uint16
	Total, Seq byte // Seq counts from 1
}

// valid tells a real segment from one that a handset would ignore (§9.2.3.24.1).
func (s Segment) valid() bool { return s.Total > 1 && s.Seq >= 1 && s.Seq <= s.Total }

// elements yields each whole element of a header, with its identifier and length.
func elements(header []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for len(header) >= 2 && len(header) >= 2+int(header[1]) {
			n := 2 + int(header[1])
			if !yield(header[:n]) {
				return
			}
			header = header[n:]
		}
	}
}

// cutHeader separates user data into its concatenation element, its other
// elements, and the length of the whole header.
func cutHeader(userData []byte) (segment Segment, others []byte, octets int, err error) {
	if len(userData) == 0 || int(userData[0]) >= len(userData) {
		return Segment{}, nil, 0, ErrHeader
	}
	octets = 1
	for e := range elements(userData[1 : 1+int(userData[0])]) {
		octets += len(e)
		switch {
		case e[0] == elementConcat8 && len(e) == 5:
			segment = Segment{uint16(e[2]), e[3], e[4]}
		case e[0] == elementConcat16 && len(e) == 6:
			segment = Segment{binary.BigEndian.Uint16(e[2:]), e[4], e[5]}
		default:
			others = append(others, e...)
		}
	}
	if octets != 1+int(userData[0]) {
		return Segment{}, nil, 0, ErrHeader
	}
	return segment, others, octets, nil
}

// languages returns the national tables that a header selects. Like a handset, it ignores a reserved language (§9.2.3.24.15).
func languages(header []byte) (locking, shift byte) {
	for e := range elements(header) {
		switch {
		case len(e) != 3 || e[2] > urdu:
		case e[0] == elementLocking:
			locking = e[2]
		case e[0] == elementShift:
			shift = e[2]
		}
	}
	return locking, shift
}

// IsPart reports whether c's header has a concatenation element of its own, so that c cannot be split.
func (c Content) IsPart() bool {
	for e := range elements(c.Header) {
		if e[0] == elementConcat8 || e[0] == elementConcat16 {
			return true
		}
	}
	return false
}

func withoutLanguages(header []byte) (rest []byte) {
	for e := range elements(header) {
		if e[0] != elementLocking && e[0] != elementShift {
			rest = append(rest, e...)
		}
	}
	return rest
}
