package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/smpp"
)

// post sends a JSON body as the account App.
func post(r *rig.Rig, query, body string, header ...string) gateway.Sent {
	r.T.Helper()
	return rig.Decode[gateway.Sent](r.T, r.Do(rig.App, http.MethodPost, "/v1/messages"+query, body, header...))
}

// postOne sends a text to one handset, with further fields.
func postOne(r *rig.Rig, to, words, more string) index.Message {
	r.T.Helper()
	return post(r, "", fmt.Sprintf(`{"to": %q, "text": %q%s}`, to, words, more)).Messages[0]
}

func numbers(n int) string {
	list := make([]string, n)
	for i := range list {
		list[i] = fmt.Sprintf("4477%08d", i)
	}
	encoded, _ := json.Marshal(list)
	return string(encoded)
}

func later() string {
	return fmt.Sprintf(`, "send_at": %q`, time.Now().Add(time.Hour).Format(time.RFC3339))
}

func TestPostTakesNumbersAsTypedAndPicksTheCheapestAlphabet(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	answer := r.Do(rig.App, http.MethodPost, "/v1/messages",
		"\ufeff"+`{"from": "Pumps", "to": ["+44 (0)7700 900001", " 0044-7700-900002"], "text": "€5 @ 9", "priority": 2, "validity": "10m", "reference": "order 7"}`+"\r\n",
		"Content-Type", "application/x-www-form-urlencoded")
	rig.Equal(t, "status", answer.Status, http.StatusAccepted)
	sent := rig.Decode[gateway.Sent](t, answer).Messages
	for i, want := range []string{"447700900001", "447700900002"} {
		got := r.Carrier.Take()
		rig.Equal(t, "recipient", got.Dest, smpp.Address{TON: 1, NPI: 1, Addr: want})
		rig.Equal(t, "sender", got.Source, smpp.Address{TON: 5, Addr: "Pumps"})
		rig.Equal(t, "text", string(got.ShortMessage), "\x1be5 \x00 9")
		rig.Equal(t, "priority", got.PriorityFlag, 2)
		rig.Equal(t, "message", [2]string{sent[i].To, sent[i].Group}, [2]string{want, sent[0].ID})
		rig.Equal(t, "validity", sent[i].ExpiresAt.Sub(sent[i].AcceptedAt).Round(time.Minute), 10*time.Minute)
	}
	rig.Equal(t, "found by reference", len(r.Search("reference=order+7")), 2)

	postOne(r, handset, "Привет 👋", `, "flash": true`)
	got := r.Carrier.Take()
	rig.Equal(t, "coding, text and sender", fmt.Sprint(got.DataCoding, " ", got.Text(), " ", got.Source.Addr), "24 Привет 👋 "+rig.Number)
}

func TestBadRequestNamesItsFieldAndSendsNothing(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Account: `senders = ["1555*"]`, Rest: "[[route]]\nprefixes = [\"44\"]\ncarriers = [\"a\"]"})
	const good = `"to": "447700900123", "text": "x"`
	nested := `{` + good + `}`
	for range 9 {
		nested = `{` + good + `, "respond_by": "1m", "on_no_response": [` + nested + `]}`
	}
	for body, field := range map[string]string{
		``:                                   "body",
		`{"to": "447700900123", "text": "x"`: "body",
		`[]`:                                 "body",
		`{` + good + `} {}`:                  "body",
		"{\"to\": \"447700900123\", \"text\": \"caf\xe9\"}": "UTF-8",
		`{"text": "x"}`:                                                                       "body.to",
		`{"to": 447700900123, "text": "x"}`:                                                   "body.to",
		`{"to": ["447700900123", "call me"], "text": "x"}`:                                    "body.to[1]",
		`{"to": ["447700900123", "33612345678"], "text": "x"}`:                                "body.to[1]",
		`{"to": "4477009001234567", "text": "x"}`:                                             "body.to[0]",
		`{"to": ` + numbers(10_001) + `, "text": "x"}`:                                        "body.to",
		`{"to": "447700900123"}`:                                                              "body.text",
		`{"to": "447700900123", "txt": "x"}`:                                                  "body.txt",
		`{"to": "447700900123", "text": 5}`:                                                   "body.text",
		`{"to": "44770", "text": "` + strings.Repeat("x", 40_000) + `"}`:                      "body.text",
		`{"to": ` + numbers(1000) + `, "text": "` + strings.Repeat("x", 20_000) + `"}`:        "16 MiB",
		`{` + good + `, "from": "A name too long"}`:                                           "body.from",
		`{` + good + `, "from": "4411"}`:                                                      "body.from",
		`{` + good + `, "from": "a\u0000b"}`:                                                  "body.from",
		`{` + good + `, "priority": 4}`:                                                       "body.priority",
		`{` + good + `, "send_at": "2027-01-05 09:00"}`:                                       "body.send_at",
		`{` + good + `, "send_at": "2999-01-05T09:00:00Z"}`:                                   "body.send_at",
		`{` + good + `, "validity": "10"}`:                                                    "body.validity",
		`{` + good + `, "validity": "2001-01-05T09:00:00Z"}`:                                  "body.validity",
		`{` + good + `, "carrier": "a"}`:                                                      "body.carrier",
		`{` + good + `, "reply_code": true}`:                                                  "body.text",
		`{` + good + `, "escalation": "nope"}`:                                                "body.escalation",
		`{` + good + `, "callback_url": "https://example.com/"}`:                              "webhook_secret",
		`{` + good + `, "respond_by": "0s"}`:                                                  "body.respond_by",
		`{` + good + `, "respond_by": "31d"}`:                                                 "body.respond_by",
		`{` + good + `, "on_no_response": [{` + good + `}]}`:                                  "body.respond_by",
		`{` + good + `, "respond_by": "1m", "accept": ["ok"], "decline": ["OK!"]}`:            "body.decline",
		`{` + good + `, "respond_by": "1m", "on_partial_response": [{"to": "447700900123"}]}`: "body.on_partial_response[0].text",
		`{` + good + `, "respond_by": "1m", "on_no_response": [{` + good + `}, {"to": "3361234567", "text": "x"}]}`: "body.on_no_response[1].to[0]",
		nested: "8 deep",
		`{` + good + `, "on_no_response": [{}` + strings.Repeat(`,{}`, 1<<20) + `]}`:                                         "10000 follow-ups",
		`{` + good + `, "respond_by": "1m", "on_no_response": [{"to": "44", "text": "` + strings.Repeat("<", 3<<20) + `"}]}`: "16 MiB",
	} {
		answer := r.Do(rig.App, http.MethodPost, "/v1/messages", body)
		if answer.Status/100 != 4 || !strings.Contains(answer.Body, field) || answer.Header.Get("Content-Type") != "application/problem+json" {
			t.Errorf("%.100s\ngets %d %s, want a 4xx problem with %q", body, answer.Status, answer.Body, field)
		}
	}
	rig.Equal(t, "a body that is too large", r.Do(rig.App, http.MethodPost, "/v1/messages", strings.Repeat(" ", 4<<20+1)).Status, http.StatusRequestEntityTooLarge)
	rig.Equal(t, "a wait that is too long", r.Do(rig.App, http.MethodPost, "/v1/messages?wait=final&timeout=1h", `{`+good+`}`).Status, http.StatusUnprocessableEntity)
	rig.Equal(t, "a request from another site", r.Do(rig.App, http.MethodPost, "/v1/messages", `{`+good+`}`, "Sec-Fetch-Site", "cross-site").Status, http.StatusForbidden)
	rig.Equal(t, "sending as another account", r.Do(rig.Other, http.MethodPost, "/v1/messages?account=app", `{`+good+`}`).Status, http.StatusForbidden)
	rig.Equal(t, "messages accepted", r.Metric(`smsgw_events_total{event="accepted"}`), 0)
}

func TestTenThousandRecipientsAreAnsweredInOrderAndSurviveAKill(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	body := `{"to": ` + numbers(10_000) + `, "text": "x"` + later() + `}`
	first := post(r, "", body, "Idempotency-Key", "k").Messages
	r.Kill()
	r.Start()
	again := post(r, "", body, "Idempotency-Key", "k").Messages
	rig.Equal(t, "messages", [2]int{len(first), len(again)}, [2]int{10_000, 10_000})
	for i, m := range first {
		rig.Equal(t, "message", [2]string{again[i].ID, m.To}, [2]string{m.ID, fmt.Sprintf("4477%08d", i)})
	}
	rig.Equal(t, "backlog", r.Metric(`smsgw_account_backlog{account="app"}`), 10_000)
}

func TestIdempotencyKeyBelongsToOneRequestOfOneAccount(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	end := time.Now().Add(3 * time.Second)
	body := fmt.Sprintf(`{"to": "447700900123", "text": "once", "validity": %q}`, end.Format(time.RFC3339Nano))
	first := post(r, "", body, "Idempotency-Key", "k").Messages[0]
	rig.Eventually(t, "the request's validity to pass", func() bool { return time.Now().After(end) })
	repeat := r.Do(rig.App, http.MethodPost, "/v1/messages", strings.ReplaceAll(body, `, "`, `,"`), "Idempotency-Key", "k")
	rig.Equal(t, "the repeat", rig.Decode[gateway.Sent](t, repeat).Messages[0].ID+repeat.Header.Get("Idempotent-Replayed"), first.ID+"true")

	const other = `{"to": "447700900123", "text": "twice"}`
	changed := r.Do(rig.App, http.MethodPost, "/v1/messages", other, "Idempotency-Key", "k")
	rig.Equal(t, "another request under the key", changed.Status, http.StatusUnprocessableEntity)
	rig.Contains(t, changed.Body, "Idempotency-Key")
	theirs := rig.Decode[gateway.Sent](t, r.Do(rig.Other, http.MethodPost, "/v1/messages", other, "Idempotency-Key", "k"))
	rig.Equal(t, "another account's message", theirs.Messages[0].Text, "twice")
	rig.Equal(t, "messages accepted", r.Metric(`smsgw_events_total{event="accepted"}`), 2)
}

func TestLimitRefusesTheWholeRequestAndFreesItsKey(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Account: "daily_cap = 3\nmax_backlog = 2"})
	request := func(n int) rig.Answer {
		return r.Do(rig.App, http.MethodPost, "/v1/messages", `{"to": `+numbers(n)+`, "text": "x"`+later()+`}`, "Idempotency-Key", "k")
	}
	rig.Equal(t, "over the cap", request(4).Status, http.StatusForbidden)
	full := request(3)
	rig.Equal(t, "over the backlog", fmt.Sprint(full.Status, " ", full.Header.Get("Retry-After")), "503 1")
	rig.Equal(t, "within both", request(2).Status, http.StatusAccepted)
	rig.Equal(t, "messages accepted", r.Metric(`smsgw_events_total{event="accepted"}`), 2)
}

func TestDryRunShowsPartsAndRouteAndSendsNothing(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carriers: []string{"a", "b"}, Rest: "[[route]]\nname = \"uk\"\nprefixes = [\"44\"]\ncarriers = [\"b\"]"})
	got := post(r, "?dry_run=true", `{"to": "+44 7700 900123", "text": "`+strings.Repeat("я", 71)+`"}`)
	rig.Equal(t, "preview", fmt.Sprint(got.Preview), "[{15555550100 447700900123 ucs2 2  uk [b]  }]")
	rig.Equal(t, "messages", len(r.Search("")), 0)
}

func TestOpenAPIDescribesSending(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	rig.Contains(t, r.Do("", http.MethodGet, "/openapi.json", "").Body,
		`"#/components/schemas/Draft"`, `"on_partial_response"`, `"Idempotency-Key"`, `"/v1/groups/{id}"`, `"name":"wait"`)
}

func TestTLVsOfARequestAndOfItsFollowUpReachTheCarrier(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carrier: `tlvs = [{tag = 0x1400, text = "carrier"}]`})
	tlv := func(tag smpp.Tag, value string) smpp.TLV { return smpp.TLV{Tag: tag, Value: []byte(value)} }
	_, err := r.Run("send", "--account", rig.App, "--to", handset, "--tlv", "0x1400=a,b=c", "--tlv-hex", "5121=0001", strings.Repeat("x", 200))
	rig.Must(t, err)
	for range 2 {
		rig.Equal(t, "a part's TLVs", r.Carrier.Take().TLVs, smpp.TLVs{tlv(0x1400, "a,b=c"), tlv(0x1401, "\x00\x01")})
	}
	r.Do(rig.App, http.MethodPost, "/v1/messages", `{"to": "447700900123", "text": "first", "tlvs": [{"tag": "0x1400", "text": "own"}],
		"respond_by": "300ms", "on_no_response": [{"to": "447700900124", "text": "second", "tlvs": [{"tag": 5121, "text": "next"}]}]}`)
	rig.Equal(t, "the request's TLVs", r.Carrier.Take().TLVs, smpp.TLVs{tlv(0x1400, "own")})
	rig.Equal(t, "the follow-up's TLVs", r.Carrier.Take().TLVs, smpp.TLVs{tlv(0x1401, "next"), tlv(0x1400, "carrier")})
}

func TestSendCommandWaitsAndFailsWithItsMessage(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	r.Carrier.Handle(func(s *rig.Submit) {
		if s.Dest.Addr == handset {
			s.Accept("")
		} else {
			s.Refuse(smpp.StatusInvalidDest)
		}
	})
	out, err := r.Run("send", "--account", rig.App, "--to", "+44 7700 900123", "--wait", "sent", "Hello")
	rig.Must(t, err)
	rig.Contains(t, out, handset+"  sent")
	out, err = r.Run("send", "--account", rig.App, "--wait", "final", "--request", r.Write("r.json", "\ufeff{\"to\": \"4477009001\",\r\n\"text\": \"x\"}"))
	rig.Equal(t, "failure", err != nil, true)
	rig.Contains(t, out, "a message is rejected")
	out, _ = r.Run("send", "--to", handset, "Hello")
	rig.Contains(t, out, "name one of the accounts")
}
