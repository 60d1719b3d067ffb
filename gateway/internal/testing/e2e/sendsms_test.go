package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// What Kannel does alike is compared with a running one, in package outside.

const (
	oldLogin = "username=app&password=" + rig.Password
	sendsms  = "/cgi-bin/sendsms?" + oldLogin + "&to=" + handset
)

// An oldApp is a web application that was written for Kannel or Jasmin.
type oldApp struct {
	t     *testing.T
	url   string
	calls chan oldCall
}

type oldCall struct {
	request string
	answer  chan func(http.ResponseWriter)
}

func newOldApp(t *testing.T) *oldApp {
	a := &oldApp{t: t, calls: make(chan oldCall, 100)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		call := oldCall{strings.TrimSpace(r.Method + " " + r.RequestURI + " " + string(body)), make(chan func(http.ResponseWriter), 1)}
		a.calls <- call
		select {
		case answer := <-call.answer:
			answer(w)
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(server.Close)
	a.url = server.URL
	return a
}

// next answers the next call, and returns its method, target and body.
func (a *oldApp) next(status int, body string, header ...string) string {
	a.t.Helper()
	call := rig.Receive(a.t, "a call", a.calls)
	call.answer <- func(w http.ResponseWriter) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
	return call.request
}

func answered(r *rig.Rig, path string) string {
	r.T.Helper()
	a := r.Do("", http.MethodGet, path, "")
	return fmt.Sprint(a.Status, " ", a.Body)
}

func TestSendsmsQueuesAndCallsBackAcrossAKill(t *testing.T) {
	t.Parallel()
	site, r := newOldApp(t), rig.New(t, rig.Setup{})
	r.Carrier.SetDown(true)
	r.Start()
	callback := url.QueryEscape(site.url + "/a b%z?d=%d&F=%F&o=%o&B=%B&x=%#own#x#&key=" + rig.Password)
	rig.Equal(t, "answer", answered(r, sendsms+"&text=Hi&account=a%26b&binfo=B1&meta-data=%3Fown%3Fx%3D7&dlr-mask=11&dlr-url="+callback), "202 3: Queued for later delivery")
	r.Carrier.SetDown(false)
	r.Crash()
	got := r.Carrier.Next().Accept("c1")
	for _, status := range []int{http.StatusNoContent, http.StatusAccepted} {
		rig.Equal(t, "call", site.next(status, ""), "GET /a%20b%25z?d=8&F=c1&o=a%26b&B=B1&x=7&key="+rig.Password)
	}
	got.Report(smpp.StateUndeliverable)
	rig.Contains(t, site.next(http.StatusOK, ""), "?d=2&F=c1&o=gw&")
	r.Await(r.AwaitFound("reference=a%26b", 1)[0].ID, "undeliverable", "not_notified", "notified")
	rig.Equal(t, "answer", answered(r, sendsms), "202 0: Accepted for delivery")
}

func TestSendsmsNeitherCutsNorMangles(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Account: `sendsms = {path = "/sms", immediate_reply = true}`})
	words := strings.Repeat("Привет ", 20)
	rig.Equal(t, "answer", answered(r, "/sms?"+oldLogin+"&to="+handset+"+<b>&text="+url.QueryEscape(words)), "202 Sent. Denied receivers are: &lt;b&gt; Message splits: 3")
	rig.Equal(t, "text", r.Carrier.Take().Text()+r.Carrier.Take().Text()+r.Carrier.Take().Text(), words)
	answered(r, sendsms+"&text=caf%E9+100%")
	rig.Equal(t, "text", r.Carrier.Take().Text(), "café 100%")
	answered(r, sendsms+"&text=later&deferred=60")
	r.AwaitFound("state=scheduled", 1)
}

func TestSendsmsRefusesAndSendsNothing(t *testing.T) {
	t.Parallel()
	site := newOldApp(t)
	r := rig.Start(t, rig.Setup{Account: "senders = [\"1*\"]\ncallback_allow = [\"public\"]\nopt_out = true\n" +
		`sendsms.tlv = [{name = "n", tag = 0x1400, type = "integer", length = 1}]`})
	r.Do(rig.App, http.MethodPut, "/v1/opt-outs/447700900555", "")
	for path, want := range map[string]string{
		"/cgi-bin/sendota": "404 Unknown request.",
		strings.Replace(sendsms, "=app", "="+rig.Operator, 1): "403 Authorization failed for sendsms",
		strings.Replace(sendsms, handset, "447700900555", 1):  "400 Number(s) has/have been denied",
		sendsms + "&from=2":                                                  "403 Sender not allowed",
		sendsms + "&from=<b>twelve+chars</b>":                                "400 Sender field misformed",
		sendsms + "&dlr-mask=1&dlr-url=" + url.QueryEscape(site.url):         "400 DLR-URL field misformed, rejected: the account may not call this address",
		sendsms + "&validity=99999999999999999999":                           "400 Validity field misformed",
		sendsms + "&validity=5&deferred=10":                                  "400 Validity field misformed",
		sendsms + "&udh=%02%00%09":                                           "400 UDH field misformed",
		sendsms + "&coding=2&text=odd":                                       "400 Charset or body misformed",
		sendsms + "&meta-data=%3Fsmpp%3Fn%3D256":                             "400 Meta-Data field misformed",
		sendsms + "&text=" + strings.Repeat("a", 255*153+1):                  "400 Message is longer than 255 parts",
		sendsms + "&udh=%05%00%03%01%02%01&text=" + strings.Repeat("a", 135): "400 Part of a concatenated message",
	} {
		if got := answered(r, path); !strings.HasPrefix(got, want) || strings.Contains(got, "<") {
			t.Errorf("%.150s gives %q, want %q", path, got, want)
		}
	}
	rig.Equal(t, "HEAD", r.Do("", http.MethodHead, sendsms, "").Status, http.StatusMethodNotAllowed)
	rig.Equal(t, "a huge body", r.Do("", http.MethodPost, sendsms, strings.Repeat("a", 1<<20+1)).Status, http.StatusRequestEntityTooLarge)
	r.Bind().ExpectNothingElse(r.Carrier)
}

func TestServiceIsRetriedAndItsReplySentOnce(t *testing.T) {
	t.Parallel()
	site := newOldApp(t)
	r := rig.Start(t, rig.Setup{Account: fmt.Sprintf(`service = [{text = "No %%k here.", max_words = 1}, {keywords = ["price"], get_url = "%s/?w=%%S&p=%%p"}]`, site.url)})
	app := r.Bind()
	r.Carrier.Inbound(handset, rig.Number, "Price: a*&p=1")
	rig.Equal(t, "call", site.next(http.StatusInternalServerError, "Oops"), "GET /?w=a~%26p%3D1&p=%2B"+handset)
	site.next(http.StatusOK, "<html><style>p{}</style><p>Five</p>pounds", "X-Kannel-To", "447700900666")
	got := r.Carrier.Take()
	rig.Equal(t, "reply", got.Source.Addr+" "+got.Dest.Addr+" "+got.Text(), rig.Number+" "+handset+" Five pounds")

	r.Carrier.Inbound(handset, rig.Number, "Ключ")
	rig.Equal(t, "fixed reply", r.Carrier.Take().Text(), "No Ключ here.")

	r.Carrier.Inbound("447700900124", rig.Number, "price")
	site.next(http.StatusOK, "{}", "Content-Type", "application/json")
	m := r.Await(r.AwaitFound("from=447700900124", 1)[0].ID, "delivered", "notified")
	rig.Contains(t, rig.Named(m, "notified")[0].Reason, "its reply was not sent")
	app.ExpectNothingElse(r.Carrier)
}

func TestServiceGetsUCS2AsKannelGivesIt(t *testing.T) {
	t.Parallel()
	site := newOldApp(t)
	r := rig.Start(t, rig.Setup{Account: fmt.Sprintf(`service = [{pattern = "^Да", post_url = "%s/?c=%%c", recode = false, strip_keyword = true}]`, site.url)})
	r.Carrier.Inbound(handset, rig.Number, "Да, мир")
	body, _ := text.Encode(text.UCS2, "мир")
	rig.Equal(t, "call", site.next(http.StatusOK, ""), "POST /?c=2 "+string(body))
}

func TestBadServiceIsRefusedByCheck(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Setup{})
	for keys, want := range map[string]string{
		`service = [{get_url = "http://%s.example.com/"}]`:        "no escape code in its host",
		`service = [{keywords = ["a"]}]`:                          "give a service one of",
		`service = [{text = "a", post_url = "http://a.example"}]`: "give a service one of",
		`service = [{text = "", carriers = ["b"]}]`:               `there is no carrier "b"`,
		`service = [{text = "", pattern = "("}]`:                  "missing closing )",
		`sendsms.smscs = {x = "b"}`:                               `there is no carrier "b"`,
		`sendsms.path = "sms"`:                                    "must begin with a slash",
	} {
		r.Configure(rig.Setup{Account: keys})
		out, _ := r.Run("check")
		rig.Contains(t, out, want)
	}
}

func TestImportWritesAConfigurationAndReplacesNone(t *testing.T) {
	t.Parallel()
	r := rig.New(t, rig.Setup{})
	const source = "../../tool/kannel/testdata/kannel.conf"
	out, _ := r.Run("import", source, "-o", r.Config)
	rig.Contains(t, out, "exists already")
	out, err := r.Run("import", source, "-o", r.Write("smsgw.toml", ""))
	rig.Must(t, err)
	rig.Contains(t, out, "not carried over: ", "warning: ", "8 settings left behind")
	_, last, _ := strings.Cut(out, "Needs action")
	rig.Contains(t, last, "black-list-regex: THIS RESTRICTION NO LONGER HOLDS")
	if strings.Contains(last, "store-location") || strings.Contains(last, "Wrote") {
		t.Errorf("the output does not end with what needs action alone:\n%s", out)
	}
	out, _ = r.Run("check")
	rig.Contains(t, out, "valid: 4 accounts, 1 operator, 2 carriers")
}
