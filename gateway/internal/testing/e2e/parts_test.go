package e2e

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// threeParts is a text of three parts in the GSM alphabet.
var threeParts = strings.Repeat("Your parcel is on its way. ", 14)

func TestMessageIsDeliveredOnlyWhenEveryPartIs(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	app := r.Bind()
	id := app.Submit(rig.SMS(handset, threeParts))
	one, two, three := r.Carrier.Next(), r.Carrier.Next(), r.Carrier.Next()
	three.Accept("c").Report(smpp.StateDelivered)
	one.Accept("a").Report(smpp.StateDelivered)
	two.Accept("b")
	rig.Equal(t, "parts", r.Await(id, "sent").Parts, []index.Part{
		{State: "delivered", CarrierID: "a", Error: "000"}, {State: "sent", CarrierID: "b"}, {State: "delivered", CarrierID: "c", Error: "000"},
	})
	two.Report(smpp.StateDelivered)
	app.ExpectReceipt(id, smpp.StateDelivered)
	app.ExpectNothingElse(r.Carrier)
}

func TestMessageFailsOnceWhenAPartDoes(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	app := r.Bind()
	id := app.Submit(rig.SMS(handset, threeParts))
	one, two, three := r.Carrier.Take(), r.Carrier.Take(), r.Carrier.Take()
	two.Report(smpp.StateUndeliverable)
	app.ExpectReceipt(id, smpp.StateUndeliverable)
	one.Report(smpp.StateExpired)
	three.Report(smpp.StateDelivered)
	app.ExpectNothingElse(r.Carrier)
	r.Await(id, "undeliverable")
}

func TestHalfSentMessageResumesWithItsReferenceAfterAKill(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carrier: "window = 1"})
	r.Bind().Submit(rig.SMS(handset, threeParts))
	_, first := r.Carrier.Take().Content(text.GSM)
	r.Carrier.Next()
	r.Kill()
	r.Configure(rig.Setup{Carrier: `long_messages = "sar"`})
	r.Start()
	for _, seq := range []byte{2, 3} {
		rig.Equal(t, "the header", r.Carrier.Take().ShortMessage[:6], []byte{5, 0, 3, byte(first.Reference), 3, seq})
	}
}

func TestEachLongMessageMethodCarriesTheWholeTextAndItsTLVs(t *testing.T) {
	t.Parallel()
	// An escape and a surrogate pair each lie across the place where a part would end.
	texts := []string{strings.Repeat("a", 151) + strings.Repeat("€", 60), strings.Repeat("я", 65) + strings.Repeat("😀", 30)}
	entity := smpp.TLV{Tag: 0x1400, Value: []byte("1201159143227331234")}
	for method, c := range map[string]struct {
		pdus   int
		header []byte // how short_message begins
		tag    smpp.Tag
	}{
		"udh8": {2, []byte{5, 0, 3}, entity.Tag}, "udh16": {2, []byte{6, 8, 4}, entity.Tag},
		"sar": {2, nil, smpp.TagSARMsgRefNum}, "payload": {1, nil, smpp.TagMessagePayload},
	} {
		t.Run(method, func(t *testing.T) {
			t.Parallel()
			r := rig.Start(t, rig.Setup{Carrier: fmt.Sprintf("long_messages = %q", method)})
			app := r.Bind()
			var references []uint16
			for _, words := range texts {
				m := rig.SMS(handset, words)
				m.TLVs = append(m.TLVs, entity)
				app.Submit(m)
				whole := ""
				for range c.pdus {
					got := r.Carrier.Take()
					content, segment := got.Content(text.GSM)
					whole, references = whole+content.String(), append(references, segment.Reference)
					_, tagged := got.TLVs.Get(c.tag)
					if !tagged || !bytes.HasPrefix(got.ShortMessage, c.header) || (got.ESMClass == smpp.ESMUDH) != (c.header != nil) {
						t.Fatalf("the carrier got %+v", got.SubmitSM)
					}
					rig.Equal(t, "the first TLV", got.TLVs[0], entity)
				}
				rig.Equal(t, "the parts, each decoded alone", whole, words)
			}
			rig.Equal(t, "references of two messages", len(slices.Compact(references)), c.pdus)
		})
	}
}

func TestApplicationsPartsKeepToOneBindAndShowAsOneMessage(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carrier: "binds = 3"})
	r.AwaitLinks("a", 3)
	app := r.Bind()
	for _, method := range []text.Method{text.UDH8, text.UDH16, text.SAR} {
		var ids []string
		var got []*rig.Submit
		words := strings.Repeat("x", 140)
		for seq := range byte(3) {
			m := rig.SMS(handset, "")
			text.New(words).Write(m, text.Style{Method: method}, text.Segment{Reference: 9, Total: 3, Seq: seq + 1})
			ids, got = append(ids, app.Submit(m)), append(got, r.Carrier.Next()) // unanswered, so the other binds are emptier
		}
		for i, state := range []smpp.MessageState{smpp.StateDelivered, smpp.StateUndeliverable, smpp.StateDelivered} {
			rig.Equal(t, "the header", got[i].ShortMessage[:6], []byte{5, 0, 3, 9, 3, byte(i + 1)})
			rig.Equal(t, "whether it took the first part's bind", got[i].Session == got[0].Session, true)
			got[i].Accept("").Report(state)
			app.ExpectReceipt(ids[i], state)
		}
		rig.Equal(t, "distinct ids", len(slices.Compact(slices.Clone(ids))), 3)
		rig.Equal(t, "the text", r.Await(ids[2], "undeliverable").Text, strings.Repeat(words, 3))
	}
	r.AwaitFound("to="+handset, 3)
}

func TestTextIsConvertedBetweenAccountAndCarrier(t *testing.T) {
	t.Parallel()
	type octets struct {
		coding byte
		data   string
	}
	for _, c := range []struct {
		account, carrier string
		both, outOnly    [][2]octets // at the application, and at the carrier
	}{
		{"latin1", "gsm", [][2]octets{{{0, "@_$\xa3"}, {0, "\x00\x11\x02\x01"}}, {{4, "\x00\xff"}, {4, "\x00\xff"}}}, [][2]octets{{{0, "\xe7a"}, {8, "\x00\xe7\x00a"}}}},
		{"gsm", "latin1", [][2]octets{{{0, "\x00\x11\x02\x01"}, {0, "@_$\xa3"}}}, [][2]octets{{{0, "\x1b\x65"}, {8, "\x20\xac"}}}},
		{"ascii", "gsm-packed", [][2]octets{{{0, "hellohello"}, {0, "\xe8\x32\x9b\xfd\x46\x97\xd9\xec\x37"}}}, nil},
		{"ucs2", "ascii", nil, [][2]octets{{{0, "\x04\x4f"}, {8, "\x04\x4f"}}, {{3, "a@"}, {0, "a@"}}}},
	} {
		t.Run(c.account+" to "+c.carrier, func(t *testing.T) {
			t.Parallel()
			r := rig.Start(t, rig.Setup{Account: fmt.Sprintf("alphabet = %q", c.account), Carrier: fmt.Sprintf("alphabet = %q", c.carrier)})
			app := r.Bind()
			for _, pair := range slices.Concat(c.both, c.outOnly) {
				app.Submit(&smpp.SubmitSM{Dest: smpp.Address{Addr: handset}, DataCoding: pair[0].coding, ShortMessage: []byte(pair[0].data)})
				got := r.Carrier.Take()
				rig.Equal(t, "at the carrier", octets{got.DataCoding, string(got.ShortMessage)}, pair[1])
			}
			for _, pair := range c.both {
				r.Carrier.Deliver(&smpp.DeliverSM{Dest: smpp.Address{Addr: rig.Number}, DataCoding: pair[1].coding, ShortMessage: []byte(pair[1].data)})
				got := app.Next()
				rig.Equal(t, "at the application", octets{got.DataCoding, string(got.ShortMessage)}, pair[0])
			}
		})
	}
}

func TestWhatCannotBeCarriedWholeIsRefusedNotCut(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	app := r.Bind()
	app.Expect(rig.SMS(handset, strings.Repeat("a", 153*255+1)), smpp.StatusInvalidMessageLength)
	app.ExpectNothingElse(r.Carrier)
}

func TestApplicationsPartsAreCutAnewAndEachIDGetsItsReceipt(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carrier: `alphabet = "latin1"`})
	app := r.Bind()
	// Latin-1 has no euro sign, and in UCS-2 the application's parts are too long.
	words := strings.Repeat("x", 153) + strings.Repeat("y", 67) + "€"
	parts := rig.Split(rig.Number, handset, words, text.UDH8, 5)
	first := app.Submit(parts[0])
	r.Await(first, "queued", "joining")
	r.Crash()
	app = r.Bind()
	second := app.Submit(parts[1])
	whole := ""
	for range 4 {
		got := r.Carrier.Take()
		rig.Equal(t, "the data_coding", got.DataCoding, 8)
		whole += got.Text()
		got.Report(smpp.StateDelivered)
	}
	rig.Equal(t, "the text", whole, words)
	app.ExpectReceipt(first, smpp.StateDelivered)
	app.ExpectReceipt(second, smpp.StateDelivered)
	m := r.Await(first, "delivered")
	rig.Equal(t, "the parts", m.Parts, []index.Part{{ID: first, State: "delivered", Error: "000"}, {ID: second, State: "delivered", Error: "000"}})
	rig.Equal(t, "the carrier's ids", len(m.CarrierIDs), 4)

	// Each recipient of a submit_multi gets its parts joined too.
	var ids []string
	for _, part := range parts {
		response, _ := app.Expect(multiSMS(part, handset, "447700900124"), smpp.StatusOK).(*smpp.SubmitMultiResp)
		ids = append(ids, response.MessageID)
	}
	for range 2 {
		whole = ""
		for range 4 {
			got := r.Carrier.Take()
			whole += got.Text()
			got.Report(smpp.StateDelivered)
		}
		rig.Equal(t, "the text for one of several", whole, words)
		app.ExpectReceipt(ids[0], smpp.StateDelivered)
		app.ExpectReceipt(ids[1], smpp.StateDelivered)
	}
	app.ExpectNothingElse(r.Carrier)
}
