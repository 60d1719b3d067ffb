package compat

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
)

var fuzzAccount = &config.Account{Name: "app", Exchange: config.Exchange{Sendsms: config.Sendsms{
	TLVs: []config.NamedTLV{{Name: "n", Tag: 0x1400, Type: "integer", Length: 2}},
}}}

// mustLeave requires that what was accepted can be cut into parts for a carrier.
func mustLeave(t *testing.T, o *request.Order) {
	t.Helper()
	if plan, err := pdu.Plan(&timeline.Message{Envelope: o.Message}, new(config.Carrier)); err != nil || plan.Parts == 0 || len(o.To) == 0 {
		t.Fatalf("%+v was accepted, but has %d parts: %v", o, plan.Parts, err)
	}
}

func FuzzQuery(f *testing.F) {
	f.Add("from=a&to=1+%2B2&text=%E9&charset=latin1&udh=%05%00%03%01%02%01&coding=0&mclass=1&meta-data=?smpp?n=1&dlr-mask=31&dlr-url=http://a.example/%25d")
	f.Add(`username=a&password=b&to=1&hex-content=00&sdt=000000010000000R&dlr-url=http://a.example&custom_tlvs=[[1,2,"Int1",3]]`)
	f.Fuzz(func(t *testing.T, query string) {
		if plain, err := url.QueryUnescape(query); err == nil && plain != unescape(query) {
			t.Fatalf("it is read as %q, want %q", unescape(query), plain)
		}
		r := request.Reader{Account: fuzzAccount, Now: time.Now()}
		if o, rejected := make(fields).readQuery(query).order(r, "app"); rejected == "" {
			mustLeave(t, &o.Order)
		} else if strings.ContainsAny(string(rejected), "<>") {
			t.Fatalf("the answer has markup: %s", rejected)
		}
		if jasmin := make(fields).readQuery(query); jasmin.checkArguments() == nil {
			if o, err := jasmin.jasminOrder(r); err == nil {
				mustLeave(t, o)
			}
		}
	})
}

func FuzzServiceAnswer(f *testing.F) {
	f.Add("text/xml", "", `<message><submit><ud>a+b</ud><da><number>1</number></da></submit></message>`)
	f.Add("text/html; charset=latin1", "", "<p>a&amp;<script>b</script>")
	f.Add("application/octet-stream", "0605040B8423F0", "\x01")
	f.Fuzz(func(t *testing.T, kind, udh, body string) {
		c := Conversation{Account: fuzzAccount, Service: &config.Service{Reply: true, AcceptHeaders: true}, Handset: timeline.Address{Addr: "1"}, Own: timeline.Address{Addr: "2"}}
		if o, _ := c.Reply(http.Header{"Content-Type": {kind}, "X-Kannel-Udh": {udh}}, []byte(body)); o != nil {
			mustLeave(t, o)
		}
	})
}
