package text

import "strings"

const escape = 0x1B

// National language identifiers (§6.2.1.2.4).
const (
	defaultLanguage = iota
	turkish
	spanish
	portuguese
	bengali
	gujarati
	hindi
	kannada
	malayalam
	oriya
	punjabi
	tamil
	telugu
	urdu
)

const (
	digitsRow = "%&'()*+,-./0123456789:;<=>?"
	upperRow  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lowerRow  = "abcdefghijklmnopqrstuvwxyz"
)

// lockingTables give the character of each septet (§6.2.1, A.3). Spanish has none.
var lockingTables = [...][]rune{
	defaultLanguage: []rune("@£$¥èéùìòÇ\nØø\rÅåΔ_ΦΓΛΩΠΨΣΘΞ ÆæßÉ !\"#¤" + digitsRow + "¡" + upperRow + "ÄÖÑÜ§¿" + lowerRow + "äöñüà"),
	turkish:         []rune("@£$¥€éùıòÇ\nĞğ\rÅåΔ_ΦΓΛΩΠΨΣΘΞ ŞşßÉ !\"#¤" + digitsRow + "İ" + upperRow + "ÄÖÑÜ§ç" + lowerRow + "äöñüà"),
	portuguese:      []rune("@£$¥êéúíóç\nÔô\rÁáΔ_ªÇÀ∞^\\€Ó| ÂâÊÉ !\"#º" + digitsRow + "Í" + upperRow + "ÃÕÚÜ§~" + lowerRow + "ãõ`üà"),
	bengali:         indianLocking(bengali),
	gujarati:        indianLocking(gujarati),
	hindi:           indianLocking(hindi),
	kannada:         indianLocking(kannada),
	malayalam:       indianLocking(malayalam),
	oriya:           indianLocking(oriya),
	punjabi:         indianLocking(punjabi),
	tamil:           indianLocking(tamil),
	telugu:          indianLocking(telugu),
	urdu:            indianLocking(urdu),
}

// shiftTables give the character of a septet that follows an escape (§6.2.1.1,
// A.2). Each national table also holds all of the default one.
var shiftTables = [...]map[byte]rune{
	defaultLanguage: {0x0A: '\f', 0x14: '^', 0x28: '{', 0x29: '}', 0x2F: '\\', 0x3C: '[', 0x3D: '~', 0x3E: ']', 0x40: '|', 0x65: '€'},
	turkish:         {0x47: 'Ğ', 0x49: 'İ', 0x53: 'Ş', 0x63: 'ç', 0x67: 'ğ', 0x69: 'ı', 0x73: 'ş'},
	spanish:         {0x09: 'ç', 0x41: 'Á', 0x49: 'Í', 0x4F: 'Ó', 0x55: 'Ú', 0x61: 'á', 0x69: 'í', 0x6F: 'ó', 0x75: 'ú'},
	portuguese: {
		0x05: 'ê', 0x09: 'ç', 0x0B: 'Ô', 0x0C: 'ô', 0x0E: 'Á', 0x0F: 'á', 0x12: 'Φ', 0x13: 'Γ', 0x15: 'Ω',
		0x16: 'Π', 0x17: 'Ψ', 0x18: 'Σ', 0x19: 'Θ', 0x1F: 'Ê', 0x41: 'À', 0x49: 'Í', 0x4F: 'Ó', 0x55: 'Ú',
		0x5B: 'Ã', 0x5C: 'Õ', 0x61: 'Â', 0x69: 'í', 0x6F: 'ó', 0x75: 'ú', 0x7B: 'ã', 0x7C: 'õ', 0x7F: 'â',
	},
	bengali:   indianShift(bengali),
	gujarati:  indianShift(gujarati),
	hindi:     indianShift(hindi),
	kannada:   indianShift(kannada),
	malayalam: indianShift(malayalam),
	oriya:     indianShift(oriya),
	punjabi:   indianShift(punjabi),
	tamil:     indianShift(tamil),
	telugu:    indianShift(telugu),
	urdu:      indianShift(urdu),
}

// septetsOf is the reverse of the default tables.
var septetsOf = func() map[rune]string {
	reverse := make(map[rune]string)
	for septet, r := range shiftTables[defaultLanguage] {
		reverse[r] = string([]byte{escape, septet})
	}
	for septet, r := range lockingTables[defaultLanguage] {
		if septet != escape {
			reverse[r] = string([]byte{byte(septet)})
		}
	}
	return reverse
}()

func appendGSM(data []byte, r rune) ([]byte, bool) {
	if r >= 0 && r < 0x80 && lockingTables[defaultLanguage][r] == r {
		return append(data, byte(r)), true
	}
	septets, ok := septetsOf[r]
	return append(data, septets...), ok
}

// decodeGSM reads septets with the given tables. An octet that is no
// septet is read as Latin-1, which is what its sender most likely meant.
func decodeGSM(data []byte, locking, shift byte) string {
	table := lockingTables[locking]
	if locking == spanish {
		table = lockingTables[defaultLanguage]
	}
	var s strings.Builder
	s.Grow(len(data))
	for i := 0; i < len(data); i++ {
		if data[i] == escape && i+1 < len(data) {
			i++
			r, ok := shiftTables[shift][data[i]]
			if !ok {
				r, ok = shiftTables[defaultLanguage][data[i]]
			}
			if ok {
				s.WriteRune(r)
				continue
			}
		}
		if data[i] < 0x80 {
			s.WriteRune(table[data[i]])
		} else {
			s.WriteRune(rune(data[i]))
		}
	}
	return s.String()
}

// fillBits pad a header so that the text begins on a septet boundary (TS 23.040 §9.2.3.24).
func fillBits(headerOctets int) int { return (7 - headerOctets*8%7) % 7 }

// pack squeezes septets that follow a header of the given length (§6.1.2.1.1).
func pack(septets []byte, headerOctets int) []byte {
	start := fillBits(headerOctets)
	bits := start + 7*len(septets)
	// Seven spare zero bits would read as "@", so they hold a CR. A real CR in
	// that place is doubled so that it is not taken for padding (§6.1.2.3.1).
	endsInCR := len(septets) > 0 && septets[len(septets)-1] == '\r'
	if bits%8 == 1 || (bits%8 == 0 && endsInCR && headerOctets+bits/8 < maxOctets) {
		septets = append(septets[:len(septets):len(septets)], '\r')
		bits = bits + 7
	}
	packed := make([]byte, (bits+7)/8)
	for i, septet := range septets {
		at := start + 7*i
		packed[at/8] |= (septet & 0x7F) << (at % 8)
		if at%8 > 1 {
			packed[at/8+1] |= (septet & 0x7F) >> (8 - at%8)
		}
	}
	return packed
}

func unpack(packed []byte, headerOctets int) []byte {
	var septets []byte
	at := fillBits(headerOctets)
	for ; at+7 <= 8*len(packed); at += 7 {
		septet := packed[at/8] >> (at % 8)
		if at%8 > 1 {
			septet |= packed[at/8+1] << (8 - at%8)
		}
		septets = append(septets, septet&0x7F)
	}
	if last := len(septets) - 1; at == 8*len(packed) && last >= 0 && septets[last] == '\r' {
		return septets[:last]
	}
	return septets
}
