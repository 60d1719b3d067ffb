package text

import (
	"slices"

	"github.com/smsgw/smsgw/smpp"
)

// Read returns the content of m and, if m is one part of a long message, its
// place. zero is what data_coding 0 means to the sender. With [ErrHeader] the
// content is all of the user data, read as if it had no header.
//
// Some libraries send GSM septets under data_coding 1, which names ASCII. Such text is read as GSM if it
// would otherwise have control characters. So is any text in ASCII or Latin-1 that selects a national table.
func Read(m *smpp.SubmitSM, zero Alphabet) (c Content, segment Segment, err error) {
	c = Content{Alphabet: AlphabetOf(m.DataCoding, zero), Coding: m.DataCoding, Data: m.UserData()}
	headerOctets := 0
	if m.ESMClass&smpp.ESMUDH != 0 {
		segment, c.Header, headerOctets, err = cutHeader(c.Data)
		c.Data = c.Data[headerOctets:]
	}
	if c.Alphabet == GSMPacked {
		c.Alphabet = GSM
		c.Data = unpack(c.Data, headerOctets)
	}
	if c.holdsSeptets() {
		c.Alphabet = GSM
	}
	if !segment.valid() {
		reference, _ := m.TLVs.Uint(smpp.TagSARMsgRefNum)
		total, _ := m.TLVs.Uint(smpp.TagSARTotalSegments)
		seq, _ := m.TLVs.Uint(smpp.TagSARSegmentSeqnum)
		segment = Segment{uint16(reference), byte(total), byte(seq)}
	}
	if !segment.valid() {
		segment = Segment{}
	}
	return c, segment, err
}

// holdsSeptets reports whether c is GSM text although its data_coding says otherwise.
func (c Content) holdsSeptets() bool {
	if c.Alphabet != ASCII && c.Alphabet != Latin1 {
		return false
	}
	locking, shift := languages(c.Header)
	national := locking != defaultLanguage || shift != defaultLanguage
	return national || (c.Coding == 1 && slices.ContainsFunc(c.Data, isControl))
}

// isControl reports whether an octet has no place in ASCII text.
func isControl(b byte) bool { return (b < ' ' && b != '\t' && b != '\n' && b != '\r') || b == 0x7F }

// IsContentTag reports whether a TLV is one that [Read] consumes and [Content.Write] produces.
func IsContentTag(t smpp.Tag) bool {
	return t == smpp.TagMessagePayload || t == smpp.TagSARMsgRefNum || t == smpp.TagSARTotalSegments || t == smpp.TagSARSegmentSeqnum
}

// Write sets the data_coding and user data of m, and adds to its esm_class and
// TLVs. c should be converted for the style, and be one result of [Content.Split].
func (c Content) Write(m *smpp.SubmitSM, style Style, segment Segment) {
	var concat []byte
	high, low := byte(segment.Reference>>8), byte(segment.Reference)
	switch {
	case !segment.valid():
	case style.Method == SAR:
		m.TLVs = append(slices.Clip(m.TLVs),
			smpp.TLV{Tag: smpp.TagSARMsgRefNum, Value: []byte{high, low}},
			smpp.TLV{Tag: smpp.TagSARTotalSegments, Value: []byte{segment.Total}},
			smpp.TLV{Tag: smpp.TagSARSegmentSeqnum, Value: []byte{segment.Seq}})
	case style.Method == UDH16:
		concat = []byte{elementConcat16, 4, high, low, segment.Total, segment.Seq}
	default:
		concat = []byte{elementConcat8, 3, low, segment.Total, segment.Seq}
	}
	var header []byte
	if n := len(concat) + len(c.Header); n > 0 {
		header = slices.Concat([]byte{byte(n)}, concat, c.Header)
		m.ESMClass |= smpp.ESMUDH
	}
	data := c.Data
	if c.Alphabet == GSM && style.Zero == GSMPacked {
		data = pack(data, len(header))
	}
	if header != nil {
		data = append(header, data...)
	}
	m.DataCoding = c.Coding
	if len(data) > 254 || (style.Method == Payload && !c.FitsSMS()) {
		m.TLVs = append(slices.Clip(m.TLVs), smpp.TLV{Tag: smpp.TagMessagePayload, Value: data})
	} else {
		m.ShortMessage = data
	}
}
