package smpp

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strings"
)

const (
	maxShortMessage = 254
	// maxString is far above the specification's limits, which providers exceed
	// for passwords and ids. Nothing is ever truncated to fit.
	maxString = 255
)

// A codec moves fields in one direction: into buf when encoding, out of it when
// decoding. Each body lists its fields once, so the two cannot drift apart.
// After the first fault, decoding yields what is left and then zero values.
type codec struct {
	buf      []byte
	decoding bool
	status   Status // of the first fault
	fault    string
}

func (c *codec) fail(status Status, format, field string) {
	if c.fault == "" {
		c.status = status
		c.fault = fmt.Sprintf(format, field)
	}
}

// take consumes up to n octets; fewer is a fault with the given status.
func (c *codec) take(n int, short Status, field string) []byte {
	if n > len(c.buf) {
		c.fail(short, "the PDU ends inside %s", field)
		n = len(c.buf)
	}
	v := c.buf[:n:n]
	c.buf = c.buf[n:]
	if n == 0 {
		return nil
	}
	return v
}

func (c *codec) octet(v *byte, field string) {
	if !c.decoding {
		c.buf = append(c.buf, *v)
	} else if b := c.take(1, StatusInvalidCommandLength, field); b != nil {
		*v = b[0]
	}
}

func (c *codec) statusCode(v *Status, field string) {
	if !c.decoding {
		c.buf = binary.BigEndian.AppendUint32(c.buf, uint32(*v))
	} else if b := c.take(4, StatusInvalidCommandLength, field); len(b) == 4 {
		*v = Status(binary.BigEndian.Uint32(b))
	}
}

// text moves a C string. One that is too long is a fault with the given status.
func (c *codec) text(v *string, long Status, field string) {
	if c.decoding {
		s, rest, terminated := bytes.Cut(c.buf, []byte{0})
		if !terminated {
			c.fail(StatusInvalidCommandLength, "the PDU ends inside %s", field)
		}
		*v, c.buf = string(s), rest
	} else {
		if strings.IndexByte(*v, 0) >= 0 {
			c.fail(long, "%s holds a NUL", field)
		}
		c.buf = append(append(c.buf, *v...), 0)
	}
	if len(*v) > maxString {
		c.fail(long, "%s is longer than 255 octets", field)
	}
}

func (c *codec) address(a *Address, long Status, field string) {
	c.octet(&a.TON, field)
	c.octet(&a.NPI, field)
	c.text(&a.Addr, long, field)
}

// count moves the one-octet length of a list that holds n items when encoding.
func (c *codec) count(n, limit int, long Status, field string) int {
	if n > limit {
		c.fail(long, "%s is too long", field)
	}
	b := byte(n)
	c.octet(&b, field)
	return int(b)
}

func (c *codec) shortMessage(v *[]byte) {
	n := c.count(len(*v), maxShortMessage, StatusInvalidMessageLength, "short_message")
	if !c.decoding {
		c.buf = append(c.buf, *v...)
		return
	}
	if n > maxShortMessage {
		c.fail(StatusInvalidMessageLength, "%s is too long", "short_message")
	}
	*v = c.take(n, StatusInvalidMessageLength, "short_message")
}

func (c *codec) tlvs(v *TLVs) {
	if !c.decoding {
		for _, t := range *v {
			if len(t.Value) > math.MaxUint16 {
				c.fail(StatusInvalidTLVLength, "%s is longer than 65,535 octets", "a TLV")
			}
			c.buf = binary.BigEndian.AppendUint16(c.buf, uint16(t.Tag))
			c.buf = binary.BigEndian.AppendUint16(c.buf, uint16(len(t.Value)))
			c.buf = append(c.buf, t.Value...)
		}
		return
	}
	for len(c.buf) > 0 {
		head := c.take(4, StatusInvalidTLVStream, "a TLV")
		if len(head) < 4 {
			return
		}
		value := c.take(int(binary.BigEndian.Uint16(head[2:])), StatusInvalidTLVStream, "a TLV")
		*v = append(*v, TLV{Tag(binary.BigEndian.Uint16(head)), value})
	}
}
