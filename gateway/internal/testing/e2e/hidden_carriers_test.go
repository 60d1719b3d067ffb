package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

func TestHiddenCarrierIsInNoReceiptOrCallback(t *testing.T) {
	t.Parallel()
	const supplier, vendorTag = "zephyr", smpp.Tag(0x1403)
	site, hook := newOldApp(t), newEndpoint(t)
	r := rig.Start(t, rig.Setup{Carriers: []string{supplier}, Account: "hide_carriers = true\nwebhook_events = [\"status\"]\n" + hook.keys() + fmt.Sprintf(`
[[account.sendsms.tlv]]
name = "origin"
tag = 0x1403
[[account.service]]
keywords = ["info"]
carriers = [%q]
get_url = "%s/mo?smsc=%%i&user=%%o&binfo=%%B&meta=%%D"`, supplier, site.url)})
	vendor := smpp.TLVs{{Tag: vendorTag, Value: []byte(supplier)}}
	fail := func(code string) {
		got := r.Carrier.Next().Accept("")
		r.Carrier.Deliver(&smpp.DeliverSM{Source: got.Dest, Dest: got.Source, ESMClass: smpp.ESMReceipt, TLVs: vendor,
			ShortMessage: []byte("id:" + got.ID + " stat:UNDELIV err:" + code + " text:" + supplier)})
	}
	expectHidden := func(told string, kept ...string) {
		t.Helper()
		rig.Contains(t, told, kept...)
		for _, secret := range []string{supplier, "id-", "=gw", "E77"} {
			if strings.Contains(told, secret) {
				t.Errorf("%q shows in %s", secret, told)
			}
		}
	}

	rig.Equal(t, "the status", r.Do(rig.App, http.MethodPost, "/v1/messages", `{"to": "`+handset+`", "text": "Hi"}`).Status, http.StatusAccepted)
	fail("034")
	expectHidden(hook.next(http.StatusOK).body, `"state":"undeliverable"`, `"error":"034"`)

	answered(r, sendsms+"&text=Hi&dlr-mask=3&dlr-url="+url.QueryEscape(site.url+"/dlr?d=%d&smsc=%i&id=%F&user=%o&text=%A&meta=%D"))
	fail("E77")
	expectHidden(site.next(http.StatusOK, ""), "d=2&smsc=&", "stat%3AUNDELIV")

	answered(r, jasminSend+"&content=Hi&dlr-level=3&dlr-url="+url.QueryEscape(site.url+"/dlr"))
	fail("E77")
	expectHidden(site.next(http.StatusOK, "ACK/Jasmin"), "level=1")
	expectHidden(site.next(http.StatusOK, "ACK/Jasmin"), "message_status=UNDELIV")

	inbound := func(words string) {
		r.Carrier.Deliver(&smpp.DeliverSM{
			ServiceType: "E77", Source: smpp.Address{Addr: handset}, Dest: smpp.Address{Addr: rig.Number}, ShortMessage: []byte(words), TLVs: vendor,
		})
	}
	inbound("info")
	expectHidden(site.next(http.StatusOK, ""), "GET /mo?smsc=&user=&binfo=&")

	app := r.Bind()
	inbound("Hello")
	got := app.Next()
	expectHidden(fmt.Sprintf("%s %s", got.ServiceType, got.ShortMessage), "Hello")
	rig.Equal(t, "the number of optional parameters", len(got.TLVs), 0)

	id := app.Submit(rig.SMS(handset, "Hi"))
	fail("30003")
	receipt := app.ExpectReceipt(id, smpp.StateUndeliverable)
	expectHidden(string(receipt.ShortMessage), "err:000")
	_, hasCode := receipt.TLVs.Get(smpp.TagNetworkErrorCode)
	rig.Equal(t, "whether the receipt has the supplier's own code", hasCode, false)
	rig.Equal(t, "the code for query_sm", app.Expect(&smpp.QuerySM{MessageID: id}, smpp.StatusOK).(*smpp.QuerySMResp).ErrorCode, 0)
}
