package console

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/binds"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/smpp"
)

const (
	victim   = "zebra"
	optedOut = "447700900456"
)

// A scene is a gateway in which one account has something of every kind for another to find or to spoil.
type scene struct {
	*rig.Rig
	sent, waiting index.Message
	secrets       []string
}

func newScene(t *testing.T) scene {
	r := rig.Start(t, rig.Setup{Rest: withViewer + fmt.Sprintf("[[account]]\nname = %q\npassword = %q\nopt_out = true\n", victim, rig.Password)})
	s := scene{Rig: r, sent: send(r, victim, handset, "marzipan", `, "reference": "order-77", "respond_by": "1h"`)}
	r.Carrier.Next().Accept("carried-55").Report(smpp.StateDelivered)
	s.waiting = send(r, victim, handset, "marzipan", `, "send_at": "`+s.sent.RespondBy.Format("2006-01-02T15:04:05Z")+`"`)
	rig.Equal(t, "the status of the opt-out", r.Do(victim, http.MethodPut, "/v1/opt-outs/"+optedOut, "").Status, http.StatusNoContent)
	r.BindAs(smpp.Bind{SystemID: victim, Mode: smpp.Transmitter})
	r.AwaitFound("state=delivered", 1)
	s.secrets = []string{victim, "marzipan", "order-77", "carried-55", handset, optedOut, s.sent.ID, s.waiting.ID}
	return s
}

// state is all that an action could change.
func (s scene) state() string {
	now := status(s.Rig)
	state := fmt.Sprint(now.Carriers[0].Hold, now.Carriers[0].Binds[0].ID, now.Accounts[2])
	for _, path := range []string{"/v1/messages?account=" + victim, "/v1/groups/" + s.sent.ID, "/v1/opt-outs"} {
		state += s.Do(rig.Operator, http.MethodGet, path, "").Body
	}
	return state
}

// leaks returns the secrets that an answer has, and its request did not.
func (s scene) leaks(request string, a rig.Answer) []string {
	return slices.DeleteFunc(slices.Clone(s.secrets), func(secret string) bool {
		return !strings.Contains(a.Body, secret) || strings.Contains(request, secret)
	})
}

// aim returns a route's paths, filled in with what is the victim's.
func (s scene) aim(route string) (paths []string) {
	binds := rig.Decode[binds.Binds](s.T, s.Do(rig.Operator, http.MethodGet, "/v1/binds", "")).Binds
	for _, id := range [][2]string{{s.sent.ID, fmt.Sprint(binds[len(binds)-1].ID)}, {s.waiting.ID, fmt.Sprint(binds[0].ID)}} {
		path := strings.NewReplacer("{$}", "", "binds/{id}", "binds/"+id[1], "{id}", id[0], "{number}", optedOut, "{range}", "AZ", "price-lists/{name}", "price-lists/retail",
			"routes/{name}", "routes/1", "operators/{name}", "operators/"+rig.Operator, "{revision}", "1",
			"carriers/{name}", "carriers/a", "accounts/{name}", "accounts/"+victim).Replace(route)
		if strings.Contains(path, "{") {
			s.T.Fatalf("the test cannot fill in %s", route)
		}
		paths = append(paths, path)
	}
	return slices.Compact(paths)
}

// A call is a request to the API.
type call struct {
	method, target, body string
	plain                bool // it has no parameter that may be malformed
}

// calls returns every operation that the API describes: plainly, and with each secret in each parameter.
func (s scene) calls() (all []call) {
	described := rig.Decode[struct {
		Paths map[string]map[string]struct {
			Parameters []struct{ Name, In string }
		}
	}](s.T, s.Do("", http.MethodGet, "/openapi.json", ""))
	for route, operations := range described.Paths {
		body := map[string]string{
			"/v1/messages": `{"from": "Shop", "to": "447700900001", "text": "Hello"}`,
			"/v1/erase":    `{"number": "` + handset + `", "force": true}`,
		}[route]
		if body == "" {
			body = `{"text": "Changed"}`
		}
		for method, operation := range operations {
			for _, path := range s.aim(route) {
				add := func(query string, plain bool) {
					all = append(all, call{strings.ToUpper(method), path + query, body, plain})
				}
				add("", true)
				for _, p := range operation.Parameters {
					switch {
					case p.Name == "count":
						add("?count=9&since=2000-01-01T00:00:00Z", true)
					case p.Name == "by":
						add("?by=account", true)
					case p.In == "query":
						for _, secret := range s.secrets {
							add("?"+p.Name+"="+secret, false)
						}
					}
				}
			}
		}
	}
	return all
}

// forms returns every form of the console but the logout, each filled in so that it would act.
func (s scene) forms() (targets []string, form url.Values) {
	form = url.Values{
		"count": {"9"}, "since": {"2000-01-01"}, "number": {handset}, "force": {"on"}, "confirmed": {"yes"},
		"id": {"1"}, "revision": {"1"}, "owner": {victim}, "range": {"AZ"}, "decision": {"allow"},
	}
	for pattern := range pages() {
		if path, ok := strings.CutPrefix(pattern, "POST "); ok && path != "/logout" && path != "/act/{action}" {
			targets = append(targets, s.aim(path)...)
		}
	}
	for name := range singleActions {
		_, kind, _ := strings.Cut(name, "-")
		targets = append(targets, "/act/"+name+"?name="+map[string]string{"carrier": "a", "account": victim, "bind": carriersBind(s.Rig), "message": s.waiting.ID, "group": s.sent.ID}[kind])
	}
	return targets, form
}

func TestAccountReachesNothingOfAnothersByAnyRoute(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	before, account, admin := s.state(), logIn(s.Rig, rig.App), logIn(s.Rig, rig.Operator)
	var paths, shown []string
	for _, c := range s.calls() {
		if leaked := s.leaks(c.target+c.body, s.Do(rig.App, c.method, c.target, c.body)); len(leaked) > 0 {
			t.Errorf("%s %s gives away %q", c.method, c.target, leaked)
		}
		if c.method == http.MethodGet {
			paths = append(paths, "/download"+c.target)
		}
	}
	for pattern := range pages() {
		if route, ok := strings.CutPrefix(strings.Replace(pattern, "{action}", "drop-bind", 1), "GET "); ok && !strings.HasPrefix(route, "/download") {
			for _, path := range s.aim(route) {
				paths = append(paths, path, path+"?account="+victim, path+"?by=account", path+"?q="+handset, path+"?q=marzipan", path+"?name=1")
			}
		}
	}
	for _, path := range paths {
		if leaked := s.leaks(path, account.get(path)); len(leaked) > 0 {
			t.Errorf("%s gives away %q", path, leaked)
		}
		shown = append(shown, s.leaks(path, admin.get(path))...)
	}
	rig.Contains(t, strings.Join(shown, " "), s.secrets...) // the same walk finds them all for an operator
	rig.Equal(t, "the other account's state", s.state(), before)
}

var (
	// ownForm matches those by which an account does act, on what is its own.
	ownForm = regexp.MustCompile(`^/account(s/` + victim + `)?/(keys|webhook|send)`)
	// settingsForm matches those that need fields of their own to act, and have their own tests.
	settingsForm = regexp.MustCompile(`^/(account|carrier|route|operator|price-list)`)
)

func TestNeitherAViewerNorAnAccountsSessionActsByAnyRoute(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	before := s.state()
	for _, c := range s.calls() {
		if c.method == http.MethodGet {
			continue
		}
		if a := s.Do(viewer, c.method, c.target, c.body); a.Status != http.StatusForbidden && (c.plain || a.Status != http.StatusUnprocessableEntity) {
			t.Errorf("a viewer's %s %s is answered with %d: %s", c.method, c.target, a.Status, a.Body)
		}
	}
	targets, form := s.forms()
	for _, name := range []string{viewer, victim} { // the account's own messages, which it may cancel through the API
		b := logIn(s.Rig, name)
		for _, target := range targets {
			if name == victim && ownForm.MatchString(target) {
				continue
			}
			if a := b.post(target, form); a.Status != http.StatusForbidden || strings.Contains(a.Body, "not from your session") {
				t.Errorf("%s's form %s is answered with %d: %s", name, target, a.Status, a.Body)
			}
		}
	}
	rig.Equal(t, "the state", s.state(), before)

	admin := logIn(s.Rig, rig.Operator)
	targets = slices.DeleteFunc(targets, settingsForm.MatchString)
	slices.Sort(targets)
	for _, target := range targets {
		if a := admin.post(target, form); a.Status == http.StatusForbidden || a.Status >= http.StatusUnprocessableEntity {
			t.Errorf("an admin's form %s is answered with %d: %s", target, a.Status, a.Body)
		}
	}
	if s.state() == before {
		t.Error("the same forms change nothing for an admin")
	}
}

func TestHiddenTextIsOnNoPageAndInNoDownload(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.Configure(rig.Setup{Rest: withViewer + "hide_text = true\n"})
	_, err := s.Run("reload")
	rig.Must(t, err)
	hidden, admin := logIn(s.Rig, viewer), logIn(s.Rig, rig.Operator)
	for _, path := range []string{"/messages", "/messages/" + s.sent.ID, "/binds/" + carriersBind(s.Rig), "/download/v1/messages.csv", "/download/v1/binds/" + carriersBind(s.Rig) + "/pcap"} {
		rig.Contains(t, admin.get(path).Body, "marzipan")
		if page := hidden.get(path); page.Status != http.StatusOK || strings.Contains(page.Body, "marzipan") {
			t.Errorf("%s has the status %d, or shows the text", path, page.Status)
		}
	}
}

func TestViewerIsShownNoFormThatActs(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	acts := regexp.MustCompile(`method="post" action="(/[^l][^"]*)"|href="(/act[^"]*)"`) // all but the logout
	look := func(b tab) (found []string) {
		for pattern := range pages() {
			if route, ok := strings.CutPrefix(strings.Replace(pattern, "{action}", "drop-bind?name=1", 1), "GET "); ok && !strings.HasPrefix(route, "/download") {
				for _, path := range s.aim(route) {
					found = append(found, acts.FindAllString(b.get(path).Body, -1)...)
				}
			}
		}
		return found
	}
	rig.Equal(t, "what a viewer is offered", look(logIn(s.Rig, viewer)), nil)
	rig.Contains(t, strings.Join(look(logIn(s.Rig, rig.Operator)), " "), "/act/cancel", "/act/erase", "/protection/ranges", "/act/pause-carrier")
}
