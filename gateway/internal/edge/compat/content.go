package compat

import (
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// The values of Kannel's coding parameter, which are not those of data_coding.
const (
	codingText = iota
	CodingBinary
	CodingUCS2
)

const smsOctets = 140

func readUDH(udh string) (text.Segment, error) {
	_, segment, err := text.Read(&smpp.SubmitSM{ESMClass: smpp.ESMUDH, ShortMessage: []byte(udh)}, text.GSM)
	return segment, err
}

func checkUDH(udh string) rejection {
	if udh == "" {
		return ""
	}
	switch _, err := readUDH(udh); {
	case int(udh[0]) == len(udh)-1 && len(udh) > smsOctets:
		return "UDH field is too long, rejected"
	case int(udh[0]) != len(udh)-1 || err != nil:
		return misformed("UDH")
	default:
		return ""
	}
}

func (f fields) readContent(m *timeline.Envelope) rejection {
	udh := f["udh"]
	coding := f.number("coding")
	if coding == unset {
		coding = codingText
		if udh != "" {
			coding = CodingBinary
		}
	}
	c := text.Content{Alphabet: text.Binary, Data: []byte(f["text"])}
	ok := true
	var words string
	switch {
	case coding == CodingBinary:
	case coding == CodingUCS2 && f["charset"] == "":
		c.Alphabet, ok = text.UCS2, len(c.Data)%2 == 0
	case coding == CodingUCS2:
		words, ok = toUTF8(f["text"], f["charset"])
		c.Alphabet = text.UCS2
		c.Data, _ = text.Encode(text.UCS2, words)
	default:
		words, ok = toUTF8(f["text"], f["charset"])
		c = text.New(words)
		if c.Alphabet == text.UCS2 {
			coding = CodingUCS2 // where Kannel would send question marks
		}
	}
	if !ok {
		return badBody
	}
	c.Coding = f.dataCoding(coding, len(c.Data) == 0)
	if f.number("compress") == 1 {
		c.Alphabet = text.Binary
	}
	if udh != "" {
		c.Header = []byte(udh[1:]) // with any concatenation element: each such part is a message of its own
	}
	m.Content = content.Stored(c)
	if content.CountParts(m) != nil {
		return "Message is longer than 255 parts, rejected"
	}
	if segment, _ := readUDH(udh); segment.Total > 0 && m.Units > 1 {
		return "Part of a concatenated message does not fit in one SMS, rejected"
	}
	return ""
}

// toUTF8 takes bytes that should be UTF-8 but are not for Latin-1, which was once Kannel's default.
func toUTF8(data, charset string) (string, bool) {
	charset = strings.ToLower(strings.TrimSpace(charset))
	switch charset {
	case "", "utf-8", "utf8":
		return timeline.Readable(data), true
	case "ucs-2be", "utf16be", "utf16-be":
		charset = "utf-16be"
	}
	encoding, err := htmlindex.Get(charset)
	if err != nil {
		return "", false
	}
	words, _, err := transform.String(unicode.BOMOverride(encoding.NewDecoder()), data)
	return words, err == nil && !strings.ContainsRune(words, '\uFFFD')
}

// dataCoding picks among the groups of 3GPP TS 23.038 §4 as Kannel does.
func (f fields) dataCoding(coding int, empty bool) byte {
	class := f.number("mclass")
	indication := f.number("mwi")
	compressed := f.number("compress") == 1
	switch {
	case indication >= 4: // switch it off
		return byte(0xC0 | indication&3)
	case indication >= 0 && empty:
		return byte(0xC8 | indication)
	case indication >= 0 && coding == codingText:
		return byte(0xD8 | indication)
	case indication >= 0:
		return byte(0xE8 | indication)
	case coding != CodingUCS2 && !compressed && class >= 0:
		return byte(0xF0 | coding<<2 | class)
	case coding != CodingUCS2 && !compressed && f.number("alt-dcs") == 1:
		return byte(0xF1 | coding<<2)
	}
	dcs := coding << 2
	if class >= 0 {
		dcs |= 0x10 | class
	}
	if compressed {
		dcs |= 0x20
	}
	return byte(dcs)
}
