package console

import (
	"encoding/json"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/monitor"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/sending"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/index"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	handset = "447700900123"
	viewer  = "watcher"
	// withViewer is the table of an operator who may only look.
	withViewer = "[[operator]]\nname = \"" + viewer + "\"\npassword = \"" + rig.Password + "\"\nrole = \"viewer\"\n"
)

// A tab is a session without a browser.
type tab struct {
	r            *rig.Rig
	cookie, csrf string
}

func logIn(r *rig.Rig, name string) tab {
	r.T.Helper()
	answer := tab{r: r}.post("/login", url.Values{"name": {name}, "password": {rig.Password}})
	rig.Equal(r.T, "the status of the login", answer.Status, http.StatusSeeOther)
	cookie, err := http.ParseSetCookie(answer.Header.Get("Set-Cookie"))
	rig.Must(r.T, err)
	b := tab{r: r, cookie: cookie.Name + "=" + cookie.Value}
	page := b.get("/messages")
	rig.Contains(r.T, page.Body, "Log out")
	b.csrf = csrfOf(page.Body)
	return b
}

func csrfOf(page string) string {
	return regexp.MustCompile(`name="csrf" value="(\w+)"`).FindStringSubmatch(page)[1]
}

func (b tab) get(path string) rig.Answer {
	b.r.T.Helper()
	return b.r.Do("", http.MethodGet, path, "", "Cookie", b.cookie)
}

func (b tab) post(path string, form url.Values, header ...string) rig.Answer {
	b.r.T.Helper()
	return b.r.Do("", http.MethodPost, path, form.Encode()+"&csrf="+b.csrf,
		append(header, "Cookie", b.cookie, "Content-Type", "application/x-www-form-urlencoded")...)
}

// send submits over HTTP. More is further members of the body, each after a comma.
func send(r *rig.Rig, account, to, text, more string) index.Message {
	r.T.Helper()
	body := `{"from": "` + rig.Number + `", "to": "` + to + `", "text": ` + string(must(json.Marshal(text))) + more + `}`
	return rig.Decode[sending.Sent](r.T, r.Do(account, http.MethodPost, "/v1/messages", body)).Messages[0]
}

func status(r *rig.Rig) monitor.Status {
	r.T.Helper()
	return rig.Decode[monitor.Status](r.T, r.Do(rig.Operator, http.MethodGet, "/v1/status", ""))
}

// carriersBind returns the id of the first carrier's bind.
func carriersBind(r *rig.Rig) string {
	r.T.Helper()
	return strconv.FormatUint(status(r).Carriers[0].Binds[0].ID, 10)
}

var markupOrSpace = regexp.MustCompile(`(<[^>]*>|&nbsp;|\s)+`)

// read returns what a page says, without its markup.
func (b tab) read(path string) string {
	b.r.T.Helper()
	return spoken(b.get(path))
}

func spoken(page rig.Answer) string {
	text := html.UnescapeString(markupOrSpace.ReplaceAllString(page.Body, " "))
	return strings.NewReplacer(" .", ".", " ,", ",", " :", ":").Replace(text)
}

// confirm posts the form of a confirmation as it stands, and returns what the next page says.
func (b tab) confirm(path string, page rig.Answer) string {
	b.r.T.Helper()
	form := make(url.Values)
	for _, field := range regexp.MustCompile(`type="hidden" name="(\w+)" value="([^"]*)"`).FindAllStringSubmatch(page.Body, -1) {
		form.Set(field[1], html.UnescapeString(field[2]))
	}
	answer := b.post(path, form)
	rig.Equal(b.r.T, "the status of "+path, answer.Status, http.StatusSeeOther)
	return b.read(answer.Header.Get("Location"))
}

func expectLacks(t *testing.T, text string, pieces ...string) {
	t.Helper()
	for _, piece := range pieces {
		if strings.Contains(text, piece) {
			t.Fatalf("%q is in:\n%s", piece, text)
		}
	}
}
