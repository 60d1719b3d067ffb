//go:build integration

package outside

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// kannelAsSupplier has the sms-service of docs/suppliers.md. Its user "cut" has Kannel's default of one part for a message.
const kannelAsSupplier = `group = smsc
smsc = smpp
smsc-id = far
host = 127.0.0.1
port = %s
transceiver-mode = true
smsc-username = kannel
smsc-password = far
system-type = ""

group = sendsms-user
username = whole
password = p&ss
max-messages = 10
concatenation = true

group = sendsms-user
username = cut
password = p&ss

group = sms-service
keyword = default
catch-all = true
max-messages = 0
get-url = "%s"
`

func TestOutsideKannelAsASupplierSendsReportsAndPassesOnReplies(t *testing.T) {
	t.Parallel()
	setup := func(sendsms string) rig.Setup {
		const table = "[[carrier]]\nname = %q\nkind = \"kannel\"\nurl = %q\nuser = %[1]q\npassword = \"p&ss\"\n%[3]s\n[[route]]\nsenders = [%[1]q]\ncarriers = [%[1]q]\n"
		host := strings.TrimSuffix(sendsms, "/cgi-bin/sendsms")
		return rig.Setup{Public: true, Rest: fmt.Sprintf(table, "whole", host, "") + fmt.Sprintf(table, "cut", sendsms, "split = true")}
	}
	far := rig.NewCarrier(t)
	r := rig.Start(t, setup("http://"+far.Address)) // until Kannel has a port; nothing is sent meanwhile
	inbound := rig.Decode[gateway.Callbacks](t, r.Do(rig.Operator, http.MethodGet, "/v1/callbacks", "")).Callbacks[0].URL
	r.Configure(setup(boxes{}.start(t, fmt.Sprintf(kannelAsSupplier, portOf(far.Address), inbound))))
	r.Crash()
	app := r.Bind()

	for _, c := range []struct {
		user, words string
		parts       int
		state       smpp.MessageState
	}{
		{"whole", "@ _ $ £ € & + %p", 1, smpp.StateDelivered},
		{"whole", "Привет 😀", 1, smpp.StateUndeliverable},
		{"whole", strings.Repeat("long ", 70), 3, smpp.StateDelivered},
		{"cut", strings.Repeat("long ", 70), 3, smpp.StateDelivered},
		{"cut", strings.Repeat("Привет ", 15), 2, smpp.StateExpired},
	} {
		sm := rig.SMS(handset, "")
		sm.Source = smpp.Address{TON: smpp.TONAlphanumeric, Addr: c.user}
		text.New(c.words).Write(sm, text.Style{Method: text.Payload}, text.Segment{})
		id := app.Submit(sm)
		arrived := make([]string, c.parts)
		for range c.parts {
			part := far.Take()
			content, segment := part.Content(text.GSM)
			arrived[max(segment.Seq, 1)-1] = content.String()
			if part.RegisteredDelivery != 0 {
				part.Report(c.state)
			}
		}
		rig.Equal(t, "the text at Kannel's SMSC", strings.Join(arrived, ""), c.words)
		app.ExpectReceipt(id, c.state)
	}
	for _, words := range []string{"Yes @ 6 & 7", "Да 😀"} {
		far.Inbound(handset, rig.Number, words)
		rig.Equal(t, "the reply", app.NextText(), words)
	}
}
