package pdu_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

var now = time.Date(2027, 1, 5, 9, 0, 0, 0, time.UTC)

// addSeeds gives each fuzz target a PDU's parts, and a number that picks the two peers' styles.
func addSeeds(f *testing.F) {
	for styles := range uint8(200) {
		f.Add(bytes.Repeat([]byte("a\x1b\x65\x00"), 90), byte(0), byte(0), styles)
	}
	f.Add([]byte("\x05\x00\x03\x07\x02\x01caf\xe9"), byte(3), byte(smpp.ESMUDH), uint8(0))
	f.Add([]byte("\x03\x24\x01\x01\x1b\x47"), byte(0), byte(smpp.ESMUDH), uint8(0))
	f.Add(append([]byte("\x06\x05\x04\x0b\x84\x23\xf0"), make([]byte, 300)...), byte(4), byte(smpp.ESMUDH), uint8(25))
	f.Add(bytes.Repeat([]byte("\xd8\x3d\xde\x00"), 50), byte(0x18), byte(0), uint8(0))
	f.Add(bytes.Repeat([]byte{0xE7}, 40_000), byte(3), byte(0), uint8(0))
}

func stylesOf(n uint8) (from text.Alphabet, to text.Style) {
	return text.Alphabet(n % 5), text.Style{Zero: text.Alphabet(n / 5 % 5), Method: text.Method(n / 25 % 4), ShiftTables: n/100 == 1}
}

func pduOf(data []byte, coding, class byte) *smpp.SubmitSM {
	return &smpp.SubmitSM{DataCoding: coding, ESMClass: class & smpp.ESMUDH, TLVs: smpp.TLVs{{Tag: smpp.TagMessagePayload, Value: data[:min(len(data), 0xFFFF)]}}}
}

// expectSame requires PDUs that can be written, and that together say what m says.
func expectSame(t *testing.T, m *timeline.Message, pdus []*smpp.SubmitSM, zero text.Alphabet) {
	t.Helper()
	var contents []timeline.Content
	for _, sm := range pdus {
		if _, err := (smpp.PDU{Body: sm}).AppendBinary(nil); err != nil {
			t.Fatal(err)
		}
		c, _, err := text.Read(sm, zero)
		if err != nil {
			t.Fatal(err)
		}
		contents = append(contents, content.Stored(c))
	}
	got, gotData := content.Decode(contents)
	want, wantData := content.Decode(m.Contents())
	if zero == text.GSMPacked { // packing pads with a carriage return
		got, want = strings.ReplaceAll(got, "\r", ""), strings.ReplaceAll(want, "\r", "")
	}
	if got != want || !bytes.Equal(gotData, wantData) {
		t.Fatalf("%.200q %.200x became %.200q %.200x", want, wantData, got, gotData)
	}
}

func apply(t *testing.T, m *timeline.Message, e timeline.Event) {
	t.Helper()
	if _, err := m.Apply(&e); err != nil {
		t.Fatal(err)
	}
}

func FuzzSubmitReachesTheCarrierWholeOrNotAtAll(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, data []byte, coding, class byte, styles uint8) {
		from, to := stylesOf(styles)
		carrier := &config.Carrier{Alphabet: to.Zero, LongMessages: to.Method, ShiftTables: to.ShiftTables}
		envelope, refusal := pdu.ReadSubmit(pduOf(data, coding, class), pdu.Alphabets{Zero: from}, now)
		if refusal != nil {
			return
		}
		m := new(timeline.Message)
		apply(t, m, timeline.Event{Kind: timeline.KindAccepted, Envelope: envelope, Due: 1})
		if m.JoinBy != 0 {
			apply(t, m, timeline.Event{Kind: timeline.KindIncomplete})
		}
		plan, err := pdu.Plan(m, carrier)
		if err != nil {
			return
		}
		apply(t, m, timeline.Event{Kind: timeline.KindAssigned, Plan: plan})
		var pdus []*smpp.SubmitSM
		for i, part := range m.Current().Parts {
			if part.Step == timeline.Waiting {
				sm, err := pdu.Part(m, i, carrier, nil, now)
				if err != nil {
					t.Fatal(err)
				}
				pdus = append(pdus, sm)
			}
		}
		expectSame(t, m, pdus, to.Zero)
	})
}

// An inbound message cannot be refused, so whatever comes must be deliverable.
func FuzzInboundReachesTheApplicationWhole(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, data []byte, coding, class byte, styles uint8) {
		from, to := stylesOf(styles)
		m := new(timeline.Message)
		apply(t, m, timeline.Event{Kind: timeline.KindReceived, Envelope: pdu.ReadDeliver((*smpp.DeliverSM)(pduOf(data, coding, class)), pdu.Alphabets{Zero: from})})
		var pdus []*smpp.SubmitSM
		for _, sm := range pdu.Notice(m, &timeline.Notice{Kind: timeline.InboundNotice}, pdu.Peer{Style: to, TLVs: true}) {
			pdus = append(pdus, (*smpp.SubmitSM)(sm))
		}
		expectSame(t, m, pdus, to.Zero)
	})
}

func TestCarriersErrorCodeCannotPoseAsAnotherField(t *testing.T) {
	m := &timeline.Message{ID: 0xABC, AcceptedAt: timeline.At(now)}
	notice := &timeline.Notice{State: timeline.Undeliverable, Error: "1 stat:DELIVRD", At: timeline.At(now.Add(time.Minute))}
	const want = "id:0000000000000abc sub:001 dlvrd:000 submit date:2701050900 done date:2701050901 stat:UNDELIV err:1-stat-DELIVRD text:"
	if got := string(pdu.Notice(m, notice, pdu.Peer{})[0].ShortMessage); got != want {
		t.Errorf("the receipt is %q, want %q", got, want)
	}
}
