package text

import (
	"cmp"
	"slices"
)

// Content is what a message says, apart from how it is carried.
type Content struct {
	Alphabet Alphabet // never GSMPacked
	Coding   byte     // the data_coding, which may also give a class
	Header   []byte   // header elements other than concatenation, without the length octet
	Data     []byte
}

// Style is how a peer wants its text. The zero value suits most.
type Style struct {
	Zero        Alphabet // what data_coding 0 means
	Method      Method
	ShiftTables bool // the peer passes national language tables on
}

// New returns s in the cheapest alphabet that holds it.
func New(s string) Content {
	if data, ok := Encode(GSM, s); ok {
		return Content{Alphabet: GSM, Data: data}
	}
	data, _ := Encode(UCS2, s)
	return Content{Alphabet: UCS2, Coding: 0x08, Data: data}
}

// String returns the text as UTF-8. Binary content has none.
func (c Content) String() string {
	switch c.Alphabet {
	case GSM:
		locking, shift := languages(c.Header)
		return decodeGSM(c.Data, locking, shift)
	case Latin1, ASCII:
		return decodeLatin1(c.Data)
	case UCS2:
		return decodeUCS2(c.Data)
	default:
		return ""
	}
}

// Convert returns c as a peer of that style should get it: in the peer's default
// alphabet if both that and GSM hold the text, and otherwise in UCS-2. An SMSC
// turns Latin-1 into GSM and drops the rest, which is why both must hold it.
func (c Content) Convert(style Style) Content {
	locking, shift := languages(c.Header)
	national := c.Alphabet == GSM && (locking != defaultLanguage || shift != defaultLanguage)
	zero := style.Zero
	if zero == GSMPacked {
		zero = GSM
	}
	switch {
	case c.Alphabet == Binary:
		return c
	case c.Alphabet == UCS2:
		if AlphabetOf(c.Coding, zero) != UCS2 {
			c.Coding = asUCS2(c.Coding)
		}
		return c
	case national && (style.ShiftTables || max(locking, shift) > portuguese):
		return c // text in a table that is unknown here can only be passed on
	case !national && c.Alphabet == GSM && zero == GSM && !slices.ContainsFunc(c.Data, func(b byte) bool { return b > 0x7F }):
		return c
	}
	s := c.String()
	c.Header = withoutLanguages(c.Header)
	if _, inGSM := Encode(GSM, s); inGSM && zero != UCS2 {
		if data, ok := Encode(zero, s); ok {
			if c.Coding < 0x10 {
				c.Coding = 0
			}
			return Content{zero, c.Coding, c.Header, data}
		}
	}
	data, _ := Encode(UCS2, s)
	return Content{UCS2, asUCS2(c.Coding), c.Header, data}
}

// Join puts parts together, in the order given. Octets are joined before they
// are decoded, because some senders cut through a character.
func Join(parts []Content) Content {
	if len(parts) == 0 {
		return Content{}
	}
	var runs []Content
	for _, p := range parts {
		if last := len(runs) - 1; last >= 0 && runs[last].readsLike(p) {
			runs[last].Data = append(runs[last].Data, p.Data...)
		} else {
			p.Data = slices.Clone(p.Data)
			runs = append(runs, p)
		}
	}
	if len(runs) == 1 {
		return runs[0]
	}
	whole := Content{UCS2, asUCS2(runs[0].Coding), withoutLanguages(runs[0].Header), nil}
	for _, run := range runs {
		data, _ := Encode(UCS2, cmp.Or(run.String(), decodeLatin1(run.Data)))
		whole.Data = append(whole.Data, data...)
	}
	return whole
}

// readsLike reports whether the same octets mean the same in both. Each part may choose its own national tables.
func (c Content) readsLike(d Content) bool {
	locking, shift := languages(c.Header)
	otherLocking, otherShift := languages(d.Header)
	return c.Alphabet == d.Alphabet && (c.Alphabet != GSM || (locking == otherLocking && shift == otherShift))
}
