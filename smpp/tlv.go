package smpp

import (
	"bytes"
	"errors"
)

// Tag names an optional parameter (§5.3.2).
type Tag uint16

// The tags that carry a message's content or its fate. Any other passes as a number.
const (
	TagAdditionalStatusInfoText Tag = 0x001D
	TagReceiptedMessageID       Tag = 0x001E
	TagUserMessageReference     Tag = 0x0204
	TagUserResponseCode         Tag = 0x0205
	TagSARMsgRefNum             Tag = 0x020C
	TagSARTotalSegments         Tag = 0x020E
	TagSARSegmentSeqnum         Tag = 0x020F
	TagSCInterfaceVersion       Tag = 0x0210
	TagNetworkErrorCode         Tag = 0x0423
	TagMessagePayload           Tag = 0x0424
	TagMessageState             Tag = 0x0427
)

// TLV is one optional parameter, uninterpreted.
type TLV struct {
	Tag   Tag
	Value []byte // at most 65,535 octets
}

// TLVs are a PDU's optional parameters in wire order. Tags may repeat.
type TLVs []TLV

// Get returns the value of the first parameter with the tag.
func (ts TLVs) Get(tag Tag) ([]byte, bool) {
	for _, t := range ts {
		if t.Tag == tag {
			return t.Value, true
		}
	}
	return nil, false
}

// Text reads a parameter as a C string whose NUL may be missing.
func (ts TLVs) Text(tag Tag) (string, bool) {
	v, ok := ts.Get(tag)
	v, _, _ = bytes.Cut(v, []byte{0})
	return string(v), ok
}

// Uint reads a parameter as a big-endian integer of one to four octets.
func (ts TLVs) Uint(tag Tag) (uint32, bool) {
	v, _ := ts.Get(tag)
	if len(v) == 0 || len(v) > 4 {
		return 0, false
	}
	var n uint32
	for _, b := range v {
		n = n<<8 | uint32(b)
	}
	return n, true
}

// AppendBinary appends the parameters as they go on the wire. On an error b is returned unchanged.
func (ts TLVs) AppendBinary(b []byte) ([]byte, error) {
	c := codec{buf: b}
	c.tlvs(&ts)
	if c.fault != "" {
		return b, errors.New("smpp: " + c.fault)
	}
	return c.buf, nil
}

// DecodeTLVs reads parameters as far as they go. Their values point into b.
func DecodeTLVs(b []byte) (ts TLVs) {
	c := codec{buf: b, decoding: true}
	c.tlvs(&ts)
	return ts
}
