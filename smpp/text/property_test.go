package text

import (
	"errors"
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/smsgw/smsgw/smpp"
)

func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "1000")); err != nil {
		panic(err)
	}
	m.Run()
}

// carry takes content to a peer, and returns the parts as the peer reads them. Each must fit an SMS.
func carry(t rapid.TB, c Content, style Style) (read []Content, ok bool) {
	parts, err := c.Convert(style).Split(style.Method)
	for i, part := range parts {
		var m smpp.SubmitSM
		part.Write(&m, style, Segment{200, byte(len(parts)), byte(i + 1)})
		got, segment, err := Read(&m, style.Zero)
		if _, unwritable := (smpp.PDU{Body: &m}).AppendBinary(nil); err != nil || unwritable != nil {
			t.Fatalf("part %d: %v, %v", i+1, err, unwritable)
		}
		if len(parts) > 1 && segment != (Segment{200, byte(len(parts)), byte(i + 1)}) {
			t.Fatalf("part %d of %d is marked %+v", i+1, len(parts), segment)
		}
		if bits := airBits(&m, part); bits > 140*8 && style.Method != Payload {
			t.Fatalf("part %d takes %d bits", i+1, bits)
		}
		read = append(read, got)
	}
	return read, err == nil
}

// airBits is the size of a part once the SMSC has packed it.
func airBits(m *smpp.SubmitSM, part Content) int {
	header := 0
	if m.ESMClass&smpp.ESMUDH != 0 {
		header = 8 * (1 + int(m.UserData()[0]))
	}
	septets := part.Data
	switch part.Alphabet {
	case UCS2, Binary:
		return header + 8*len(part.Data)
	case Latin1, ASCII:
		septets, _ = Encode(GSM, part.String())
	}
	return (header+6)/7*7 + 7*len(septets)
}

func TestNoStyleLosesOrCutsACharacter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		style := Style{Zero: Alphabet(rapid.IntRange(0, int(UCS2)).Draw(t, "zero")), Method: Method(rapid.IntRange(0, int(Payload)).Draw(t, "method"))}
		letters := rapid.SampledFrom([]string{"a@\n", "a@[]_", "a€{£é", "aá`", "aЖ😀𝄞"}).Draw(t, "letters")
		n := rapid.IntRange(0, 5).Draw(t, "hundreds")*100 + rapid.IntRange(0, 99).Draw(t, "rest")
		want := rapid.StringOfN(rapid.RuneFrom([]rune(letters)), n, n, -1).Draw(t, "text")
		c := New(want)
		c.Header = octets(rapid.SampledFrom([]string{"", "05 04 0b84 23f0", "70 00", "01 02 0001"}).Draw(t, "header"))

		parts, _ := carry(t, c, style)
		var apart strings.Builder
		for _, p := range parts {
			apart.WriteString(p.String()) // a cut pair would read as something else
		}
		if whole := Join(parts); whole.String() != want || apart.String() != want || string(whole.Header) != string(c.Header) {
			t.Fatalf("joined it reads %q under %x, and part by part %q", whole.String(), whole.Header, apart.String())
		}
	})
}

// FuzzRead checks that whatever one peer sends can be carried to another.
func FuzzRead(f *testing.F) {
	f.Add(octets("08 240101 0003070201 1b73"), true, byte(0), byte(0), byte(2))
	f.Add([]byte(strings.Repeat("\xd8\x3d\xde\x00", 50)), false, byte(8), byte(1), byte(6))
	f.Add([]byte(strings.Repeat("\x1b", 200)), false, byte(0xF0), byte(0), byte(11))
	f.Fuzz(func(t *testing.T, data []byte, udh bool, coding, from, to byte) {
		m := &smpp.SubmitSM{DataCoding: coding, ShortMessage: data}
		if udh {
			m.ESMClass = smpp.ESMUDH
		}
		c, _, _ := Read(m, Alphabet(from%5))
		style := Style{Zero: Alphabet(to % 5), Method: Method(to / 5 % 4)}
		parts, ok := carry(t, c, style)
		if !ok || (style.Zero == GSMPacked && strings.Contains(c.String(), "\r")) {
			return // too long, or with a CR that may be taken for padding
		}
		if got := Join(parts); got.String() != c.String() || (c.Alphabet == Binary && string(got.Data) != string(c.Data)) {
			t.Fatalf("%+v arrives as %+v", c, got)
		}
	})
}
