package text

import (
	"bytes"
	"encoding/hex"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/smpp"
)

func octets(s string) []byte {
	b, err := hex.DecodeString(strings.ReplaceAll(s, " ", ""))
	if err != nil {
		panic(err)
	}
	return b
}

func TestAlphabetsHaveTheirStandardOctets(t *testing.T) {
	for _, c := range []struct {
		alphabet   Alphabet
		text, wire string
	}{
		{GSM, "@£$¥èéùìòÇ\nØø\rÅå", "00 01 02 03 04 05 06 07 08 09 0a 0b 0c 0d 0e 0f"},
		{GSM, "Δ_ΦΓΛΩΠΨΣΘΞÆæßÉ", "10 11 12 13 14 15 16 17 18 19 1a 1c 1d 1e 1f"},
		{GSM, " !\"#¤%09?¡AZÄÖÑÜ§¿azäöñüà", "20 21 22 23 24 25 30 39 3f 40 41 5a 5b 5c 5d 5e 5f 60 61 7a 7b 7c 7d 7e 7f"},
		{GSM, "\f^{}\\[~]|€", "1b0a 1b14 1b28 1b29 1b2f 1b3c 1b3d 1b3e 1b40 1b65"},
		{Latin1, "@_$£ÿ", "40 5f 24 a3 ff"},
		{ASCII, "@_$`", "40 5f 24 60"},
		{UCS2, "@€Ж😀", "0040 20ac 0416 d83d de00"},
	} {
		if got, ok := Encode(c.alphabet, c.text); !ok || !bytes.Equal(got, octets(c.wire)) {
			t.Errorf("%q in %v is %x, %v; want %s", c.text, c.alphabet, got, ok, c.wire)
		}
		if got := (Content{Alphabet: c.alphabet, Data: octets(c.wire)}).String(); got != c.text {
			t.Errorf("%s in %v reads %q, want %q", c.wire, c.alphabet, got, c.text)
		}
	}
}

func TestAlphabetRefusesWhatItCannotHold(t *testing.T) {
	for alphabet, lacks := range map[Alphabet]string{GSM: "`çá\t\x00\x1b\u00a0😀", Latin1: "€Δ", ASCII: "£é", Binary: "a"} {
		for _, r := range lacks {
			if got, ok := Encode(alphabet, string(r)); ok {
				t.Errorf("%v holds %q as %x", alphabet, r, got)
			}
		}
	}
}

func TestNationalTablesAreChosenByTheHeader(t *testing.T) {
	for _, c := range []struct{ header, wire, want string }{
		{"24 01 01", "1b47 1b49 1b53 1b63 1b67 1b69 1b73 1b65", "ĞİŞçğış€"},
		{"25 01 01", "04 07 0b 0c 1c 1d 40 60", "€ıĞğŞşİç"},
		{"24 01 02", "1b09 1b41 1b49 1b4f 1b55 1b61 1b69 1b6f 1b75", "çÁÍÓÚáíóú"},
		{"25 01 03", "04 06 09 15 18 24 40 5b 60 7b 7d", "êúç∞€ºÍÃ~ã`"},
		{"05 04 0b84 0000 24 01 03", "1b05 1b5b 1b7f", "êÃâ"},
		{"25 01 04", "40 50 01 46 50", "বাংলা"},
		{"25 01 05", "17 53 1c", "ગુછ"},
		{"25 01 06 24 01 06", "2f 42 4c 5f 27 59 20 1b1d 1b19 1b41 1b65", "नमस्ते १।A€"},
		{"25 01 07", "15 2f 5f 2f 24", "ಕನ್ನಡ"},
		{"25 01 08", "42 46 43 50 47 01", "മലയാളം"},
		{"25 01 09", "13 24 51 04", "ଓଡିଆ"},
		{"25 01 0a", "3d 7b 1d 50 40 52", "ਪੰਜਾਬੀ"},
		{"25 01 0b", "27 42 51 48 5f", "தமிழ்"},
		{"25 01 0c 24 01 0c", "27 58 46 53 17 53 1b1c", "తెలుగు౦"},
		{"25 01 0d 24 01 0d", "00 25 1a 53 1b33", "اردو؟"},
		{"25 01 0e", "04", "è"},       // a reserved language is ignored
		{"25 01 02", "04 1b41", "èA"}, // Spanish has no locking table, and an unknown escape shows its septet
	} {
		if got := (Content{Header: octets(c.header), Data: octets(c.wire)}).String(); got != c.want {
			t.Errorf("%s under %s reads %q, want %q", c.wire, c.header, got, c.want)
		}
	}
	for language, table := range lockingTables {
		if len(table) != 128 && language != spanish {
			t.Errorf("locking table %d has %d characters", language, len(table))
		}
	}
}

func TestPackingHasFillBitsAndPadsWithCR(t *testing.T) {
	for _, c := range []struct {
		header              int
		text, wire, reading string
	}{
		{0, "hellohello", "e8329bfd4697d9ec37", "hellohello"},
		{0, "1234567", "31d98c56b3dd1a", "1234567"},
		{0, "1234567\x00", "31d98c56b3dd00", "1234567\x00"}, // a final "@"
		{0, "1234567\r", "31d98c56b3dd1a0d", "1234567\r\r"},
		{6, "hello", "d06536fb0d", "hello"},
		{7, "hello", "e8329bfd06", "hello"},
		{4, "h", "4003", "h"},
	} {
		if got := pack([]byte(c.text), c.header); !bytes.Equal(got, octets(c.wire)) {
			t.Errorf("%q after %d octets packs to %x, want %s", c.text, c.header, got, c.wire)
		}
		if got := unpack(octets(c.wire), c.header); string(got) != c.reading {
			t.Errorf("%s after %d octets unpacks to %q, want %q", c.wire, c.header, got, c.reading)
		}
	}
}

func TestDataCodingNamesItsAlphabet(t *testing.T) {
	const zero = GSMPacked // which no data_coding names by itself
	for want, codings := range map[Alphabet]string{
		zero: "00 10 11 13 40 50 c0 c8 d0 f0 f1 f3", ASCII: "01", Latin1: "03", UCS2: "08 18 1b 48 58 e0 e8",
		Binary: "02 04 05 06 07 09 0a 0d 0e 14 16 20 38 44 80 f4 f6",
	} {
		for _, coding := range octets(codings) {
			if got := AlphabetOf(coding, zero); got != want {
				t.Errorf("data_coding %#x is %v, want %v", coding, got, want)
			}
		}
	}
}

func TestClassNamesGSMWhateverThePeersDefault(t *testing.T) {
	for _, zero := range []Alphabet{Latin1, ASCII, UCS2} {
		for _, coding := range octets("10 11 c8 d0 f0") {
			if got := AlphabetOf(coding, zero); got != GSM {
				t.Errorf("data_coding %#x is %v to a peer whose default is %v", coding, got, zero)
			}
		}
	}
}

func TestSeptetsUnderDataCodingOneAreNotControlCharacters(t *testing.T) {
	for wire, want := range map[string]string{"a\x00b \x025 \x1b\x65": "a@b $5 €", "voil\x7f": "voilà", "a@b_[c]\t\r\n": "a@b_[c]\t\r\n"} {
		c, _, _ := Read(&smpp.SubmitSM{DataCoding: 1, ShortMessage: []byte(wire)}, Latin1)
		if got := c.String(); got != want {
			t.Errorf("%q reads %q, want %q", wire, got, want)
		}
	}
}

func TestNamesAreReadAsTyped(t *testing.T) {
	var a Alphabet
	var m Method
	if a.UnmarshalText([]byte(" GSM-Packed ")) != nil || m.UnmarshalText([]byte("SAR")) != nil || a != GSMPacked || m != SAR {
		t.Errorf("got %v and %v", a, m)
	}
	if err := a.UnmarshalText([]byte("utf8")); err == nil || !strings.Contains(err.Error(), "latin1") {
		t.Errorf("an unknown name gives %v, which should list the known ones", err)
	}
}
