package twilioin

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/twilio"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/smpp"
)

const accountSID = "AC00000000000000000000000000000007"

func account(t testing.TB, keys string) *config.Account {
	return settingstest.New(t, settingstest.Tables{Account: "twilio.sid = \"" + accountSID + "\"\n" + keys}).AccountBySID(accountSID).Config
}

func TestEveryRefusalHasATwilioCode(t *testing.T) {
	for _, code := range refusal.Codes() {
		if codeOf(code) == 0 {
			t.Errorf("%s has none; add it to codeOf, and to the table in docs/twilio.md", code)
		}
	}
}

func TestMessageHasTwiliosTypes(t *testing.T) {
	at := time.Date(2027, 1, 5, 9, 0, 0, 0, time.UTC)
	got, err := json.Marshal(describe(accountSID, "EUR", &index.Message{
		ID: "0123456789abcdef", Direction: "outbound", From: "80082", To: "447700900123", Text: strings.Repeat("a", 161), Price: "0.075",
		State: "undeliverable", Error: "001", AcceptedAt: at, FinalAt: at.Add(time.Minute), Timeline: []index.Event{{Event: "sent", At: at.Add(time.Second)}},
	}))
	rig.Must(t, err)
	rig.Contains(t, string(got), `"sid":"SM00000000000000000123456789abcdef"`, `"from":"80082","to":"+447700900123"`, `"messaging_service_sid":null`,
		`"status":"undelivered","num_segments":"2","num_media":"0","price":"-0.075","price_unit":"EUR","error_code":30003,`,
		`"date_updated":"Tue, 05 Jan 2027 09:01:00 +0000","date_sent":"Tue, 05 Jan 2027 09:00:01 +0000"`)
}

func TestOutcomeGetsTheNearestStatusAndCode(t *testing.T) {
	for o, want := range map[outcome]string{
		{state: timeline.Unknown, sent: true}:                              "sent 0",
		{state: timeline.Delivered, sent: true, carrierError: "30005"}:     "delivered 0",
		{state: timeline.Expired, sent: true}:                              "undelivered 30036",
		{state: timeline.Expired}:                                          "failed 30036",
		{state: timeline.Undeliverable, sent: true, carrierError: "30006"}: "undelivered 30006",
		{state: timeline.Rejected, carrierError: "30002"}:                  "failed 30008",
		{state: timeline.Refused, refusal: refusal.OptedOut}:               "failed 21610",
		{state: timeline.Cancelled}:                                        "canceled 0",
	} {
		status, code := o.status()
		rig.Equal(t, fmt.Sprintf("the status of %+v", o), fmt.Sprintf("%s %d", status, code), want)
	}
}

func TestCallbackNeedsATokenAndAnAllowedAddress(t *testing.T) {
	read := func(a *config.Account, address string) twilio.Code {
		_, refused := readOrder(request.Reader{Account: a, Now: time.Now()}, twilio.Create{To: "447700900123", Body: "Hi", StatusCallback: address}, "")
		if refused == nil {
			return 0
		}
		return fromRefusal(refused).Code
	}
	a := account(t, `callback_allow = ["127.0.0.2"]`)
	rig.Equal(t, "an allowed address", read(a, "http://127.0.0.2/"), 0)
	rig.Equal(t, "another", read(a, "http://127.0.0.1/"), 21609)
	a.Password = config.Secret("$2a$10$" + strings.Repeat("a", 53))
	rig.Equal(t, "no callback, with a hash", read(a, ""), 0)
	rig.Equal(t, "a callback, with a hash", read(a, "http://127.0.0.2/"), 21609)
	a.Twilio.SigningToken = "token"
	rig.Equal(t, "a callback, with a signing token", read(a, "http://127.0.0.2/"), 0)
}

func TestDateFiltersIncludeTheirOwnDayOrSecond(t *testing.T) {
	for query, want := range map[string]string{
		"DateSent=2027-01-15":                                   "since=2027-01-15T00:00:00Z&until=2027-01-16T00:00:00Z",
		"DateSent=2027-01-15T08:00:00Z":                         "since=2027-01-15T00:00:00Z&until=2027-01-16T00:00:00Z",
		"DateSent%3E=2027-01-15&DateSent%3C=2027-01-20":         "since=2027-01-15T00:00:00Z&until=2027-01-21T00:00:00Z",
		"DateSent=2027-01-15&DateSent<=2027-01-15T08:00:00Z":    "since=2027-01-15T00:00:00Z&until=2027-01-15T08:00:01Z",
		"DateSent<=9999-12-31":                                  "",
		"To=%2B447700900123&From=Shop&Unheard=1&PageSize=99999": "from=Shop&to=+447700900123",
	} {
		l, failure := readListing(query)
		rig.Equal(t, "the failure of "+query, failure, nil)
		got, err := url.QueryUnescape(l.search.Encode())
		rig.Must(t, err)
		rig.Equal(t, query, got, want)
	}
	for _, query := range []string{"DateSent=yesterday", "PageSize=0", "Page=-1", "PageToken=PAx", "Page=101", "To=%zz"} {
		if _, failure := readListing(query); failure == nil {
			t.Errorf("%s was taken", query)
		}
	}
}

func FuzzListing(f *testing.F) {
	f.Add("To=%2B44&DateSent%3E=2027-01-15&PageSize=2&Page=1&PageToken=PASM00000000000000000123456789abcdef")
	f.Fuzz(func(t *testing.T, query string) {
		l, failure := readListing(query)
		if failure != nil {
			return
		}
		next, failure := readListing(strings.TrimPrefix(*l.links("", l.size, 7).Next, "?"))
		rig.Equal(t, "the failure of the next page", failure, nil)
		rig.Equal(t, "its search", fmt.Sprint(next.search, next.size, next.cursor), fmt.Sprint(l.search, l.size, timeline.ID(7)))
	})
}

var inbound = &timeline.Message{Envelope: timeline.Envelope{
	From: timeline.Address{TON: smpp.TONInternational, Addr: "447700900123"}, To: timeline.Address{Addr: "80082"},
}}

func TestAnswerToAnInboundMessageIsReadAsTwilioWould(t *testing.T) {
	a := account(t, "")
	const back = "80082 to 447700900123: "
	for _, c := range []struct{ contentType, body, want, fault string }{
		{"text/xml", `<?xml version="1.0" encoding="UTF-8"?><Response/>`, "", ""},
		{"", "", "", ""},
		{"text/xml", "\ufeff\r\n<Response>\r\n <Message>\r\n  a &amp; &lt;b&gt; 😀\r\n </Message>\r\n</Response>", back + "a & <b> 😀", ""},
		{"text/html", `<Response><Message><Body>one</Body></Message><Message to="+447700900124" from="Shop"><![CDATA[<two>]]></Message></Response>`,
			back + "one|Shop to 447700900124: <two>", ""},
		{"application/xml", "<?xml version='1.0' encoding='ISO-8859-1'?><Response><Sms>\xa3</Sms></Response>", back + "£", ""},
		{"text/plain; charset=utf-8", "<3 you\n", back + "<3 you", ""},
		{"text/plain", "<Response><Message>Hi</Message></Response>", back + "Hi", ""},
		{"text/xml", "<Response><Message>Hi</Message><Redirect>/next</Redirect></Response>", back + "Hi", "Redirect is not supported"},
		{"text/xml", "<Response><Message><Body>Hi</Body><Media>a.png</Media></Message></Response>", "", "Media"},
		{"text/xml", `<Response><Message to="nobody">Hi</Message></Response>`, "", "To: this is not a number"},
		{"text/xml", "<Response><Message>a & b</Message></Response>", "", "not TwiML"},
		{"text/html", "<html><body>Thanks</body></html>", "", "not TwiML"},
		{"application/json", `{"ok": true}`, "", "neither TwiML"},
		{"text/xml", "<Response>" + strings.Repeat("<Message>a</Message>", 11) + "</Response>", "", "more than 10"},
	} {
		replies, err := Replies(a, inbound, c.contentType, []byte(c.body))
		var got []string
		for _, o := range replies {
			words, _ := content.Decode([]timeline.Content{o.Message.Content})
			got = append(got, fmt.Sprintf("%v to %v: %s", o.Message.From, o.To[0], words))
		}
		if strings.Join(got, "|") != c.want || (err == nil) != (c.fault == "") || !strings.Contains(fmt.Sprint(err), c.fault) {
			t.Errorf("%q gives %q and %v", c.body, got, err)
		}
	}
}

func FuzzReplies(f *testing.F) {
	a := account(f, "")
	f.Add("text/xml", `<Response><Message to="1" from="a" action="http://127.0.0.1/"><Body>Hi</Body></Message></Response>`)
	f.Add("text/plain", "Hi")
	f.Fuzz(func(t *testing.T, contentType, body string) {
		replies, _ := Replies(a, inbound, contentType, []byte(body)) // what cannot be sent is left out
		for _, o := range replies {
			if len(replies) > maxVerbs || len(o.To) != 1 || len(o.Message.Content.Data) == 0 || o.Message.Account != a.Name {
				t.Fatalf("one of %d replies is %+v", len(replies), o)
			}
		}
	})
}
