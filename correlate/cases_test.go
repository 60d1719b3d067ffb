package correlate_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"os"
	"testing"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

type receiptCase struct {
	Name, PDU, Text string
	ResponseID      string `json:"resp_id"`
	ESMClass        byte   `json:"esm_class"`
	DataCoding      byte   `json:"data_coding"`
	Encoding        string `json:"text_encoding"`
	InPayload       bool   `json:"in_payload"`
	WantState       string `json:"want_state"`
	WantErr         string `json:"want_err"`
	TLVs            []struct {
		Tag smpp.Tag
		Hex string
	}
}

func loadCases(t testing.TB) (cases []receiptCase) {
	file, err := os.ReadFile("testdata/cases.jsonl")
	must(t, err)
	for line := range bytes.Lines(file) {
		var c receiptCase
		must(t, json.Unmarshal(line, &c))
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		t.Fatal("there are no cases")
	}
	return cases
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func ucs2(s string) string {
	data, _ := text.Encode(text.UCS2, s)
	return string(data)
}

func (c receiptCase) pdu(t testing.TB) *smpp.DeliverSM {
	if c.Encoding == "ucs2" {
		c.Text = ucs2(c.Text)
	}
	m := deliver(c.ESMClass, c.Text)
	m.DataCoding = c.DataCoding
	for _, tlv := range c.TLVs {
		value, err := hex.DecodeString(tlv.Hex)
		must(t, err)
		m.TLVs = append(m.TLVs, smpp.TLV{Tag: tlv.Tag, Value: value})
	}
	if c.InPayload {
		m.TLVs, m.ShortMessage = append(m.TLVs, smpp.TLV{Tag: smpp.TagMessagePayload, Value: m.ShortMessage}), nil
	}
	if c.PDU == "data_sm" {
		data := smpp.DataSM{Source: m.Source, Dest: m.Dest, ESMClass: m.ESMClass, DataCoding: m.DataCoding, TLVs: m.TLVs}
		return (*smpp.DeliverSM)(data.AsSubmit())
	}
	return m
}

// check reads and matches with no setting. A case without a receipt wants "not-a-receipt".
func check(t *testing.T, x *correlate.Matcher, m *smpp.DeliverSM, responseID, wantState, wantErr string) {
	t.Helper()
	r, ok := x.Dialect.Read(m)
	if ok != (wantState != "not-a-receipt") {
		t.Errorf("%q: taken for a receipt: %v", m.UserData(), ok)
	}
	if !ok {
		return
	}
	if r.State.String() != wantState || r.Error != wantErr {
		t.Errorf("%q says %q with error %q, want %q with %q", m.UserData(), r.State, r.Error, wantState, wantErr)
	}
	found, miss := match(t, x, &r, sent(1, handset, "424242"), sent(2, handset, responseID))
	if miss != "" || found.Message.ID != 2 {
		t.Errorf("%q with ids %q and %q does not find %q: %s", m.UserData(), r.TLVID, r.TextID, responseID, miss)
	}
	x.Learn(found)
}

func TestEveryCollectedFormIsReadAndMatched(t *testing.T) {
	seasoned := newMatcher(correlate.Dialect{}) // what it learns from one form must not blind it to the next
	for _, c := range loadCases(t) {
		t.Run(c.Name, func(t *testing.T) {
			check(t, newMatcher(correlate.Dialect{}), c.pdu(t), c.ResponseID, c.WantState, c.WantErr)
			check(t, seasoned, c.pdu(t), c.ResponseID, c.WantState, c.WantErr)
		})
	}
}

func TestEveryCollectedFormSurvivesAnotherCarriage(t *testing.T) {
	for name, change := range map[string]func(*receiptCase){
		"UCS-2":           func(c *receiptCase) { c.Encoding = "ucs2" },
		"labelled UCS-2":  func(c *receiptCase) { c.Encoding, c.DataCoding = "ascii", 8 },
		"data_sm":         func(c *receiptCase) { c.PDU, c.InPayload = "data_sm", true },
		"trailing NUL":    func(c *receiptCase) { c.Text += "\x00" },
		"line ends":       func(c *receiptCase) { c.Text = " " + c.Text + "\r\n" },
		"mode bits":       func(c *receiptCase) { c.ESMClass |= 0x83 },
		"false UDH flag":  func(c *receiptCase) { c.ESMClass |= smpp.ESMUDH },
		"both, and UCS-2": func(c *receiptCase) { c.ESMClass, c.Encoding = c.ESMClass|0x43, "ucs2" },
	} {
		t.Run(name, func(t *testing.T) {
			for _, c := range loadCases(t) {
				change(&c)
				check(t, newMatcher(correlate.Dialect{}), c.pdu(t), c.ResponseID, c.WantState, c.WantErr)
			}
		})
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range loadCases(f) {
		m := c.pdu(f)
		tlvs, _ := m.TLVs.AppendBinary(nil)
		f.Add(m.ESMClass, string(m.ShortMessage), tlvs)
	}
	f.Fuzz(func(t *testing.T, esmClass byte, said string, tlvs []byte) {
		m, x := deliver(esmClass, said), newMatcher(correlate.Dialect{})
		m.TLVs = smpp.DecodeTLVs(tlvs)
		r, ok := x.Dialect.Read(m)
		if !ok && esmClass&smpp.ESMReceipt != 0 {
			t.Fatal("a flagged receipt is taken for a handset's message")
		}
		if keys := x.Keys(&r); len(keys) > 6 {
			t.Fatalf("it has %d keys", len(keys))
		}
		if len(bytes.TrimSpace([]byte(r.TextID))) > 0 {
			if _, miss := match(t, x, &r, sent(1, handset, r.TextID)); miss != "" {
				t.Fatalf("id %q does not find itself: %s", r.TextID, miss)
			}
		}
	})
}
