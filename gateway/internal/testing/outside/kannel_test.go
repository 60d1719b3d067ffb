//go:build integration

package outside

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

const kannelAsClient = `group = smsc
smsc = smpp
smsc-id = smsgw
host = 127.0.0.1
port = %s
transceiver-mode = true
smsc-username = app
smsc-password = secret
system-type = ""

group = sendsms-user
username = web
password = secret
max-messages = 10
concatenation = true

group = sms-service
keyword = default
catch-all = true
max-messages = 0
get-url = "%s/?said=%%a"
`

func TestOutsideKannelSendsAndGetsReportsAndReplies(t *testing.T) {
	t.Parallel()
	calls := make(chan string, 16)
	site := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { calls <- r.URL.Query().Get("said") }))
	t.Cleanup(site.Close)
	r := rig.Start(t, rig.Setup{})
	sendsms := boxes{}.start(t, fmt.Sprintf(kannelAsClient, portOf(r.SMPP), site.URL))

	for _, c := range []struct {
		text, coding string
		parts        int
		state        smpp.MessageState
		report       string // Kannel's: 1 is delivered and 2 failed
	}{
		{"@ _ $ £ €", "0", 1, smpp.StateDelivered, "1"},
		{"Привет", "2", 1, smpp.StateUndeliverable, "2"},
		{strings.Repeat("long ", 70), "0", 3, smpp.StateDelivered, "1"},
	} {
		query := url.Values{
			"username": {"web"}, "password": {rig.Password}, "from": {rig.Number}, "to": {handset}, "text": {c.text},
			"charset": {"UTF-8"}, "coding": {c.coding}, "dlr-mask": {"3"}, "dlr-url": {site.URL + "/?said=%d"},
		}
		if got := fetch(sendsms + "?" + query.Encode()); !strings.HasPrefix(got, "0: Accepted") {
			t.Fatalf("Kannel answers %q", got)
		}
		var parts []*rig.Submit
		for range c.parts {
			parts = append(parts, r.Carrier.Take())
		}
		arrived := ""
		for _, part := range parts {
			arrived += part.Text()
			part.Report(c.state)
		}
		if report := rig.Receive(t, "Kannel's report", calls); report != c.report || arrived != c.text {
			t.Errorf("%q arrives as %q, and Kannel reports %s", c.text, arrived, report)
		}
	}
	if found := r.Search("to=" + handset); len(found) != 3 {
		t.Errorf("the parts that Kannel cut are not one message: %+v", found)
	}
	r.Carrier.Inbound(handset, rig.Number, "Yes @ 6")
	if got := rig.Receive(t, "the reply", calls); got != "Yes @ 6" {
		t.Errorf("Kannel passes on %q", got)
	}
}
