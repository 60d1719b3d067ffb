package e2e

import (
	"bytes"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

// No four octets of these repeat, so compression leaves them whole in the files.
const privateText, keptText = "Zq7Xw3Vk9Jp5Hm", "Bn2Lr8Ty4Fc6Gd"

const scrubOften = "[retention]\nscrub_every = \"100ms\"\n"

func inFiles(r *rig.Rig, needle string) (found bool) {
	_ = filepath.WalkDir(r.DataDir, func(path string, entry fs.DirEntry, err error) error { // files come and go meanwhile
		if err == nil && entry.Type().IsRegular() && entry.Name() != "reserve" {
			content, _ := os.ReadFile(path)
			found = found || bytes.Contains(content, []byte(needle))
		}
		return nil
	})
	return found
}

func quoting(s *rig.Submit) *smpp.DeliverSM {
	receipt := sim.Receipt(s.SubmitSM, s.ID, smpp.StateDelivered, 0)
	receipt.ShortMessage = append(receipt.ShortMessage, s.Text()...)
	return receipt
}

func TestDroppedTextLeavesEveryFile(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Account: "drop_text = true", Rest: scrubOften})
	m := postOne(r, handset, privateText, "")
	r.Carrier.Next() // unanswered, so that it must be sent again
	r.Carrier.Inbound(first, rig.Number, privateText)
	r.BindAs(smpp.Bind{SystemID: rig.Other}).Submit(rig.SMS(second, keptText))
	r.Carrier.Take().Report(smpp.StateDelivered)
	r.Carrier.SetDown(true)
	r.Stop() // so that the store's files have it too
	r.Start()
	rig.Equal(t, "the text while it is open", r.Get(m.ID).Text+" "+r.Bind().NextText(), privateText+" "+privateText)
	rig.Equal(t, "in the files while it is open", inFiles(r, privateText), true)

	r.Carrier.SetDown(false)
	got := r.Carrier.Take()
	rig.Equal(t, "the text once the carrier has it", r.Await(m.ID, "sent", "text_dropped").Text, "")
	r.Carrier.Deliver(quoting(got))
	r.Carrier.Deliver(quoting(got))
	r.Carrier.Deliver(&smpp.DeliverSM{ESMClass: smpp.ESMReceipt, ShortMessage: []byte("2," + privateText)})
	r.Bind().Expect(rig.SMS("no number", privateText), smpp.StatusInvalidDest)
	r.Await(r.Search("direction=inbound")[0].ID, "delivered", "text_dropped")
	r.Sync()
	r.Kill()
	r.Start()
	done := r.Await(m.ID, "delivered", "text_dropped", "suppressed")
	rig.Contains(t, rig.Named(done, "receipt")[0].Raw, "stat:DELIVRD err:000")
	rig.Equal(t, "in an answer", strings.Contains(r.Do(rig.Operator, http.MethodGet, "/v1/messages", "").Body, privateText), false)
	rig.Eventually(t, "the text to leave the files", func() bool { return !inFiles(r, privateText) })
	rig.Equal(t, "another account's text", inFiles(r, keptText) && r.Search("to=" + second)[0].Text == keptText, true)
	rig.Equal(t, "balanced", recount(r).Balanced, true)
}

func TestEscalationStillQuotesATextThatWasDropped(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Account: "drop_text = true\nescalation = \"p\"", Rest: scrubOften +
		"[[escalation]]\nname = \"p\"\nrespond_by = \"1h\"\non_no_response = [{to = [\"447700900003\"], text = \"{to} {text}\"}]"})
	postOne(r, first, privateText, "")
	r.Carrier.Take().Report(smpp.StateUndeliverable)
	followUp := r.Carrier.Take()
	rig.Equal(t, "follow-up", followUp.Text(), first+" "+privateText)
	followUp.Report(smpp.StateDelivered)
	rig.Eventually(t, "the text to leave the files", func() bool { return !inFiles(r, privateText) })
}

func TestErasedNumberLeavesEveryFileAndStaysGoneAfterAKill(t *testing.T) {
	t.Parallel()
	const number = "4915738260941"
	r := rig.Start(t, rig.Setup{Rest: scrubOften})
	app := r.Bind()
	asked := postOne(r, number, "x", `, "respond_by": "1h"`)
	r.Carrier.Take().Report(smpp.StateDelivered)
	r.Carrier.Inbound(number, rig.Number, "yes")
	r.Await(r.Search("from=" + number)[0].ID, "received")
	app.Next()
	concluded(r, asked.Group)
	r.AwaitFound("state=delivered", 2)
	postOne(r, number, "x", later())
	kept := postOne(r, handset, keptText, later())
	r.Stop()
	r.Start()
	rig.Equal(t, "in the files", inFiles(r, number), true)

	out, err := r.Run("erase", "+49 157 3826 0941")
	rig.Equal(t, "failure while one is open", err != nil, true)
	rig.Contains(t, out, "Messages erased: 2", "1 are left")
	postOne(r, number, "only in memory and the journal", later())
	rig.Contains(t, printed(r, "erase", "--force", number), "Messages erased: 2")
	r.Kill()
	r.Start()
	found := r.Search("")
	rig.Equal(t, "what is left", len(found) == 1 && found[0].ID == kept.ID, true)
	rig.Eventually(t, "the number to leave the files", func() bool { return !inFiles(r, number) })
	rig.Contains(t, printed(r, "verify"), "accepted 5 = final 4 + open 1")
	rig.Equal(t, "backlog", r.Metric(`smsgw_account_backlog{account="app"}`), 1)
	rig.Equal(t, "in the log", strings.Contains(r.Log(), number), false)
}

func TestHiddenTextReachesTheViewerByNoRoute(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Rest: viewerTable})
	m := postOne(r, handset, privateText, "")
	r.Carrier.Deliver(quoting(r.Carrier.Take()))
	reply := inbound(r, handset, rig.Number, privateText)
	for _, path := range []string{"/v1/messages", "/v1/messages.csv", "/v1/messages/" + m.ID, "/v1/messages/" + reply.ID + "?wait=sent", "/v1/messages?q=" + handset} {
		for user, sees := range map[string]bool{rig.Operator: true, "viewer": false} {
			body := r.Do(user, http.MethodGet, path, "").Body
			rig.Contains(t, body, handset)
			rig.Equal(t, user+" sees the text in "+path, strings.Contains(body, privateText), sees)
		}
	}
	rig.Equal(t, "found by its words", len(rig.Decode[gateway.Results](t, r.Do("viewer", http.MethodGet, "/v1/messages?q="+privateText, "")).Messages), 0)
}

func TestOneBoxFindsByAnythingThatAnOperatorHas(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	code := postOne(r, handset, "Your code is 481516. Grüße!", `, "reference": "order 7"`)
	got := r.Carrier.Next().Accept("00AB12")
	r.Carrier.Deliver(sim.Receipt(got.SubmitSM, got.ID, smpp.StateUndeliverable, 34))
	reply := inbound(r, handset, "15555550199", "验证码 where?")
	other := postOne(r, first, "Call "+handset+" about the code", later())
	for query, want := range map[string][]string{
		"q=" + url.QueryEscape("+44 7700 900123"): {reply.ID, code.ID},
		"q=" + handset + "&direction=inbound":     {reply.ID},
		"q=" + strings.ToUpper(code.ID):           {code.ID},
		"q=ab12":                                  {code.ID}, "q=order+7": {code.ID}, "q=481516": {code.ID}, "q=" + url.QueryEscape("GRÜßE your"): {code.ID},
		"q=code": {other.ID, code.ID}, "q=code&state=scheduled": {other.ID}, "q=cod": nil, "q=*": nil,
		"q=" + url.QueryEscape("验证"): {reply.ID}, "error=34": {code.ID},
	} {
		var ids []string
		for cursor := ""; ; {
			page := rig.Decode[gateway.Results](t, r.Do(rig.Operator, http.MethodGet, "/v1/messages?limit=1&cursor="+cursor+"&"+query, ""))
			for _, m := range page.Messages {
				ids = append(ids, m.ID)
			}
			if cursor = page.Cursor; cursor == "" {
				break
			}
		}
		rig.Equal(t, query, ids, want)
	}
	rig.Equal(t, "another account's search", len(rig.Decode[gateway.Results](t, r.Do(rig.Other, http.MethodGet, "/v1/messages?q="+code.ID, "")).Messages), 0)
}
