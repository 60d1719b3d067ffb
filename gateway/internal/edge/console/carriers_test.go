package console

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

const suppliersPrice = "0.031257"

// suppliedBy returns a gateway on which the victim's messages fail over from one supplier to another.
func suppliedBy(t *testing.T, accountKeys string) rig.Setup {
	lists := settingstest.PriceList(t, "retail", "Country,Price\nGB,0.06\n") + settingstest.PriceList(t, "bought", "Country,Price\nGB,"+suppliersPrice+"\n")
	return rig.Setup{Carriers: []string{"zephyr", "quasar"}, Carrier: `price_list = "bought"`, Rest: lists + fmt.Sprintf(`
[[account]]
name = %q
password = %q
numbers = ["15555550177"]
opt_out = true
choose_carrier = true
price_list = "retail"
%s
[[route]]
name = "wholesale"
failover_on = ["0x45"]
carriers = [{name = "zephyr"}, {name = "quasar", tier = 2}]
`, victim, rig.Password, accountKeys)}
}

// newSuppliedScene is a scene whose secrets are all that could tell who the suppliers are.
func newSuppliedScene(t *testing.T) scene {
	r := rig.Start(t, suppliedBy(t, ""))
	s := scene{Rig: r, sent: send(r, victim, handset, "Hello", `, "respond_by": "1h"`)}
	r.Carriers["zephyr"].Next().Refuse(smpp.StatusSubmitFailed)
	got := r.Carriers["quasar"].Next().Accept("carried-55")
	r.Carriers["quasar"].Deliver(&smpp.DeliverSM{Source: got.Dest, Dest: got.Source, ESMClass: smpp.ESMReceipt,
		ShortMessage: []byte("id:carried-55 stat:UNDELIV err:987654321 text:nebula")})
	r.Carriers["zephyr"].Inbound(handset, "15555550177", "Yes")
	r.Await(s.sent.ID, "undeliverable")
	s.waiting = send(r, victim, handset, "Later", `, "send_at": "`+s.sent.RespondBy.Format("2006-01-02T15:04:05Z")+`"`)
	s.secrets = []string{"zephyr", "quasar", "carried-55", "nebula", "987654321", "wholesale"}
	return s
}

// walk makes every call of the API and opens every page as the victim, and gives each answer to look.
func (s scene) walk(look func(call, rig.Answer)) {
	calls := append(s.calls(), call{method: http.MethodPost, target: "/v1/messages?dry_run=true", body: `{"to": "` + handset + `", "text": "Hi"}`, plain: true})
	for _, c := range calls {
		look(c, s.Do(victim, c.method, c.target, c.body))
	}
	session := logIn(s.Rig, victim)
	for pattern := range pages() {
		if route, ok := strings.CutPrefix(strings.Replace(pattern, "{action}", "drop-bind", 1), "GET "); ok && !strings.HasPrefix(route, "/download") {
			for _, path := range s.aim(route) {
				look(call{method: http.MethodGet, target: path, plain: true}, session.get(path))
			}
		}
	}
}

func TestHiddenCarriersShowOnNoRouteAndAnswerNoGuess(t *testing.T) {
	t.Parallel()
	s := newSuppliedScene(t)
	costs, anyValue := regexp.MustCompile(`"(cost|margin)\w*":"[^"]`), regexp.MustCompile(`:"[^"]|:[1-9t]`)
	before := make(map[call]rig.Answer)
	var shown []string
	s.walk(func(c call, a rig.Answer) {
		before[c] = a
		shown = append(shown, s.leaks(c.target, a)...)
		if costs.MatchString(a.Body) || strings.Contains(a.Body, suppliersPrice) {
			t.Errorf("%s %s shows an account a cost: %s", c.method, c.target, a.Body)
		}
	})
	rig.Contains(t, strings.Join(shown, " "), s.secrets...) // so the walk does find them, unless they are hidden
	rig.Contains(t, s.Do(rig.Operator, http.MethodGet, "/v1/messages/"+s.sent.ID, "").Body, `"cost":"`+suppliersPrice)

	s.Configure(suppliedBy(t, "hide_carriers = true"))
	_, err := s.Run("reload")
	rig.Must(t, err)
	s.walk(func(c call, a rig.Answer) {
		if leaked := s.leaks(c.target, a); len(leaked) > 0 {
			t.Errorf("%s %s gives away %q", c.method, c.target, leaked)
		}
		if was := before[c]; c.plain && was.Status < http.StatusBadRequest {
			if a.Status == http.StatusForbidden || a.Status == http.StatusUnprocessableEntity {
				t.Errorf("an account may %s %s, so list that in conceal/routes.go: %s", c.method, c.target, a.Body)
			} else if anyValue.MatchString(was.Body) && !anyValue.MatchString(a.Body) {
				t.Errorf("the answer to %s %s is empty, so list its fields in conceal/fields.go: %s", c.method, c.target, a.Body)
			}
		}
		s.expectNoOracle(c, a)
	})
	naming := func(carrier string) string {
		return s.Do(victim, http.MethodPost, "/v1/messages", `{"to": "`+handset+`", "text": "Hi", "carrier": "`+carrier+`"}`).Body
	}
	rig.Equal(t, "the answer to naming a carrier", naming("zephyr"), naming("nobody"))
}

// expectHiddenAcrossNodes has a customer use one node of a cluster, and ask another, which forwards or merges.
func expectHiddenAcrossNodes(t *testing.T, asked, used *rig.Rig) {
	rig.Decode[struct{}](t, asked.Do(rig.Operator, http.MethodPut, "/v1/accounts/shop", `{"password": "`+rig.Password+`", "hide_carriers": true}`))
	used.BindAs(smpp.Bind{SystemID: "shop", Mode: smpp.Transmitter})
	m := send(used, "shop", handset, "Hello", "")
	used.Carrier.Next().Accept("carried-55")
	used.Await(m.ID, "sent")
	for path, kept := range map[string]string{
		"/v1/messages/" + m.ID: "The carrier took it", "/v1/messages/" + m.ID + "?wait=sent": m.ID, "/v1/messages": m.ID, "/v1/messages.csv": m.ID,
		"/v1/messages?q=carried-55": `"messages":[]`, "/v1/usage": `"messages":1`, "/v1/accounts/shop/overview": "transmitter",
	} {
		body := asked.Do("shop", http.MethodGet, path, "").Body
		rig.Contains(t, body, kept)
		if strings.Contains(body, "carried-55") || strings.Contains(body, `"carrier":"a"`) {
			t.Errorf("%s gives the carrier away: %s", path, body)
		}
	}
}

// expectNoOracle requires that a right guess in a parameter is answered as a wrong one of the same form is.
func (s scene) expectNoOracle(c call, right rig.Answer) {
	for _, secret := range s.secrets {
		if c.method != http.MethodGet || !strings.HasSuffix(c.target, "="+secret) {
			continue
		}
		guess := secret[:len(secret)-1] + string(secret[len(secret)-1]+1)
		wrong := s.Do(victim, c.method, strings.TrimSuffix(c.target, secret)+guess, "")
		if strings.ReplaceAll(wrong.Body, guess, secret) != right.Body {
			s.T.Errorf("%s is answered with %s, and a wrong guess with %s", c.target, right.Body, wrong.Body)
		}
	}
}
