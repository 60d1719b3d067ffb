package e2e

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

func TestImportedTypeOfNumberSparesAPlus(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Setup{})
	carrier := rig.NewCarrier(t)
	_, port, err := net.SplitHostPort(carrier.Address)
	rig.Must(t, err)
	conf := "group = smsc\nsmsc = smpp\nsmsc-id = k\nhost = 127.0.0.1\nport = " + port + "\ntransceiver-mode = true\n" +
		"smsc-username = gw\nsmsc-password = secret\ndest-addr-ton = 2\ndest-addr-npi = 1\n\n" +
		"group = smsbox\nsendsms-port = 0\nsendsms-interface = 127.0.0.1\n\ngroup = sendsms-user\nusername = web\npassword = secret\n"
	rig.Must(t, os.Remove(r.Config))
	_, err = r.Run("import", "--output", r.Config, r.Write("kannel.conf", conf))
	rig.Must(t, err)
	r.Start()
	for to, ton := range map[string]byte{"%2B" + handset: smpp.TONInternational, handset: smpp.TONNational} {
		r.Do("", http.MethodGet, "/cgi-bin/sendsms?username=web&password=secret&from=Shop&text=hi&to="+to, "")
		rig.Equal(t, to, carrier.Take().Dest, smpp.Address{TON: ton, NPI: smpp.NPIISDN, Addr: handset})
	}
}

func TestRewrittenNumberIsTheOneThatIsStoredRoutedAndOptedOut(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{
		Account: "opt_out = true", Carrier: `rewrite = [{from = "+447700900124", to = "7700900124"}]`,
		Rest: "[[route]]\nprefixes = ['44']\ncarriers = ['a']\n[[rewrite]]\nfrom = '0'\nto = '+44'",
	})
	app := r.Bind()
	id := app.Submit(rig.SMS("07700900124", "hello"))
	part := r.Carrier.Take()
	rig.Equal(t, "what the carrier gets", part.Dest, smpp.Address{NPI: smpp.NPIISDN, Addr: "7700900124"})
	part.Report(smpp.StateDelivered)
	rig.Equal(t, "what is stored", r.Await(id, "delivered").To, "447700900124")

	r.Carrier.Inbound("07700900123", part.Source.Addr, "STOP")
	r.Do(rig.App, http.MethodPut, "/v1/opt-outs/07700900125", "")
	body := `{"to": ["+447700900123", "07700 900123", "447700900125"], "text": "x"}`
	sent := rig.Decode[gateway.Sent](t, r.Do(rig.App, http.MethodPost, "/v1/messages", body)).Messages
	rig.Equal(t, "the states", []string{sent[0].State, sent[1].State, sent[2].State}, []string{"refused", "refused", "refused"})
}

func TestTextPastMaxPartsIsRefusedOnEveryInterface(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Account: "max_parts = 1"})
	long := strings.Repeat("x", 161)
	r.Bind().Expect(rig.SMS(handset, long), smpp.StatusInvalidMessageLength)
	post := func(body string) string { return fmt.Sprint(r.Do(rig.App, http.MethodPost, "/v1/messages", body)) }
	rig.Contains(t, post(`{"to": "447700900123", "text": "`+long+`"}`), "422", "too_many_parts", "body.text: it takes 2 parts")
	rig.Contains(t, post(`{"to": "447700900123", "text": "x", "respond_by": "1m", "on_no_response": [{"to": "447700900124", "text": "`+long+`"}]}`),
		"422", "body.on_no_response[0].text")
	query := "?username=" + rig.App + "&password=" + rig.Password + "&from=Shop&to=" + handset
	rig.Contains(t, fmt.Sprint(r.Do("", http.MethodGet, "/cgi-bin/sendsms"+query+"&text="+long, "")), "400", "max_parts is 1")
	rig.Contains(t, fmt.Sprint(r.Do("", http.MethodGet, "/send"+query+"&content="+long, "")), "400", "max_parts is 1")
	post(`{"to": "447700900123", "text": "` + long[1:] + `"}`)
	rig.Equal(t, "the first text at the carrier", r.Carrier.Take().Text(), long[1:])
}
