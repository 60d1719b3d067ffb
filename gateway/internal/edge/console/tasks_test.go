//go:build integration

package console

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/index/elastic/elastictest"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

func TestOutsideOperatorFindsOutWhyACodeNeverCame(t *testing.T) {
	t.Parallel()
	t.Run("embedded", func(t *testing.T) { findTheCode(t, "", "the embedded index") })
	t.Run("OpenSearch", func(t *testing.T) {
		findTheCode(t, fmt.Sprintf("[elasticsearch]\naddresses = [%q]\n", elastictest.Start(t)), "Elasticsearch")
	})
}

func findTheCode(t *testing.T, table, source string) {
	r := rig.Start(t, rig.Setup{Rest: table})
	code := send(r, rig.App, handset, "Your code is 481516", `, "reference": "login-42"`)
	taken := r.Carrier.Next().Accept("7f3a9")
	r.Carrier.Deliver(sim.Receipt(taken.SubmitSM, "521129", smpp.StateUndeliverable, 27))
	for i := range 55 {
		send(r, rig.Other, fmt.Sprint(447700900200+i), "Something else", "")
	}
	// While the day's index is being created, a search of it fails.
	rig.Eventually(t, "the first export", func() bool { return table == "" || r.Metric("smsgw_elasticsearch_exported_total") > 0 })
	b := browse(r, rig.Operator)
	rig.Eventually(t, "the index to have them all", func() bool {
		b.open("/messages?error=027")
		failed := b.text("main")
		b.open("/messages")
		return strings.Contains(failed, handset) && strings.Contains(failed, source) && strings.Contains(b.text("main"), "447700900254")
	})
	b.follow(".paging", "Older")
	b.expect("tbody", handset)

	expectOnlyTheCode := func(how string) {
		t.Helper()
		rig.Equal(t, "the recipients found by "+how, b.text("td.to"), handset)
	}
	for _, typed := range []string{"+44 7700 900123", "7F3A9", "521129", "login-42", "code 481516"} {
		b.open("/")
		b.press("/" + typed)
		b.enter()
		expectOnlyTheCode(typed)
	}
	b.expect(".source", source)
	inTokyo := code.AcceptedAt.In(must(time.LoadLocation("Asia/Tokyo")))
	b.expect("td.at", inTokyo.Format(time.DateTime))
	b.open("/messages")
	b.tick("[name=state][value=failed]")
	b.fill("[name=last]", "1h")
	b.follow("main", "Search")
	expectOnlyTheCode("its failure")
	rig.Equal(t, "the address", eval[string](b, "location.search"), "?last=1h&state=failed")
	for field, value := range map[string]string{"text": "code", "account": rig.App, "error": "027"} {
		b.open("/messages")
		b.fill("[name="+field+"]", value)
		b.follow("main", "Search")
		expectOnlyTheCode(field)
	}
	b.fill("[name=until]", inTokyo.Format("2006-01-02T15:04"))
	b.follow("main", "Search")
	b.expect("main", "No message matches")
	b.fill("[name=since]", inTokyo.Format("2006-01-02T15:04"))
	b.fill("[name=until]", inTokyo.Add(time.Minute).Format("2006-01-02T15:04"))
	b.fill("[name=carrier]", "a")
	b.follow("main", "Search")
	expectOnlyTheCode("time")
	rig.Contains(t, eval[string](b, "location.search"), "carrier=a", "tz=Asia%2FTokyo")
	rig.Contains(t, b.download("Export CSV"), code.ID+",outbound,app")

	b.press("j")
	b.enter()
	b.expect(".story", "could not be delivered", "the handset is off or out of coverage", "Carriers differ")
	b.expect(".timeline", "Accepted from app", "Taken by a", "7f3a9", "stat:UNDELIV err:027")
	b.press("/" + code.ID)
	b.enter()
	b.expect("h1", "Message to "+handset)

	b.open("/act")
	b.fill("#erase [name=number]", handset)
	b.follow("#erase", "Erase")
	b.follow("main", "Erase for good")
	b.expect("#notice", "Erased 1 message")
	rig.Equal(t, "whether a document was erased", strings.Contains(b.text("#notice"), "1 document in Elasticsearch"), table != "")
	b.open("/messages?q=" + handset)
	b.expect("main", "No message matches")
}

func TestOutsideTimelineFollowsAMessageThroughEscalationToItsReply(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	asked := send(r, rig.App, handset, strings.Repeat("Pump 4 stopped. ", 12),
		`, "respond_by": "1h", "decline": ["no"], "on_no_response": [{"to": "447700900124", "text": "Nobody took it"}]`)
	first, second := r.Carrier.Take(), r.Carrier.Take()
	r.Await(asked.ID, "sent")
	b := browse(r, rig.App)
	b.open("/messages/" + asked.ID)
	b.expect(".story", "Carrier a must act next")
	first.Report(smpp.StateDelivered)
	second.Report(smpp.StateDelivered)
	r.Carrier.Inbound(handset, rig.Number, "No, I am away")
	b.await(".timeline", "Escalated to group")
	b.expect(".timeline", "part 1", "part 2", "No, I am away", "no response")
	b.follow(".timeline li:has([href^='/groups'])", "")
	b.expect("main", "447700900124", "follow-up to group "+asked.ID)
	b.follow(".story", asked.ID)
	b.expect("main", "Nobody accepted in time", "declined")
}

func TestOutsideOperatorSpotsACarrierThatIsBoundButSilent(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carriers: []string{"a", "b"}, Carrier: "window = 2",
		Rest: "[[route]]\nprefixes = [\"33\"]\ncarriers = [\"b\"]\n[[route]]\ncarriers = [\"a\"]\n"})
	b := browse(r, rig.Operator)
	b.expect("main", "No traffic in this time", "balanced")
	for range 6 {
		send(r, rig.App, handset, "Hello", "")
		r.Carriers["a"].Take().Report(smpp.StateDelivered)
		send(r, rig.Other, "33639980001", "Bonjour", "")
		r.Carriers["b"].Take()
	}
	b.await(".silent", "Carrier b is bound, but has delivered nothing in the last 5 minutes: it took 6 parts, of which 6")
	rig.Equal(t, "the carriers pointed out", strings.Count(b.text(".silent"), "is bound"), 1)
	b.expect("#series", "a\t6\t100%\t0", "b\t6\t–\t6")
	b.expect("figcaption", "Messages", "Delivery rate", "Receipt delay", "Missing receipts")
	b.follow(".choices", "Account")
	b.expect("#series", "other\t6\t–\t6")
	b.follow("#series", "other")
	b.follow(".choices", "Country")
	rig.Equal(t, "that account's countries", b.text("#series td:first-child"), "FR")

	send(r, rig.Other, "33639980001", "Bonjour", "")
	r.Carriers["b"].Next().Refuse(smpp.StatusInvalidDest)
	for range 3 {
		send(r, rig.Other, "33639980001", "Bonjour", "")
	}
	b.await("#carriers", "Its window is full")
	b.expect("#carriers", "2 of 2", "ESME_RINVDSTADR")
}

func TestOutsideAdminActsOnlyAfterConfirming(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	app := r.Bind()
	told := app.Submit(rig.SMS(handset, "Hello"))
	r.Carrier.Take().Report(smpp.StateDelivered)
	app.ExpectReceipt(told, smpp.StateDelivered)
	r.Await(told, "delivered", "notified")
	b := browse(r, rig.Operator)
	for _, step := range [][3]string{
		{"#carriers", "Drain", "draining"}, {"#carriers", "Resume", "Pause…"}, {"#accounts", "Pause", "paused"}, {"#accounts", "Resume", "Pause…"}, {"#carriers", "Pause", "paused"},
	} {
		b.follow(step[0], step[1])
		b.follow(".dialog", step[1])
		b.expect(step[0], step[2])
	}

	doomed, spared := send(r, rig.Other, handset, "Wrong", ""), send(r, rig.App, handset, "Right", "")
	b.open("/messages/" + doomed.ID)
	b.expect(".story", "waits for a carrier", "carrier a was paused by ops")
	b.expect("#outages", "Carrier a is paused", "2 messages wait")
	b.open("/messages?state=queued&account=other")
	b.follow("main", "Cancel those")
	b.follow("#cancel", "Count")
	b.expect("main", "Cancel 1 message?", "other")
	rig.Equal(t, "its state after the count", r.Get(doomed.ID).State, "queued")
	late := send(r, rig.Other, handset, "After the count", "")
	b.follow("main", "Yes, cancel")
	b.expect("#notice", "Cancelled 1 message.")
	rig.Equal(t, "the states", []string{r.Get(doomed.ID).State, r.Get(spared.ID).State, r.Get(late.ID).State}, []string{"cancelled", "queued", "queued"})

	b.fill("#replay [name=since]", "2020-01-01T00:00")
	b.fill("#replay [name=account]", rig.App)
	b.follow("#replay", "Count")
	b.follow("main", "Replay")
	app.ExpectReceipt(told, smpp.StateDelivered)

	b.fill("#erase [name=number]", "+44 7700 900123")
	b.follow("#erase", "Erase")
	b.follow("main", "Erase for good")
	b.expect("#notice", "Erased", "open messages")
	b.follow("#verify", "Recount")
	b.expect("main", "none is missing")

	b.open("/binds?side=application")
	b.follow("tbody", rig.App)
	b.follow("main", "Drop")
	b.follow("main", "Drop the bind")
	rig.Receive(t, "the application's bind to end", app.Context().Done())
	b.follow(".pages", "Audit")
	b.expect("tbody", rig.Operator, "Drain carrier a", "Pause account app", "1 cancelled", "1 replayed", "Erase a number", "Drop bind")
}

func TestOutsideOperatorGivesACarrierProof(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carrier: `password = "hunter2"`, Rest: withViewer})
	send(r, rig.App, handset, "Hello", "")
	r.Carrier.Deliver(sim.Receipt(r.Carrier.Next().Accept("7f3a9").SubmitSM, "", smpp.StateDelivered, 0))
	r.AwaitFound("state=unmatched", 1)
	b := browse(r, viewer)
	b.follow("#carriers", "transceiver")
	b.expect(".pdus", "bind_transceiver", "submit_sm_resp", "7f3a9", "deliver_sm")
	b.press(strings.Repeat("j\r", eval[int](b, `document.querySelectorAll("summary").length`)))
	b.expect(".pdus", "destination_addr", handset, "password")
	pcap := b.download("Download pcap")
	rig.Contains(t, pcap, "7f3a9", handset)
	if shown := b.text("main") + pcap; strings.Contains(shown, "hunter2") || strings.Contains(shown, fmt.Sprintf("%x", "hunter2")) || strings.Contains(shown, "Drop") {
		t.Errorf("a viewer is shown the password or an action:\n%s", shown)
	}
	b.follow(".pages", "Unmatched")
	b.expect(".stray", "Likely cause", "stat:DELIVRD", handset)
}

func TestOutsideLateReceiptShowsOverTLSWithoutAReload(t *testing.T) {
	t.Parallel()
	certificate, address := rig.NewCertificate(t, "console"), rig.SpareAddress(t)
	r := rig.Start(t, rig.Setup{Carrier: `receipts.timeout = "1s"`,
		Rest: fmt.Sprintf("[admin.tls]\nlisten = %q\ncert_file = %q\nkey_file = %q\n", address, certificate.CertFile, certificate.KeyFile)})
	m := send(r, rig.App, handset, "Hello", `, "respond_by": "1h"`)
	taken := r.Carrier.Take()
	b := browseAt(r, "https://"+address, rig.Operator)
	b.open("/messages/" + m.ID)
	b.await(".story", "closed it as unknown")
	taken.Report(smpp.StateDelivered)
	b.await(".story", "Carrier a reported that it reached the handset")
	b.expect(".story", "The gateway gave up", "Closed as unknown", "Reported delivered")
}

func TestOutsideClustersPagesCoverEveryNodeAndOwnUpToALostQuorum(t *testing.T) {
	t.Parallel()
	nodes := rig.StartCluster(t, rig.Setup{}).Nodes
	b := browse(nodes[0], rig.Operator)
	b.follow("#carriers", "Pause")
	b.follow("main", "Pause")
	for _, r := range nodes {
		send(r, rig.App, handset, "Sale on node "+r.Node, "")
	}
	b.open("/messages?q=sale&carrier=a")
	b.expect("main", "paused since", "3 messages wait for it", "3 messages match", "Sale on node a", "Sale on node b", "Sale on node c")
	b.follow("main", "Cancel those")
	b.follow("#cancel", "Count")
	b.expect("#breakdown", "3 × app", "1 × Sale on node c")
	b.follow("main", "Yes, cancel")
	b.expect("#notice", "Cancelled 3 messages.")

	b.open("/cluster")
	nodes[1].Kill()
	nodes[2].Kill()
	b.await("#cluster", "There is no quorum.")
	rig.Equal(t, "the nodes' states", b.text("#nodes .state"), "joining\nunknown\nunknown")
	printed, err := nodes[0].Run("nodes")
	rig.Must(t, err)
	rig.Contains(t, printed, "There is no quorum", "unknown")
}
