package e2e

import (
	"context"
	"encoding/hex"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

const discreetViewer = "[[operator]]\nname = \"discreet\"\npassword = \"secret\"\nrole = \"viewer\"\nhide_text = true\n"

// exchangeCode passes a text through a submit, a receipt's excerpt, a receipt that cannot be read, and a reply.
func exchangeCode(r *rig.Rig, code string) {
	app := r.Bind()
	id, got := app.Submit(rig.SMS(handset, code)), r.Carrier.Take()
	receipt := sim.Receipt(got.SubmitSM, got.ID, smpp.StateDelivered, 0)
	receipt.ShortMessage = append(receipt.ShortMessage, code...)
	r.Carrier.Deliver(receipt)
	app.ExpectReceipt(id, smpp.StateDelivered)
	r.Carrier.Deliver(&smpp.DeliverSM{ESMClass: smpp.ESMReceipt, ShortMessage: []byte("done, " + code)})
	r.Carrier.Inbound(handset, rig.Number, code)
	app.Next()
}

// allCaptures returns every connection as a user can get it: decoded, and as a file.
func allCaptures(r *rig.Rig, user string) (decoded, files string) {
	for _, b := range fetch[gateway.Binds](r, user, "/v1/binds").Binds {
		decoded += r.Do(user, http.MethodGet, fmt.Sprintf("/v1/binds/%d/pdus", b.ID), "").Body
		files += r.Do(user, http.MethodGet, fmt.Sprintf("/v1/binds/%d/pcap", b.ID), "").Body
	}
	rig.Contains(r.T, decoded, "id:id-1 sub:001", "stat:DELIVRD", handset)
	rig.Contains(r.T, files, "id:id-1 sub:001", "stat:DELIVRD", handset)
	return decoded, files
}

// bindID returns that of the newest bind of an account or a carrier.
func bindID(r *rig.Rig, name string) string {
	return fmt.Sprint(fetch[gateway.Binds](r, rig.Operator, "/v1/binds?name="+name).Binds[0].ID)
}

func expectAbsent(t *testing.T, text string, from ...string) {
	t.Helper()
	if all := strings.Join(from, "\n"); strings.Contains(all, text) || strings.Contains(all, hex.EncodeToString([]byte(text))) {
		t.Fatalf("%q is in %q", text, all)
	}
}

func TestCapturesHideEveryPasswordAndTextFromThoseWhoMayNotSeeIt(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carrier: `password = "hunter2"`, Rest: discreetViewer})
	exchangeCode(r, "PIN zebra")
	decoded, files := allCaptures(r, rig.Operator)
	rig.Equal(t, "texts in the files", strings.Count(files, "PIN zebra"), 6)
	expectAbsent(t, "hunter2", decoded, files)
	expectAbsent(t, rig.Password, decoded, files)
	rig.Contains(t, squeezed(r, "binds", bindID(r, "a")), " carrier a transceiver ", " password ********\n", " sent submit_sm #2\n", " short_message PIN zebra\n", " message_id id-1\n")

	decoded, files = allCaptures(r, "discreet")
	unmatched := r.Do("discreet", http.MethodGet, "/v1/unmatched", "").Body
	rig.Contains(t, unmatched, "unreadable")
	expectAbsent(t, "zebra", decoded, files, unmatched)
}

func TestTextThatIsToBeDroppedIsInNoCapture(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Account: "drop_text = true"})
	exchangeCode(r, "PIN zebra")
	decoded, files := allCaptures(r, rig.Operator)
	expectAbsent(t, "zebra", decoded, files)
}

func TestOnlyOperatorsSeeBindsAndOnlyAdminsDropThem(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Rest: discreetViewer})
	app := r.Bind()
	own, carriers := bindID(r, rig.App), bindID(r, "a")
	path := "/v1/binds/" + own
	for _, route := range []string{"/v1/binds", path + "/pdus", path + "/pcap", "/v1/binds/999/pdus", "/v1/unmatched"} {
		rig.Equal(t, "an account at "+route, r.Do(rig.App, http.MethodGet, route, "").Status, http.StatusForbidden)
	}
	for _, user := range []string{rig.App, "discreet"} {
		rig.Equal(t, "a drop by "+user, r.Do(user, http.MethodPost, path+"/drop", "").Status, http.StatusForbidden)
	}
	rig.Must(t, app.Context().Err())

	rig.Contains(t, squeezed(r, "binds", own, "--drop"), "closed: an operator dropped it")
	rig.Receive(t, "the end of the bind", app.Context().Done())
	rig.Equal(t, "its cause", context.Cause(app.Context()), smpp.ErrUnbound)
	rig.Equal(t, "a second drop", r.Do(rig.Operator, http.MethodPost, path+"/drop", "").Status, http.StatusConflict)
	rig.Contains(t, squeezed(r, "binds", own), "received unbind_resp")

	squeezed(r, "binds", carriers, "--drop")
	r.Bind().ExpectNothingElse(r.Carrier) // the gateway has bound again
	page := fetch[gateway.Binds](r, rig.Operator, "/v1/binds?limit=3")
	rig.Equal(t, "the next page", fmt.Sprint(fetch[gateway.Binds](r, rig.Operator, "/v1/binds?cursor="+page.Cursor).Binds[0].ID), carriers)

	r.Crash()
	r.Bind()
	for _, old := range []string{own, carriers} {
		rig.Contains(t, r.Do(rig.Operator, http.MethodGet, "/v1/binds/"+old+"/pdus", "").Body, "this bind has gone")
	}
}

func TestRefusedBindsAreKeptOnBothSides(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Setup{})
	r.Carrier.SetDown(true)
	r.Start()
	_, err := r.Dial(r.SMPP, smpp.Client{Bind: smpp.Bind{SystemID: "hunter2"}})
	rig.Equal(t, "a stranger is refused", err != nil, true)
	for side, status := range map[string]string{"application": "ESME_RINVPASWD", "carrier": "ESME_RBINDFAIL"} {
		var binds []gateway.Bind
		rig.Eventually(t, "a refused "+side, func() bool {
			binds = fetch[gateway.Binds](r, rig.Operator, "/v1/binds?state=refused&side="+side).Binds
			return len(binds) > 0
		})
		shown := squeezed(r, "binds", fmt.Sprint(binds[0].ID))
		rig.Contains(t, shown, "refused: the bind was refused with "+status, "bind_transceiver_resp #1 "+status)
		expectAbsent(t, "hunter2", shown)
	}
}

func TestRefusedBindShowsOperatorsTheCauseThatThePeerIsNotTold(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Account: `allow_from = ["127.0.0.2/31"]`})
	_, err := r.Dial(r.SMPP, smpp.Client{Bind: smpp.Bind{SystemID: rig.App, Password: rig.Password}})
	rig.Contains(t, fmt.Sprint(err), "ESME_RINVPASWD (wrong password)")
	var binds []gateway.Bind
	rig.Eventually(t, "the refused bind", func() bool {
		binds = fetch[gateway.Binds](r, rig.Operator, "/v1/binds?state=refused&side=application").Binds
		return len(binds) > 0
	})
	rig.Contains(t, binds[0].Reason, "ESME_RINVPASWD", "allow_from")
}
