// Package text reads and writes the user data of short messages: alphabets,
// user data headers, and the ways of carrying a long message.
//
// [Read] takes a [Content] out of a PDU. [Content.Convert] re-encodes it for a
// peer, [Content.Split] cuts it into parts and [Content.Write] puts a part into
// a PDU. No step drops a character: text that an alphabet cannot hold goes as UCS-2.
//
// Packed GSM is the one exception. It pads with a carriage return, so a real one
// that ends a part on an octet boundary is doubled or, in a full part, taken for padding.
//
// Section numbers refer to 3GPP TS 23.038 (alphabets) and TS 23.040 (headers).
package text

import (
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf16"
)

// Alphabet is a way of writing characters as octets. Its values never change.
type Alphabet byte

// The alphabets.
const (
	GSM       Alphabet = iota // GSM 03.38, one septet in each octet
	GSMPacked                 // GSM 03.38, eight septets in seven octets; a [Content] holds it unpacked
	Latin1
	ASCII
	UCS2 // read and written as UTF-16BE, as handsets do
	Binary
)

var alphabetNames = [...]string{"gsm", "gsm-packed", "latin1", "ascii", "ucs2", "binary"}

func (a Alphabet) String() string { return nameOf(alphabetNames[:], byte(a)) }

// UnmarshalText reads the name that String gives.
func (a *Alphabet) UnmarshalText(name []byte) error {
	return valueOf(alphabetNames[:], name, (*byte)(a))
}

func nameOf(names []string, v byte) string {
	if int(v) < len(names) {
		return names[v]
	}
	return fmt.Sprint(v)
}

func valueOf(names []string, name []byte, v *byte) error {
	for i, n := range names {
		if strings.EqualFold(n, strings.TrimSpace(string(name))) {
			*v = byte(i)
			return nil
		}
	}
	return fmt.Errorf("%q is not one of %s", name, strings.Join(names, ", "))
}

// AlphabetOf returns the alphabet that a data_coding names. SMPP leaves the meaning of zero to the two
// peers, so it is a parameter. A value with a class or an indication names GSM itself (§4), packed if zero is.
func AlphabetOf(dataCoding byte, zero Alphabet) Alphabet {
	gsm := GSM
	if zero == GSMPacked {
		gsm = GSMPacked
	}
	switch group := dataCoding >> 4; {
	case dataCoding == 0:
		return zero
	case dataCoding == 1:
		return ASCII
	case dataCoding == 3:
		return Latin1
	case dataCoding == 8, group == 0xE:
		return UCS2
	case group == 0xC, group == 0xD, group == 0xF && dataCoding&0x04 == 0:
		return gsm
	case group == 1, group == 4, group == 5: // uncompressed, with a class or marked for deletion
		return [...]Alphabet{gsm, Binary, UCS2, Binary}[dataCoding>>2&3]
	}
	return Binary
}

// asUCS2 returns the data_coding that names UCS-2 and keeps the class or indication of c.
func asUCS2(c byte) byte {
	switch c >> 4 {
	case 0:
		return 0x08
	case 0xC, 0xD, 0xE:
		return 0xE0 | c&0x0F
	case 0xF:
		return 0x18 | c&0x03
	}
	return c&^0x0C | 0x08
}

// Encode writes s in alphabet a, and reports whether a holds all of it.
// GSMPacked gives unpacked septets.
func Encode(a Alphabet, s string) ([]byte, bool) {
	data := make([]byte, 0, len(s))
	for _, r := range s {
		switch {
		case a == GSM || a == GSMPacked:
			var ok bool
			if data, ok = appendGSM(data, r); !ok {
				return nil, false
			}
		case a == UCS2:
			var units [2]uint16
			for _, u := range utf16.AppendRune(units[:0], r) {
				data = binary.BigEndian.AppendUint16(data, u)
			}
		case a == Latin1 && r <= 0xFF, a == ASCII && r <= 0x7F:
			data = append(data, byte(r))
		default:
			return nil, false
		}
	}
	return data, true
}

func decodeLatin1(data []byte) string {
	var s strings.Builder
	s.Grow(len(data))
	for _, b := range data {
		s.WriteRune(rune(b))
	}
	return s.String()
}

func decodeUCS2(data []byte) string {
	units := make([]uint16, 0, (len(data)+1)/2)
	for ; len(data) >= 2; data = data[2:] {
		units = append(units, binary.BigEndian.Uint16(data))
	}
	if len(data) == 1 {
		units = append(units, 0xFFFD)
	}
	return string(utf16.Decode(units))
}
