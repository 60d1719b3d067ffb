package request_test

import (
	"encoding/hex"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
)

// newReader returns one for an account, with further lines of its table and further tables.
func newReader(t *testing.T, more string) request.Reader {
	t.Helper()
	c, err := config.Parse("smsgw.toml", []byte("data_dir = 'd'\n[[account]]\nname = 'a'\npassword = 'p'\n"+more))
	if err != nil {
		t.Fatal(err)
	}
	return request.Reader{Config: c, Account: &c.Accounts[0], Now: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)}
}

func draft(t *testing.T, body string) *request.Draft {
	t.Helper()
	d, refused := request.Parse[request.Draft]([]byte(body))
	if refused != nil {
		t.Fatalf("%s: %v", body, refused)
	}
	return d
}

func withTLVs(list string) string {
	return `{"to": "447700900123", "text": "x", "tlvs": [` + list + `]}`
}

func TestTLVsAreStoredAsOnTheWire(t *testing.T) {
	o, refused := newReader(t, "").Read(draft(t, withTLVs(`{"tag": "0X1400", "text": "é"}, {"tag": 5121, "hex": "0A 1b"}, {"tag": "4876"}`)))
	if got := hex.EncodeToString(o.Message.TLVs); refused != nil || got != "14000002c3a9"+"140100020a1b"+"130c0000" {
		t.Errorf("got %s, %v", got, refused)
	}
}

func TestBadTLVIsRefusedWithItsField(t *testing.T) {
	reader := newReader(t, "")
	for list, field := range map[string]string{
		`{"text": "x"}`:                        "tlvs[0].tag",
		`{"tag": 65536}`:                       "tlvs",
		`{"tag": "14ab"}`:                      "tlvs",
		`{"tag": -1}`:                          "tlvs",
		`{"tag": 1, "value": "x"}`:             "value",
		`{"tag": "0x0424", "text": "x"}`:       "tlvs[0].tag",
		`{"tag": 1}, {"tag": "0x1"}`:           "tlvs[1].tag",
		`{"tag": 1, "hex": "abc"}`:             "tlvs[0].hex",
		`{"tag": 1, "hex": "ab", "text": "x"}`: "tlvs[0].hex",
		`{"tag": 1, "text": "` + strings.Repeat("x", 1025) + `"}`: "tlvs[0].text",
		strings.Repeat(`{"tag": 1},`, 15) + `{"tag": 1}`:          "tlvs",
	} {
		d, refused := request.Parse[request.Draft]([]byte(withTLVs(list)))
		if refused == nil {
			_, refused = reader.Read(d)
		}
		if refused == nil || refused.Field != field {
			t.Errorf("%.60s: got %#v, want a refusal of %s", list, refused, field)
		}
	}
}

func TestPolicysFollowUpHasItsTLVs(t *testing.T) {
	reader := newReader(t, "[[escalation]]\nname = 'e'\nrespond_by = '1m'\n"+
		"on_no_response = [{to = ['1'], from = 'A', text = 'y', tlvs = [{tag = 1, text = 'a'}, {tag = 2, hex = '00'}]}]")
	ask, refused := reader.Policy("e", 0)
	if refused != nil {
		t.Fatal(refused)
	}
	due, err := reader.Due(ask.Question.FollowUps, &timeline.Tally{Answers: make([]timeline.Answer, 1)}, func() *timeline.Message { return new(timeline.Message) })
	if err != nil {
		t.Fatal(err)
	}
	if got := hex.EncodeToString(due[0].Message.TLVs); got != "0001000161"+"0002000100" {
		t.Errorf("got %s", got)
	}
}

// A digest is stored with its idempotency key, so a repeat after an upgrade must give the first release's.
func TestDigestChangesOnlyWithTLVs(t *testing.T) {
	digest := func(body string) string { return fmt.Sprintf("%x", draft(t, body).Digest()) }
	const released = "eb7b2d9bf05f4382"
	if got := digest(`{"to": "447700900123", "text": "x"}`); got != released || digest(withTLVs("")) != released {
		t.Errorf("without TLVs the digest is %s", got)
	}
	one := digest(withTLVs(`{"tag": 5120, "text": "a"}`))
	if one == released || one == digest(withTLVs(`{"tag": 5120, "text": "b"}`)) || one != digest(withTLVs(`{"text": "a", "tag": "0x1400"}`)) {
		t.Error("the digest does not follow what the TLVs mean")
	}
}

func TestFormIsToldToBeJSON(t *testing.T) {
	for _, body := range []string{
		"to=447700900123&text=Hello", "To=%2B447700900123&Body=Hi", "to[]=1&to[]=2", "to%5B0%5D=1", "text=",
		"--b\r\nContent-Disposition: form-data; name=\"to\"\r\n\r\n1\r\n--b--", "text=caf\xe9",
	} {
		if _, refused := request.Parse[request.Draft]([]byte(body)); refused == nil || !strings.Contains(refused.Reason, "form-encoded; send a JSON object") {
			t.Errorf("%q: got %v", body, refused)
		}
	}
	draft(t, ` {"to": "1", "text": "a=b&c=d"}`)
}
