//go:build integration

package console

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

func TestOutsideEmptyGatewayReachesACustomersFirstMessageWithoutAFile(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Setup{})
	file := fmt.Sprintf("data_dir = %q\nsmpp.listen = \"127.0.0.1:0\"\nhttp.listen = \"127.0.0.1:0\"\n[[operator]]\nname = %q\npassword = %q\n",
		r.DataDir, rig.Operator, rig.Password)
	r.Write("smsgw.toml", file)
	r.Start()
	b := browse(r, rig.Operator)
	tick := func(box string) { eval[bool](b, `{ document.querySelector(%q).click(); true }`, box) }

	b.follow("#start", "Add a carrier")
	b.fill("[name=name]", "zephyr")
	b.fill("[name=system_id]", "gw")
	b.fill("[name=password]", "hunter2")
	b.fill("[name=address]", "smsc.example.com")
	b.enter()
	b.expect("[data-key=address]", "write a host and a port")
	b.takeComplaints() // the browser reports the status 422
	b.fill("[name=address]", r.Carrier.Address)
	b.enter()
	b.expect("main", "Carrier zephyr is saved")
	r.Carrier.AwaitBinds(1)

	b.follow("main", "Next: add an account")
	b.fill("[name=name]", "shop")
	b.fill("[name=password]", rig.Password)
	b.fill("[name=sender]", "Shop")
	tick("[name=hide_carriers]")
	b.follow("#settings", "Add the account")
	b.expect("main", "Account shop is saved")
	b.follow("header", "Overview")
	b.expect("#start", "Carrier zephyr is", "Account shop can log in", "Send a test message")

	b.follow("header", "Log out")
	b.fill("[name=name]", "shop")
	b.fill("[name=password]", rig.Password)
	b.enter()
	b.follow("main", "Send a test message")
	b.fill("[name=to]", "+44 7700 900123")
	b.fill("[name=text]", "")
	b.press("ok/j") // which are shortcuts outside a field
	b.follow("#send", "Send")
	first := r.Carrier.Next()
	rig.Equal(t, "the text", first.Text(), "ok/j")
	first.Accept("7f3a9").Report(smpp.StateDelivered)
	b.await("h1", "delivered")
	b.expect("main", "The carrier reported that it reached the handset")
	if page := b.text("body"); strings.Contains(page, "zephyr") || strings.Contains(page, "7f3a9") {
		t.Errorf("the customer is shown the supplier:\n%s", page)
	}

	b.follow("header", "Account")
	b.follow(".pages", "Keys")
	b.fill("[name=label]", "till")
	b.follow("#new-key", "Make the key")
	sent := r.Do("", http.MethodPost, "/v1/messages", `{"to": "`+handset+`", "text": "From the till"}`, "Authorization", "Bearer "+b.text("#secret"))
	rig.Equal(t, "the status of a message with the key", sent.Status, http.StatusAccepted)
	rig.Equal(t, "its text", r.Carrier.Next().Text(), "From the till")

	now, err := os.ReadFile(r.Config)
	rig.Must(t, err)
	rig.Equal(t, "the file", string(now), file)
}
