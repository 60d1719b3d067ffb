//go:build integration

package console

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

func TestOutsideMarkupStaysTextAndFitsAPhone(t *testing.T) {
	t.Parallel()
	const markup, sender = `"'><img class=x src=x onerror=alert(1)><script>alert(2)</script>`, `<i class=x>`
	r := rig.Start(t, rig.Setup{})
	m := send(r, rig.App, handset, markup+strings.Repeat("W", 80), `, "respond_by": "1h", "reference": "<i class=x>"`)
	r.Carrier.Next().Accept(sender)
	r.Await(m.ID, "sent")
	receipt := &smpp.DeliverSM{Source: smpp.Address{Addr: handset}, ESMClass: smpp.ESMReceipt, ShortMessage: []byte("stat:UNDELIV err:<i> text:" + markup)}
	r.Carrier.Deliver(receipt)
	receipt.TLVs = smpp.TLVs{{Tag: smpp.TagReceiptedMessageID, Value: []byte(sender + "\x00")}}
	r.Carrier.Deliver(receipt)
	r.Carrier.Inbound(handset, rig.Number, markup)
	r.Carrier.Inbound(sender, rig.Number, markup)
	r.Await(m.ID, "undeliverable", "replied")
	stray, inbound := r.AwaitFound("state=unmatched", 1)[0], r.AwaitFound("from="+url.QueryEscape(sender), 1)[0]

	rig.Decode[struct{}](t, r.Do(rig.Operator, http.MethodPut, "/v1/accounts/shop", fmt.Sprintf(`{"password": "x", "sender": %q}`, markup)))
	rig.Decode[struct{}](t, r.Do(rig.Operator, http.MethodPost, "/v1/accounts/shop/keys", `{"name": "`+sender+`"}`))

	b := browse(r, rig.Operator)
	run(b, chromedp.EmulateViewport(360, 740))
	for path, pieces := range map[string][]string{
		"/messages": {markup, sender}, "/messages/" + m.ID: {"text:" + markup, sender}, "/messages/" + inbound.ID: {markup, sender},
		"/messages/" + stray.ID: {markup}, "/unmatched": {markup}, "/binds/" + carriersBind(r): {"<img class=x"},
		"/messages?q=" + url.QueryEscape(markup): nil, "/act/drop-bind?name=" + url.QueryEscape(markup): {markup},
		"/groups/" + m.ID: {markup}, "/": nil, "/binds": nil, "/usage": nil, "/act": nil, "/audit": nil,
		"/accounts": {markup}, "/accounts/shop": nil, "/accounts/shop/history": {"<img class=x"}, "/accounts/shop/keys": {sender},
		"/accounts/shop/overview": nil, "/accounts/shop/webhook": nil, "/accounts/shop/send": nil, "/routes?new=yes": nil,
	} {
		b.open(path)
		b.expect("main", pieces...)
		rig.Equal(t, "the elements made of text in "+path, eval[int](b, `document.querySelectorAll(".x, main script, main img").length`), 0)
		rig.Equal(t, "how far "+path+" scrolls sideways", eval[int](b, `document.documentElement.scrollWidth - document.documentElement.clientWidth`), 0)
		rig.Equal(t, "the clipped tables of "+path, eval[int](b, `[...document.querySelectorAll(".flush")].filter((e) => e.scrollWidth > e.clientWidth).length`), 0)
	}

	// Were markup to get in, the policy would stop it, and these tests would hear of it.
	rig.Equal(t, "the browser's complaints", b.takeComplaints(), "")
	ran := eval[bool](b, `document.body.append(Object.assign(document.createElement("script"), { text: "window.ran = true" })); !!window.ran`)
	rig.Equal(t, "whether an inline script ran", ran, false)
	rig.Eventually(t, "a complaint", func() bool { return strings.Contains(b.takeComplaints(), "Content Security Policy") })
}
