package httpout

import (
	"crypto/md5"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/twilio"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

const batched = byGET + `callback = {list = "events.event", id = "id", status = "state", error = "why.code", reply = "ACK"}
inbound = {from = "src", to = "dst", text = "sms.body"}
receipts.states = {"7" = "expired"}
`

// told returns what the core has been given since it was last called.
func (b *bench) told() string {
	var all []string
	for _, d := range b.delivered {
		if d.IsReceipt {
			all = append(all, strings.TrimSpace(fmt.Sprint(d.Receipt.TLVID, " ", d.Receipt.State, " ", d.Receipt.Error)))
			continue
		}
		words, data := content.Decode([]timeline.Content{d.Message.Content})
		all = append(all, fmt.Sprintf("%s %v>%v %d/%d %s%x", d.ID, d.Message.From, d.Message.To, d.Message.Seq, d.Message.Total, words, data))
	}
	b.delivered = nil
	return strings.Join(all, "; ")
}

func TestCallbacksAreReadInEachFormThatSuppliersUse(t *testing.T) {
	const receipt = "id:1 sub:001 dlvrd:001 submit date:2701010000 done date:2701010000 stat:DELIVRD err:000 text:"
	for _, c := range []struct{ kind, query, body, want string }{
		{"vonage", "messageId=A&status=failed&err-code=3&msisdn=" + handset, "", "A undeliverable 3"},
		{"vonage", "", "messageId=A&status=buffered", "A enroute"},
		{"vonage", "", "\uFEFF" + `{"messageId":"A","status":"DELIVERED","err-code":0}`, "A delivered"},
		{"vonage", "messageId=B&msisdn=" + handset + "&to=81234&text=+a;b&concat=true&concat-ref=08B5&concat-total=3&concat-part=2", "", "B " + handset + ">81234 2/3  a;b"},
		{"vonage", "messageId=C&msisdn=" + handset + "&type=binary&data=00ff&udh=050003010201", "", "C " + handset + "> 1/2 00ff"},
		{"vonage", "msisdn=" + handset + "&text=" + url.QueryEscape(receipt), "", " " + handset + "> 0/0 " + receipt},
		{"vonage", "", "", ""},
		{"infobip", "", `{"results":[{"messageId":"A","status":{"groupId":5,"id":14},"error":{"id":0}},{"status":{"groupId":3}},
			{"messageId":"B","status":{"groupName":"UNDELIVERABLE"},"error":{"id":27,"name":"err:1"}},{"messageId":"C","status":{"groupId":5,"id":23}}]}`,
			"A rejected 14; B undeliverable 27"},
		{"infobip", "", `{"results":[{"messageId":817790313235066447,"from":"` + handset + `","to":"81234","text":"KEY hi","cleanText":"hi"}]}`,
			"817790313235066447 " + handset + ">81234 0/0 KEY hi"},
		{"kannel", "id=r-1&status=2&reply=id%3A9+stat%3AEXPIRED+err%3A027", "", "r-1 expired 027"},
		{"kannel", "id=r-1&status=1&reply=%A", "", "r-1 delivered"},
		{"kannel", "from=%2B" + handset + "&to=81234&coding=2&text=%04%14%04%30&udh=", "", " " + handset + ">81234 0/0 Да"},
		{"http", "", `<?xml version="1.0" encoding="ISO-8859-1"?><r><events><event id="A"><state>7</state></event>
			<event id="B"><state>Not delivered</state><why code="x 1"/></event></events></r>`, "A expired; B undeliverable x_1"},
		{"http", "", `[{"src":"` + handset + `","dst":81234,"sms":{"body":"hi"}}]`, " " + handset + ">81234 0/0 hi"},
	} {
		b := newBench(t, c.kind, map[string]string{"http": batched}[c.kind])
		answer := b.callBack(c.query, c.body)
		rig.Equal(t, "the answer to "+c.query+c.body, fmt.Sprint(answer.Code, answer.Body), "200 "+map[string]string{"http": "ACK"}[c.kind])
		rig.Equal(t, "what "+c.query+c.body+" tells", b.told(), c.want)
	}
}

func TestCallbackThatCannotBeTakenSaysWhy(t *testing.T) {
	b := newBench(t, "infobip", "")
	for body, want := range map[string]int{
		`{"results":[{"messageId":"A"`:                http.StatusBadRequest,
		`{"results":[{"status":{"groupId":3}}]}`:      http.StatusBadRequest,
		strings.Repeat("[", 100_000):                  http.StatusBadRequest,
		strings.Repeat("<a>", 100_000):                http.StatusBadRequest,
		`{"results":[]}` + strings.Repeat(" ", 4<<20): http.StatusRequestEntityTooLarge,
	} {
		rig.Equal(t, "the answer to "+shorten(body, 40), b.callBack("", body).Code, want)
	}
	rig.Equal(t, "what they tell", b.told(), "")
	b.unable = true
	rig.Equal(t, "the answer while nothing is stored", b.callBack("", `{"results":[{"messageId":"A","status":{"groupId":3}}]}`).Code, http.StatusServiceUnavailable)
	b.joining = true
	b.edge.Configure(nil)
	rig.Equal(t, "the answer of a node that has yet to hear of the carrier", b.callBack("", "").Code, http.StatusServiceUnavailable)
}

func TestAddressOutlastsAChangeOfPasswordButNotOfCallbackSecret(t *testing.T) {
	b := newBench(t, "vonage", "")
	changed := *b.carrier.Config
	answerAfter := func(key, secret config.Secret) int {
		changed.CallbackKey, changed.CallbackSecret = key, secret
		b.edge.Configure([]config.Carrier{changed})
		return b.callBack("messageId=A&status=delivered", "").Code
	}
	rig.Equal(t, "after one password and another", []int{answerAfter("made-anew", ""), answerAfter("and-again", "")}, []int{http.StatusOK, http.StatusOK})
	rig.Equal(t, "after a callback_secret", answerAfter("chosen", "chosen"), http.StatusForbidden)
}

func TestSignatureCoversEveryField(t *testing.T) {
	b := newBench(t, "twilio", "")
	form := url.Values{"MessageSid": {"SM9"}, "MessageStatus": {"undelivered"}, "ErrorCode": {"30003"}, "Novel": {"a b"}}
	signature := twilio.Sign(password, "https://gw.example.com/callbacks/c", form)
	answer := b.callBack("", form.Encode(), twilio.SignatureHeader, signature)
	rig.Contains(t, answer.Body.String(), "<Response/>")
	rig.Equal(t, "what it tells", b.told(), "SM9 undeliverable 30003")
	rig.Equal(t, "with a further field", b.callBack("", form.Encode()+"&x=1", twilio.SignatureHeader, signature).Code, http.StatusForbidden)
	rig.Equal(t, "with one that is no form's", b.callBack("", "To=1;2&"+form.Encode(), twilio.SignatureHeader, signature).Code, http.StatusForbidden)
	rig.Equal(t, "with a query", b.callBack("x=1", form.Encode(), twilio.SignatureHeader, signature).Code, http.StatusForbidden)

	b = newBench(t, "vonage", `signature_secret = "shh"`)
	query := fmt.Sprintf("status=expired&messageId=A&nonce=a%%3Db&sig=%X", md5.Sum([]byte("&messageId=A&nonce=a_b&status=expiredshh")))
	rig.Equal(t, "Vonage's", b.callBack(query, "").Code, http.StatusOK)
	rig.Equal(t, "with another status", b.callBack(strings.Replace(query, "expired", "delivered", 1), "").Code, http.StatusForbidden)
	rig.Equal(t, "without one", b.callBack("status=delivered&messageId=A", "").Code, http.StatusForbidden)
	rig.Equal(t, "what they tell", b.told(), "A expired")
}

func TestPollTellsOnlyFinalStatusesAndFallsBackOnInfobipsLog(t *testing.T) {
	b := newBench(t, "twilio", "")
	poll := link.Poll{Carrier: "c", IDs: []string{"A"}, To: handset, Age: time.Minute}
	for _, c := range []struct {
		status     int
		body, want string
		rest       time.Duration
	}{
		{200, `{"status":"sent"}`, "", 0},
		{200, `{"status":"partially_delivered"}`, "", 0},
		{200, `{"status":"undelivered","error_code":30005}`, "A undeliverable 30005", 0},
		{404, `{"code":20404,"status":404}`, "", 0},
		{500, "", "", restAfterFailure},
	} {
		b.answers(c.status, c.body)
		rig.Equal(t, "the rest after "+c.body, b.edge.Poll(poll), c.rest)
		rig.Equal(t, "what "+c.body+" tells", b.told(), c.want)
	}

	b = newBench(t, "infobip", "")
	b.answerWith(func(w http.ResponseWriter, r *http.Request) {
		id := map[string]string{"/sms/3/reports": "another", "/sms/3/logs": "A"}[r.URL.Path]
		_, _ = fmt.Fprintf(w, `{"results":[{"messageId":%q,"status":{"groupId":3}}]}`, id)
	})
	b.edge.Poll(poll)
	rig.Equal(t, "what both tell", b.told(), "another delivered; A delivered")
}

func TestPathFindsAFieldOfAnyBody(t *testing.T) {
	for _, c := range []struct{ body, path, want string }{
		{`{"messages":[{"id":1},{"id":2.50}]}`, "messages.1.id", "2.50"},
		{`{"messages":[{"id":1},{"id":2}]}`, "Messages.ID", "1"},
		{`[{"ok":true}]`, "0.ok", "true"},
		{`{"a.b":"dotted","a":{"b":"nested"}}`, "a.b", "dotted"},
		{`{"ids":["x","y"],"none":null}`, "ids.1", "y"},
		{`<r xmlns:n="u"><n:id> 7 </n:id></r>`, "id", "7"},
		{"a=1&b=%zz&c=2", "c", "2"},
	} {
		f, err := readFields("", formType, c.body)
		rig.Must(t, err)
		rig.Equal(t, c.path+" in "+c.body, f.get(c.path), c.want)
	}
}

// FuzzSupplier gives each kind the same octets as a callback and as an answer.
func FuzzSupplier(f *testing.F) {
	f.Add("status=1&id=a", `{"results":[{"messageId":"A","status":{"groupId":3}}],"messages":[{"status":"0","message-id":"A"}],"sid":"A"}`)
	f.Add("msisdn=1&from=1&udh=%05%00&concat-total=0&concat-part=9", `<r><events><event id="A"><state>7</state></event></events></r>`)
	var benches []*bench
	for _, kind := range []string{"twilio", "vonage", "infobip", "kannel", "http"} {
		benches = append(benches, newBench(f, kind, map[string]string{"http": batched}[kind]))
	}
	f.Fuzz(func(t *testing.T, query, body string) {
		fields, _ := readFields(query, formType, body)
		for _, b := range benches {
			result := b.kind.judge(message("hi"), &answer{field: fields, status: http.StatusOK, body: body}).result(http.StatusOK)
			rig.Equal(t, "whether what was taken has an id", result.Outcome == link.Accepted, result.CarrierID != "")
			told := b.kind.read(fields)
			b.deliver(t.Context(), told)
			for _, d := range b.delivered {
				rig.Equal(t, "whether a receipt has a message", d.IsReceipt, d.Message == nil)
			}
			b.told()
			rig.Equal(t, "whether evidence has the password", strings.Contains(fmt.Sprint(b.evidence.fields(fields)), password), false)
		}
	})
}

// FuzzTextStaysText reads back what each kind would send.
func FuzzTextStaysText(f *testing.F) {
	f.Add("a&to=1;b+c %41 \"q\" \\ <x/> {{password}}\r\nПривет 😀")
	type sender struct {
		*bench
		path string
	}
	described := func(format, body string) sender {
		return sender{newBench(f, "http", fmt.Sprintf("request = {path = '/', format = %q, body = '%s'}", format, body)), "t"}
	}
	senders := []sender{
		{newBench(f, "twilio", ""), "Body"}, {newBench(f, "vonage", ""), "text"}, {newBench(f, "infobip", ""), "messages.content.text"},
		{newBench(f, "kannel", ""), "text"}, {newBench(f, "http", byGET), "t"},
		described("json", `{"to":{{to}},"t":"{{text}}"}`), described("form", "to={{to}}&t={{text}}"), described("xml", `<m to="{{to}}" t="{{text}}"/>`),
	}
	f.Fuzz(func(t *testing.T, words string) {
		outsideXML := func(r rune) bool {
			return (r < ' ' && !strings.ContainsRune("\t\r\n", r)) || (r >= 0xFFFD && r <= 0xFFFF)
		}
		if strings.ContainsFunc(words, outsideXML) {
			t.Skip()
		}
		for _, s := range senders {
			r := s.kind.submit(message(words))
			_, query, _ := strings.Cut(r.target, "?")
			fields, err := readFields(query, r.header.Get("Content-Type"), r.body)
			rig.Must(t, err)
			rig.Equal(t, "the text in "+r.target+r.body, fields.text(s.path), words)
		}
	})
}
