package text

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/smpp"
)

func TestConvertKeepsTheTextAndItsClass(t *testing.T) {
	turkishS := Content{GSM, 0, octets("24 01 01"), octets("1b73")}
	for name, c := range map[string]struct {
		from Content
		to   Style
		want string // data_coding, header and data
	}{
		"GSM to Latin-1":            {New("@£"), Style{Zero: Latin1}, "00  40a3"},
		"euro is not in Latin-1":    {New("€"), Style{Zero: Latin1}, "08  20ac"},
		"Latin-1 to GSM":            {Content{Latin1, 3, nil, octets("40a3")}, Style{}, "00  0001"},
		"Latin-1 that GSM lacks":    {Content{Latin1, 3, nil, octets("e1")}, Style{Zero: Latin1}, "08  00e1"},
		"Latin-1 sent as GSM":       {Content{GSM, 0, nil, octets("e9")}, Style{}, "00  05"},
		"flash stays flash":         {Content{GSM, 0xF0, nil, octets("e1")}, Style{Zero: ASCII}, "18  00e1"},
		"flash is GSM, not Latin-1": {Content{GSM, 0x10, nil, octets("00 1b65")}, Style{Zero: Latin1}, "10  001b65"},
		"flash is GSM, not UCS-2":   {Content{Latin1, 0xF0, nil, octets("40")}, Style{Zero: UCS2}, "f0  00"},
		"septets under coding 1":    {Content{GSM, 1, nil, octets("00")}, Style{}, "00  00"},
		"Hindi to Latin-1":          {Content{GSM, 0, octets("25 01 06"), octets("15")}, Style{Zero: Latin1}, "08  0915"},
		"UCS-2 under zero":          {Content{UCS2, 0, nil, octets("0416")}, Style{}, "08  0416"},
		"binary is never touched":   {Content{Binary, 0xF5, octets("05 00"), octets("ff00")}, Style{Zero: UCS2}, "f5 0500 ff00"},
		"shift table is undone":     {turkishS, Style{}, "08  015f"},
		"shift table is passed on":  {turkishS, Style{ShiftTables: true}, "00 240101 1b73"},
		"Hindi stays in its table":  {Content{GSM, 0, octets("25 01 06"), octets("15")}, Style{}, "00 250106 15"},
	} {
		got := c.from.Convert(c.to)
		if s := fmt.Sprintf("%02x %x %x", got.Coding, got.Header, got.Data); s != c.want {
			t.Errorf("%s: got %s, want %s", name, s, c.want)
		}
	}
}

func TestSplitUsesEveryUnitButKeepsPairsWhole(t *testing.T) {
	a, zh := func(n int) string { return strings.Repeat("a", n) }, func(n int) string { return strings.Repeat("Ж", n) }
	for i, c := range []struct {
		content Content
		method  Method
		want    []int // octets in each part
	}{
		{New(""), UDH8, []int{0}},
		{New(a(160)), UDH8, []int{160}},
		{New(a(161)), UDH8, []int{153, 8}},
		{New(a(161)), UDH16, []int{152, 9}},
		{New(a(161)), SAR, []int{152, 9}},
		{New(a(161)), Payload, []int{161}},
		{New(a(159) + "€"), UDH8, []int{153, 8}},
		{New(a(152) + "€" + a(10)), UDH8, []int{152, 12}},
		{New(a(152) + "[" + a(10)).Convert(Style{Zero: Latin1}), UDH8, []int{152, 11}},
		{New(zh(70)), UDH8, []int{140}},
		{New(zh(71)), UDH8, []int{134, 8}},
		{New(zh(71)), UDH16, []int{132, 10}},
		{New(zh(66) + "😀" + zh(3)), UDH8, []int{132, 10}},
		{Content{Binary, 4, octets("05 04 0b84 23f0"), make([]byte, 134)}, UDH8, []int{128, 6}},
		{New(a(153 * 255)), UDH8, slices.Repeat([]int{153}, 255)},
		{New(a(153*255 + 1)), UDH8, nil},
		{New(a(153*255 + 1)), Payload, nil},
		{Content{Header: make([]byte, 140)}, UDH8, nil},
	} {
		parts, err := c.content.Split(c.method)
		var got []int
		for _, p := range parts {
			got = append(got, len(p.Data))
		}
		if !slices.Equal(got, c.want) || errors.Is(err, ErrTooLong) != (c.want == nil) {
			t.Errorf("case %d: parts of %v and %v, want %v", i, got, err, c.want)
		}
	}
}

func TestEachMethodMarksAPartInItsOwnWay(t *testing.T) {
	for style, want := range map[Style]string{
		{Method: UDH8}:    "40 0500033403026869 ",
		{Method: UDH16}:   "40 060804123403026869 ",
		{Method: SAR}:     "00 6869 020c00021234020e000103020f000102",
		{Zero: GSMPacked}: "40 050003340302d069 ",
	} {
		var m smpp.SubmitSM
		New("hi").Write(&m, style, Segment{0x1234, 3, 2})
		tlvs, _ := m.TLVs.AppendBinary(nil)
		if got := fmt.Sprintf("%02x %x %x", m.ESMClass, m.ShortMessage, tlvs); got != want {
			t.Errorf("%+v: got %s, want %s", style, got, want)
		}
	}
}

func TestHeaderIsWalkedElementByElement(t *testing.T) {
	for _, c := range []struct {
		wire, header, data string
		segment            Segment
		err                error
	}{
		{"08 240101 0003070201 41", "240101", "41", Segment{7, 2, 1}, nil},
		{"05 0003070101 41", "", "41", Segment{}, nil},
		{"05 0003070203 41", "", "41", Segment{}, nil},
		{"00 41", "", "41", Segment{}, nil},
		{"09 0003070201", "", "09 0003070201", Segment{}, ErrHeader},
		{"03 000307 41", "", "03 000307 41", Segment{}, ErrHeader},
		{"", "", "", Segment{}, ErrHeader},
	} {
		got, segment, err := Read(&smpp.SubmitSM{ESMClass: smpp.ESMUDH, ShortMessage: octets(c.wire)}, GSM)
		if !bytes.Equal(got.Header, octets(c.header)) || !bytes.Equal(got.Data, octets(c.data)) || segment != c.segment || !errors.Is(err, c.err) {
			t.Errorf("%s is read as %+v, %+v, %v", c.wire, got, segment, err)
		}
	}
}

func TestJoinMendsWhatTheSenderCut(t *testing.T) {
	for want, parts := range map[string][]Content{
		"a€":  {{Data: octets("61 1b")}, {Data: octets("65")}},
		"😀":   {{Alphabet: UCS2, Data: octets("d83d de")}, {Alphabet: UCS2, Data: octets("00")}},
		"@Ж":  {New("@"), New("Ж")},
		"ìıá": {{Data: octets("07")}, {Header: octets("250101"), Data: octets("07")}, {Header: octets("240102"), Data: octets("1b61")}},
	} {
		if got := Join(parts).String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
