package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

const (
	nationalHandset = "07700900123"
	nationalRoute   = "[[route]]\ncarriers = ['a']\nstrip_prefix = '44'\nadd_prefix = '0'\n"
)

// sendFromOwnNumber adds a second recipient, so that a refusal is not that of the whole request.
func sendFromOwnNumber(t *testing.T, r *rig.Rig, to string) (id string, refused bool) {
	t.Helper()
	body := fmt.Sprintf(`{"from": "15555550100", "to": [%q, "447700900999"], "text": "offer"}`, to)
	first := rig.Decode[gateway.Sent](t, r.Do(rig.App, http.MethodPost, "/v1/messages", body)).Messages[0]
	return first.ID, first.State == "refused"
}

func expectOptedOut(t *testing.T, r *rig.Rig, want bool) {
	t.Helper()
	for _, form := range []string{handset, nationalHandset} {
		_, refused := sendFromOwnNumber(t, r, form)
		rig.Equal(t, "whether a message to "+form+" is refused", refused, want)
	}
}

func TestRouteShowsThatTwoFormsAreOneHandset(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Account: "opt_out = true", Rest: nationalRoute})
	offer, _ := sendFromOwnNumber(t, r, handset)
	r.Carrier.Take()
	r.Carrier.Take()
	r.Carrier.Inbound(nationalHandset, rig.Number, "STOP")
	stop := r.AwaitFound("from="+handset, 1)[0]
	rig.Equal(t, "what the STOP answers", stop.ReplyTo, offer)
	expectOptedOut(t, r, true)
	r.Carrier.Inbound(handset, rig.Number, "START")
	expectOptedOut(t, r, false)

	r.Carrier.Inbound("337700900123", rig.Number, "another handset")
	_, err := r.Run("erase", "--force", "+"+handset)
	rig.Must(t, err)
	rig.Equal(t, "what is left of the handset", len(r.Search("q="+handset))+len(r.Search("q="+nationalHandset)), 0)
	rig.Equal(t, "what is left of the other", len(r.Search("from=337700900123")), 1)
}

func TestWhatWasStoredBeforeTheCountryWasSetStillCounts(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Account: "opt_out = true"})
	r.Carrier.Inbound(nationalHandset, rig.Number, "STOP")
	r.Stop()
	r.Configure(rig.Setup{Account: "opt_out = true\ncountry = 'GB'", Carrier: "country = 'GB'"})
	r.Start()
	expectOptedOut(t, r, true)
	rig.Equal(t, "the stored sender", r.AwaitFound("from="+handset, 1)[0].From, nationalHandset)
	rig.Equal(t, "the opt-out", r.Do(rig.App, http.MethodGet, "/v1/opt-outs/"+handset, "").Status, http.StatusOK)
	r.Do(rig.App, http.MethodDelete, "/v1/opt-outs/"+handset, "")

	app := r.Bind()
	later := rig.SMS(nationalHandset, "later")
	later.Source = smpp.Address{Addr: "07700900999"}
	later.ScheduleDeliveryTime = "000001000000000R"
	id := app.Submit(later)
	rig.Equal(t, "the addresses", []string{r.Get(id).From, r.Get(id).To}, []string{"447700900999", handset})
	app.Expect(&smpp.CancelSM{Source: later.Source, Dest: later.Dest}, smpp.StatusOK)
	r.Await(id, "cancelled")

	r.Carrier.Inbound(nationalHandset, rig.Number, "hello")
	rig.Equal(t, "the new sender", r.AwaitFound("from="+handset, 2)[0].From, handset)
}

func TestTypeOfNumberIsThePeers(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{
		Account: "[[account.service]]\ntext = 'thanks'",
		Rest:    "[[route]]\nprefixes = ['212']\ncarriers = ['a']\nadd_prefix = '1'\n[[route]]\ncarriers = ['a']",
	})
	app := r.Bind()
	m := rig.SMS("", "hello")
	m.Dest = smpp.Address{TON: smpp.TONNational, NPI: smpp.NPIISDN, Addr: "2125550100"}
	app.Submit(m)
	rig.Equal(t, "the rewritten recipient", r.Carrier.Take().Dest, smpp.Address{TON: smpp.TONInternational, NPI: smpp.NPIISDN, Addr: "12125550100"})
	type usage struct{ Rows []struct{ Country string } }
	rig.Eventually(t, "usage in the US alone", func() bool {
		rows := rig.Decode[usage](t, r.Do(rig.App, http.MethodGet, "/v1/usage", "")).Rows
		return len(rows) == 1 && rows[0].Country == "US"
	})

	r.Do(rig.App, http.MethodPost, "/v1/messages", `{"from": "24-7", "to": "2025550123", "text": "hello"}`)
	part := r.Carrier.Take()
	rig.Equal(t, "the addresses", []smpp.Address{part.Source, part.Dest}, []smpp.Address{{TON: smpp.TONAlphanumeric, Addr: "24-7"}, {Addr: "2025550123"}})

	for _, digits := range []string{"2025550123", "6465550100"} { // the second would pass for a number in New Zealand
		from := smpp.Address{TON: smpp.TONNational, NPI: smpp.NPIISDN, Addr: digits}
		r.Carrier.Deliver(&smpp.DeliverSM{Source: from, Dest: smpp.Address{Addr: rig.Number}, ShortMessage: []byte("hello")})
		rig.Equal(t, "where the service's reply goes", r.Carrier.Take().Dest, from)
	}
}
