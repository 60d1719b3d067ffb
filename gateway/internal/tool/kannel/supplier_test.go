package kannel

import (
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

const httpSMSCs = `group = smsc
smsc = http
smsc-id = relay
system-type = kannel
smsc-username = gw
smsc-password = hunter2
send-url = "http://relay.example:13013/cgi-bin/sendsms"
throughput = 5

group = smsc
smsc = http
smsc-id = bulk
system-type = generic
port = 13015
max-pending-submits = 20
send-url = "https://bulk.example/api?user=gw&pass=hunter%%262&to=%p&from=%P&msg=%b&type=%c&note=a%20b"
status-success-regex = "^OK"
status-tempfail-regex = "BUSY"
generic-foreign-id-regex = "OK ([0-9]+)"
generic-param-dlr-mid = "msgid"

group = smsc
smsc = http
system-type = generic
send-url = "https://odd.example/?to=%p&text=%b&class=%m&key=hunter2"
status-success-regex = "OK"

group = smsc
smsc = http
system-type = clickatell
send-url = "https://other.example/"
`

func TestHTTPSMSCsBecomeCarriersWhereTheyCan(t *testing.T) {
	result, err := importText(t, "kannel.conf", httpSMSCs)
	c := parsed(t, result, err)
	rig.Equal(t, "the carriers of the route", carriersFor(c, "", "447700900123") != "", true)
	relay, bulk := c.Carriers[0], c.Carriers[1]
	rig.Equal(t, "the first", relay.Supplier, config.Supplier{Kind: "kannel", URL: "http://relay.example:13013/cgi-bin/sendsms", User: "gw", Split: true})
	rig.Equal(t, "the rate and the window", []int{int(relay.Rate), bulk.Window, len(c.Carriers)}, []int{5, 20, 2})
	rig.Equal(t, "the second's path", bulk.Request.Path, "/api?user=gw&pass={{password}}&to={{to}}&from={{from}}&msg={{octets}}&type={{coding}}&note=a%20b")
	rig.Equal(t, "its password", bulk.Password, "hunter&2")
	rig.Equal(t, "its answer", *bulk.Answer, config.AnswerForm{IDPattern: "(?s)OK ([0-9]+)", Accepted: "(?s)^OK", Temporary: "(?s)BUSY"})
	rig.Equal(t, "its callback", *bulk.Callback, config.CallbackForm{ID: "msgid", Status: "dlr-mask", Error: "dlr-err", Reply: "Sent"})
	notes := strings.Join(result.Actions, "\n")
	rig.Contains(t, notes, "public_url", "the code %m", "kannel and generic")
	rig.Equal(t, "whether a note has a password", strings.Contains(notes+strings.Join(result.Left, ""), "hunter"), false)
}
