package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

func TestGapInAnInboundMessageIsMarkedOnEveryInterface(t *testing.T) {
	t.Parallel()
	hook, site := newEndpoint(t), newOldApp(t)
	r := rig.Start(t, rig.Setup{Carrier: `join_timeout = "1s"`, Account: fmt.Sprintf(`
webhook = %q
webhook_secret = %q
service = [{keywords = ["kannel"], get_url = "%s/?text=%%a"}, {keywords = ["jasmin"], jasmin_url = %[3]q}]`, hook.url, signingKey, site.url)})
	deliver := func(header, data string) {
		r.Carrier.Deliver(&smpp.DeliverSM{
			Source: smpp.Address{Addr: handset}, Dest: smpp.Address{Addr: rig.Number}, ESMClass: smpp.ESMUDH, ShortMessage: []byte(header + data),
		})
	}
	for reference, keyword := range []string{"pay", "kannel", "jasmin"} {
		deliver(string([]byte{5, 0, 3, byte(reference), 3, 1}), keyword+" 10")
		deliver(string([]byte{5, 0, 3, byte(reference), 3, 3}), "00 now")
	}

	const marked = "pay 10[...]00 now"
	call := hook.next(http.StatusOK)
	rig.Equal(t, "the webhook's text", call.Data.Text, marked)
	rig.Contains(t, call.body, `"missing_parts":[2]`)
	calls := site.next(http.StatusOK, "ACK/Jasmin") + site.next(http.StatusOK, "ACK/Jasmin")
	rig.Contains(t, calls, "text="+url.QueryEscape("kannel 10[...]00 now"), "content="+url.QueryEscape("jasmin 10[...]00 now"),
		"31301b3c2e2e2e1b3e3030", "missing_parts=2")

	shown := r.Await(call.Data.ID, "delivered")
	rig.Equal(t, "the API's text", shown.Text, marked)
	rig.Equal(t, "the missing parts", shown.MissingParts, []int{2})
	rig.Equal(t, "the text that a search finds", r.AwaitFound("q=pay", 1)[0].Text, marked)
	rig.Equal(t, "what a search across the gap finds", len(r.Search("q=1000")), 0)
	rig.Contains(t, r.Do(rig.App, http.MethodGet, "/v1/messages.csv", "").Body, marked)

	deliver("\x03\x25\x01\x06", "\x2f\x42")
	rig.Equal(t, "text in the Hindi table", hook.next(http.StatusOK).Data.Text, "नम")
}
