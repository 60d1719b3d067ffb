package pdu_test

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// The same cases run each time; -rapid.seed=0 tries new ones.
func init() { _, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "3000") }

// A relay takes one message's segments from an application to a carrier, and sends each as soon as it may.
type relay struct {
	t         rapid.TB
	alphabets pdu.Alphabets
	carrier   config.Carrier
	message   timeline.Message
	sent      []*smpp.SubmitSM // in the latest attempt
}

func (r *relay) record(e timeline.Event) {
	if _, err := r.message.Apply(&e); err != nil {
		r.t.Fatal(err)
	}
}

func (r *relay) submit(sm *smpp.SubmitSM) {
	envelope, refused := pdu.ReadSubmit(sm, r.alphabets, now)
	if refused != nil {
		r.t.Fatalf("%x is refused: %v", sm.UserData(), refused)
	}
	kind := timeline.KindSegment
	if r.message.Events == 0 {
		kind = timeline.KindAccepted
	}
	r.record(timeline.Event{Kind: kind, Envelope: envelope, Due: 1})
	r.send()
}

func (r *relay) send() {
	m := &r.message
	plan, err := pdu.Plan(m, &r.carrier)
	if errors.Is(err, link.ErrNotWhole) && m.JoinBy != 0 {
		return
	}
	if err != nil {
		r.t.Fatal(err)
	}
	if m.Current() == nil || plan.Recut {
		r.record(timeline.Event{Kind: timeline.KindAssigned, Plan: plan})
		r.sent = nil
	}
	for part := m.Current().Next(timeline.Waiting); part >= 0; part = m.Current().Next(timeline.Waiting) {
		sm, err := pdu.Part(m, part, &r.carrier, nil, now)
		if err != nil {
			r.t.Fatal(err)
		}
		r.record(timeline.Event{Kind: timeline.KindDispatched, Attempt: len(m.Attempts) - 1, Part: part})
		r.sent = append(r.sent, sm)
	}
}

// atHandset returns the text that the parts join to. They must each fit an SMS, and be alike in coding and header.
func (r *relay) atHandset() string {
	bySeq, shapes, total := make(map[byte]text.Content), make(map[string]bool), 0
	for _, sm := range r.sent {
		c, segment, err := text.Read(sm, r.carrier.Alphabet)
		if err != nil {
			r.t.Fatal(err)
		}
		var element byte
		if sm.ESMClass&smpp.ESMUDH != 0 {
			element = sm.UserData()[1]
		}
		bySeq[segment.Seq], total = c, max(int(segment.Total), 1)
		if segment.Total > 0 && r.carrier.LongMessages == text.SAR {
			element = 0
		}
		shapes[fmt.Sprint(sm.DataCoding, element, segment.Reference, segment.Total)] = true
		r.checkSize(sm, c, segment, element)
	}
	if len(shapes) != 1 || len(bySeq) != total || len(r.sent) != total {
		r.t.Fatalf("%d parts of %d came, with the shapes %v", len(r.sent), total, shapes)
	}
	var parts []text.Content
	for _, seq := range slices.Sorted(maps.Keys(bySeq)) {
		parts = append(parts, bySeq[seq])
	}
	return text.Join(parts).String()
}

// checkSize counts the bits that a part takes on the air, where an SMSC has turned Latin-1 and ASCII into GSM.
func (r *relay) checkSize(sm *smpp.SubmitSM, c text.Content, segment text.Segment, element byte) {
	if _, inPayload := sm.TLVs.Get(smpp.TagMessagePayload); inPayload && r.carrier.LongMessages == text.Payload {
		return
	}
	header := len(c.Header)
	if segment.Total > 0 {
		header += 5 + int(element/8)
	}
	header += min(header, 1)
	bits := 8 * (header + len(c.Data))
	if c.Alphabet != text.UCS2 {
		septets, inGSM := c.Data, true
		if c.Alphabet != text.GSM {
			septets, inGSM = text.Encode(text.GSM, c.String())
		}
		if !inGSM {
			r.t.Fatalf("the SMSC would drop some of %q", c.String())
		}
		bits = (8*header+6)/7*7 + 7*len(septets)
	}
	if bits > 140*8 {
		r.t.Fatalf("part %d takes %d bits", segment.Seq, bits)
	}
}

// A source is one way in which an application writes text.
type source struct {
	alphabet  text.Alphabet
	coding    byte
	alphabets pdu.Alphabets
	header    string
	letters   []string // one of them is drawn from
}

var (
	gsmLetters = []string{"ab", "a@£_", "a€[", "aΔé"}
	sources    = []source{
		{alphabet: text.GSM, letters: gsmLetters},
		{alphabet: text.GSM, alphabets: pdu.Alphabets{Zero: text.GSMPacked}, letters: gsmLetters},
		{alphabet: text.GSM, coding: 0x10, alphabets: pdu.Alphabets{Zero: text.Latin1}, letters: gsmLetters},
		{alphabet: text.GSM, coding: 1, alphabets: pdu.Alphabets{One: "gsm"}, letters: []string{"aÄ¡", "a@€"}},
		{alphabet: text.GSM, header: "\x25\x01\x01", letters: []string{"ab", "aìÆ"}},
		{alphabet: text.GSM, header: "\x25\x01\x06", letters: []string{"a/B"}},
		{alphabet: text.ASCII, coding: 1, letters: []string{"a@_", "a[]", "a`"}},
		{alphabet: text.Latin1, coding: 3, letters: []string{"aé£", "a{}", "aó"}},
		{alphabet: text.Latin1, alphabets: pdu.Alphabets{Zero: text.Latin1}, letters: []string{"aé£", "a{}", "aó"}},
		{alphabet: text.UCS2, coding: 8, letters: []string{"ab", "aЖ😀"}},
		{alphabet: text.UCS2, alphabets: pdu.Alphabets{Zero: text.UCS2}, letters: []string{"aЖ😀"}},
	}
)

// cut draws a way to cut c into segments of at most one SMS, also through escape sequences and surrogate pairs.
func cut(t *rapid.T, c text.Content, style text.Style) (pdus []*smpp.SubmitSM) {
	header := len(c.Header) + [...]int{text.UDH8: 5, text.UDH16: 6, text.SAR: 0}[style.Method]
	room, unit := 140-header-min(header, 1), 2
	if c.Alphabet != text.UCS2 {
		room, unit = room*8/7, 1
	}
	var chunks [][]byte
	for rest := c.Data; len(rest) > 0 || len(chunks) < 2; {
		n := room / unit
		if rapid.Bool().Draw(t, "short") {
			n = rapid.IntRange(20, n).Draw(t, "units")
		}
		n = min(n*unit, len(rest))
		chunks, rest = append(chunks, rest[:n]), rest[n:]
	}
	for i, chunk := range chunks {
		sm := new(smpp.SubmitSM)
		c.Data = chunk
		c.Write(sm, style, text.Segment{Reference: 77, Total: byte(len(chunks)), Seq: byte(i + 1)})
		pdus = append(pdus, sm)
	}
	return pdus
}

func TestAnyTextCutInAnyWayReachesTheHandsetThroughAnyAlphabet(t *testing.T) {
	var recut, asCut int
	rapid.Check(t, func(t *rapid.T) {
		from := rapid.SampledFrom(sources).Draw(t, "source")
		var words string
		for range rapid.IntRange(1, 3).Draw(t, "stretches") { // so that what needs converting may come late
			letters := rapid.RuneFrom([]rune(rapid.SampledFrom(from.letters).Draw(t, "letters")))
			n := rapid.SampledFrom([]int{1, 66, 152, 153, 200}).Draw(t, "length")
			words += strings.Repeat(rapid.StringOfN(letters, 3, 3, -1).Draw(t, "word"), n/3) + strings.Repeat("a", n%3)
		}
		data, _ := text.Encode(from.alphabet, words)
		whole := text.Content{Alphabet: from.alphabet, Coding: from.coding, Header: []byte(from.header), Data: data}
		r := &relay{t: t, alphabets: from.alphabets, carrier: config.Carrier{
			Alphabet:     text.Alphabet(rapid.IntRange(0, int(text.UCS2)).Draw(t, "the carrier's alphabet")),
			LongMessages: text.Method(rapid.IntRange(0, int(text.Payload)).Draw(t, "the carrier's method")),
			ShiftTables:  rapid.Bool().Draw(t, "shift tables"),
		}}
		style := text.Style{Zero: from.alphabets.Zero, Method: text.Method(rapid.IntRange(0, int(text.SAR)).Draw(t, "method"))}
		for _, sm := range rapid.Permutation(cut(t, whole, style)).Draw(t, "order") {
			r.submit(sm)
		}
		if got := r.atHandset(); got != whole.String() {
			t.Fatalf("%q arrives as %q", whole.String(), got)
		}
		if r.message.Current().Recut {
			recut++
		} else {
			asCut++
		}
	})
	if !t.Failed() && min(recut, asCut) < 100 {
		t.Errorf("%d messages were cut anew and %d were not", recut, asCut)
	}
}

func segment(coding, total, seq byte, data string) *smpp.SubmitSM {
	return &smpp.SubmitSM{DataCoding: coding, ESMClass: smpp.ESMUDH, ShortMessage: append([]byte{5, 0, 3, 5, total, seq}, data...)}
}

// shapes lists the data_coding, place and octets of each part that was sent.
func (r *relay) shapes() string {
	var shapes []string
	for _, sm := range r.sent {
		c, place, _ := text.Read(sm, r.carrier.Alphabet)
		shapes = append(shapes, fmt.Sprintf("%x:%d/%d:%d", sm.DataCoding, place.Seq, place.Total, len(c.Data)))
	}
	return strings.Join(shapes, " ")
}

func TestSegmentsGoAsTheyComeOrWaitToBeConvertedTogether(t *testing.T) {
	x := strings.Repeat
	for name, c := range map[string]struct {
		carrier      config.Carrier
		segments     []*smpp.SubmitSM
		first, after string // what has been sent after the first segment, and after the last
	}{
		"GSM is untouched": {
			segments: []*smpp.SubmitSM{segment(0, 2, 1, x("x", 152)+"\x1b"), segment(0, 2, 2, "\x65")},
			first:    "0:1/2:153", after: "0:1/2:153 0:2/2:1",
		},
		"Latin-1 keeps its cuts": {
			carrier:  config.Carrier{Alphabet: text.Latin1},
			segments: []*smpp.SubmitSM{segment(0, 2, 1, x("x", 100)), segment(0, 2, 2, "\x00")},
			after:    "0:1/2:100 0:2/2:1",
		},
		"a late euro sign for Latin-1": {
			carrier:  config.Carrier{Alphabet: text.Latin1},
			segments: []*smpp.SubmitSM{segment(0, 2, 1, x("x", 153)), segment(0, 2, 2, x("y", 67)+"\x1b\x65")},
			after:    "8:1/4:134 8:2/4:134 8:3/4:134 8:4/4:40",
		},
		"Latin-1 that GSM lacks": {
			segments: []*smpp.SubmitSM{segment(3, 3, 1, x("a", 134)), segment(3, 3, 2, x("\xf3", 134)), segment(3, 3, 3, "\xf3")},
			after:    "8:1/5:134 8:2/5:134 8:3/5:134 8:4/5:134 8:5/5:2",
		},
		"140 octets that grow by their escapes": {
			segments: []*smpp.SubmitSM{segment(3, 2, 1, x("[", 134)), segment(3, 2, 2, "]")},
			after:    "0:1/2:152 0:2/2:118",
		},
		"a late part that cannot follow the first": {
			segments: []*smpp.SubmitSM{segment(0, 2, 1, x("x", 60)), segment(0, 2, 2, x("\xf3", 74))},
			first:    "0:1/2:60", after: "8:1/2:134 8:2/2:134",
		},
		"one header for all, though the last has room for the longer": {
			carrier:  config.Carrier{LongMessages: text.UDH16},
			segments: []*smpp.SubmitSM{segment(0, 2, 2, "y"), segment(0, 2, 1, x("x", 153))},
			after:    "0:1/2:153 0:2/2:1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := &relay{t: t, carrier: c.carrier}
			r.submit(c.segments[0])
			first := r.shapes()
			for _, sm := range c.segments[1:] {
				r.submit(sm)
			}
			if first != c.first || r.shapes() != c.after {
				t.Errorf("sent %q and then %q, want %q and %q", first, r.shapes(), c.first, c.after)
			}
			if want, _ := r.message.Text(content.Decode); r.atHandset() != want {
				t.Errorf("%q arrives as %q", want, r.atHandset())
			}
		})
	}
}

func TestSegmentsAreNeverJoinedAcrossAGap(t *testing.T) {
	r := &relay{t: t}
	r.submit(segment(3, 3, 1, strings.Repeat("\xf3", 70)))
	r.submit(segment(3, 3, 3, "00 now"))
	r.record(timeline.Event{Kind: timeline.KindIncomplete})
	r.send()
	if got, want := r.shapes(), "8:1/4:134 8:2/4:6 8:4/4:12"; got != want {
		t.Errorf("sent %q, want %q", got, want)
	}
}

func TestIncompleteInboundMessageReachesAnApplicationInOneCodingWithItsGap(t *testing.T) {
	for first, want := range map[string]string{
		strings.Repeat("x", 100):             "0:1/3:100 0:3/3:6",
		strings.Repeat("x", 99) + "\x1b\x65": "8:1/4:134 8:2/4:66 8:4/4:12",
	} {
		r := &relay{t: t}
		read := func(seq byte, data string) *timeline.Envelope {
			return pdu.ReadDeliver((*smpp.DeliverSM)(segment(0, 3, seq, data)), pdu.Alphabets{})
		}
		r.record(timeline.Event{Kind: timeline.KindReceived, Envelope: read(1, first), Due: 1})
		r.record(timeline.Event{Kind: timeline.KindSegment, Envelope: read(3, "00 now"), Due: 1})
		for _, sm := range pdu.Notice(&r.message, &timeline.Notice{Kind: timeline.InboundNotice}, pdu.Peer{Style: text.Style{Zero: text.Latin1}}) {
			r.sent = append(r.sent, (*smpp.SubmitSM)(sm))
		}
		if got := r.shapes(); got != want {
			t.Errorf("the application gets %q, want %q", got, want)
		}
	}
}

func TestSegmentLongerThanAnSMSIsRefused(t *testing.T) {
	bySAR := new(smpp.SubmitSM)
	text.New(strings.Repeat("я", 71)).Write(bySAR, text.Style{Method: text.SAR}, text.Segment{Total: 2, Seq: 1})
	for _, sm := range []*smpp.SubmitSM{segment(0, 2, 1, strings.Repeat("a", 154)), segment(4, 2, 1, strings.Repeat("a", 135)), bySAR} {
		if _, refused := pdu.ReadSubmit(sm, pdu.Alphabets{}, now); refused == nil {
			t.Errorf("%d octets under data_coding %d are taken", len(sm.UserData()), sm.DataCoding)
		}
	}
}

func TestPartWithAHeaderOfItsOwnStaysOneSMS(t *testing.T) {
	c := text.New(strings.Repeat("x", 151) + "€")
	c.Header = []byte{0, 3, 5, 2, 1}
	r := &relay{t: t, carrier: config.Carrier{Alphabet: text.Latin1}}
	r.record(timeline.Event{Kind: timeline.KindAccepted, Envelope: &timeline.Envelope{Content: content.Stored(c)}})
	r.send()
	if got, want := r.shapes(), "f1:1/2:153"; got != want {
		t.Errorf("sent %q, want %q", got, want)
	}
}

func TestDataCodingOneIsWhatThePeerSays(t *testing.T) {
	for _, c := range []struct {
		setting  string
		segments [2]string
		want     string
	}{
		{setting: "", segments: [2]string{"[a]", "@b"}, want: "[a]@b"},
		{setting: "", segments: [2]string{"[a]", "\x00b"}, want: "ÄaÑ@b"},
		{setting: "gsm", segments: [2]string{"[a]", "@b"}, want: "ÄaÑ¡b"},
		{setting: "ascii", segments: [2]string{"[a]", "\x07b"}, want: "[a]\ab"},
	} {
		r := &relay{t: t, alphabets: pdu.Alphabets{One: c.setting}}
		r.submit(segment(1, 2, 1, c.segments[0]))
		r.submit(segment(1, 2, 2, c.segments[1]))
		if got := r.atHandset(); got != c.want {
			t.Errorf("with %s, %q arrives as %q, want %q", cmp.Or(c.setting, "no setting"), c.segments, got, c.want)
		}
	}
}
