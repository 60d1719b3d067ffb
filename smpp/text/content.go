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
// Text with a class, such as a flash message, is GSM or UCS-2 whatever the default.
//
// Text in an Indian table is passed on to any peer that takes GSM, since it would double in UCS-2.
func (c Content) Convert(style Style) Content {
	switch c.Alphabet {
	case Binary:
		return c
	case UCS2:
		if AlphabetOf(c.Coding, style.Zero) != UCS2 {
			c.Coding = asUCS2(c.Coding)
		}
		return c
	default:
		return c.convertNarrow(style)
	}
}

// convertNarrow converts text that has one octet or septet to a character.
func (c Content) convertNarrow(style Style) Content {
	if c.Coding < 0x10 { // it names no more than an alphabet
		c.Coding = 0
	}
	target := AlphabetOf(c.Coding, style.Zero)
	if target == GSMPacked {
		target = GSM
	}
	locking, shift := languages(c.Header)
	language := max(locking, shift)
	switch {
	case target == UCS2:
		return c.AsUCS2()
	case c.Alphabet != GSM || slices.ContainsFunc(c.Data, func(b byte) bool { return b > 0x7F }):
	case language != defaultLanguage && style.ShiftTables:
		return c
	case target == GSM && (language == defaultLanguage || language >= bengali):
		return c
	}
	s := c.String()
	_, inGSM := Encode(GSM, s)
	data, inTarget := Encode(target, s)
	if !inGSM || !inTarget {
		return c.AsUCS2()
	}
	return Content{Alphabet: target, Coding: c.Coding, Header: withoutLanguages(c.Header), Data: data}
}

// AsUCS2 returns the same text, of the same class, in UCS-2. Binary content is returned as it is.
func (c Content) AsUCS2() Content {
	if c.Alphabet == Binary {
		return c
	}
	data, _ := Encode(UCS2, c.String())
	return Content{Alphabet: UCS2, Coding: asUCS2(c.Coding), Header: withoutLanguages(c.Header), Data: data}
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
