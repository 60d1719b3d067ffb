package httpsim

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/smsgw/smsgw/smpp/sim"
)

const (
	account = "AC00000000000000000000000000000007"
	secret  = "secret"
)

// sendRequest returns the request that sends a text through a kind of supplier.
func sendRequest(kind Kind, password, to, words, callback string) *http.Request {
	post := func(path, contentType, body string) *http.Request {
		r := httptest.NewRequest(http.MethodPost, path, strings.NewReader(body))
		r.Header.Set("Content-Type", contentType)
		r.SetBasicAuth(account, password)
		return r
	}
	switch kind {
	case Twilio:
		form := url.Values{"To": {"+" + to}, "From": {"Shop"}, "Body": {words}, "StatusCallback": {callback}}
		return post("/2010-04-01/Accounts/"+account+"/Messages.json", formType, form.Encode())
	case Vonage:
		return post("/sms/json", formType, url.Values{"to": {to}, "from": {"Shop"}, "text": {words}, "callback": {callback}}.Encode())
	case Infobip:
		r := post("/sms/3/messages", jsonType, `{"messages":[{"sender":"Shop","destinations":[{"to":"`+to+`","messageId":"ours"}],
			"content":{"text":`+toJSON(words)+`},"webhooks":{"delivery":{"url":"`+callback+`"}}}]}`)
		r.Header.Set("Authorization", "App "+password)
		return r
	case Kannel:
		query := url.Values{"user": {account}, "pass": {password}, "to": {to}, "from": {"Shop"}, "text": {words}, "dlr-mask": {"3"}}
		if callback != "" {
			query.Set("dlr-url", callback+"?event=%d&kept=%z%%")
		}
		return httptest.NewRequest(http.MethodGet, "/cgi-bin/sendsms?"+query.Encode(), nil)
	}
	return post("/send", jsonType, `{"key":"`+password+`","to":`+to+`,"from":"Shop","text":`+toJSON(words)+`,"callback":"`+callback+`"}`)
}

func start(t testing.TB, o Options) *Supplier {
	o.User, o.Password = account, secret
	s, err := New(o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// answer returns the status and the body of the answer to a request.
func answer(s *Supplier, r *http.Request) string {
	w := httptest.NewRecorder()
	s.ServeHTTP(w, r)
	return http.StatusText(w.Code) + " " + w.Body.String()
}

// receiver returns an address and what arrives there, as a query and a body. It fails the first few calls.
func receiver(t *testing.T, failures int64) (string, chan string) {
	got := make(chan string, 100)
	var calls atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil || calls.Add(1) <= failures {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		got <- r.URL.RawQuery + string(body)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/hook", got
}

func await(t *testing.T, got chan string, want string) {
	t.Helper()
	var seen []string
	for timeout := time.After(time.Minute); ; {
		select {
		case call := <-got:
			if seen = append(seen, call); strings.Contains(call, want) {
				return
			}
		case <-timeout:
			t.Fatalf("no callback has %s: %q", want, seen)
		}
	}
}

func has(t *testing.T, got string, want ...string) {
	t.Helper()
	for _, w := range want {
		if !strings.Contains(got, w) {
			t.Errorf("%s lacks %s", got, w)
		}
	}
}

func TestEachSupplierSpeaksItsMakersWords(t *testing.T) {
	for kind, want := range map[Kind]struct{ taken, badKey, badNumber, throttled, undeliverable, inbound string }{
		Twilio:  {`"status":"queued"`, `"code":20003`, `"code":21211`, `"code":20429`, "MessageStatus=undelivered", "Body=YES&From=%2B447700900905"},
		Vonage:  {`"status":"0"`, `"status":"4"`, `"status":"6"`, `"status":"1"`, "status=failed", "text=YES&to=Shop"},
		Infobip: {"PENDING_ACCEPTED", "E401", `"groupId":5`, "E429", `"groupName":"UNDELIVERABLE"`, `"text":"YES"`},
		Kannel:  {"Accepted 0:", "Forbidden", "Bad Request", "Service Unavailable", "event=2&kept=%z%", "b=YES"},
		Generic: {`"accepted"`, "Unauthorized", "invalid_number", "Too Many Requests", `"undeliverable"`, `"text":"YES"`},
	} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			address, got := receiver(t, 1)
			s := start(t, Options{Kind: kind, InboundURL: address + "?b=%b"})
			send := func(password, to string) string { return answer(s, sendRequest(kind, password, to, "Hi", address)) }
			has(t, send("wrong", sim.Silent), want.badKey)
			has(t, send(secret, sim.Refused), want.badNumber)
			has(t, send(secret, sim.Throttled), want.throttled)
			has(t, send(secret, sim.Undeliverable), want.taken)
			await(t, got, want.undeliverable)
			has(t, send(secret, sim.Replies), want.taken)
			await(t, got, want.inbound)
			if c := s.Counts(); c.Requests != 5 || c.Invalid != 1 || c.Taken != 2 {
				t.Errorf("counted %+v", c)
			}
		})
	}
}

func TestEarlyCallbackComesBeforeTheAnswer(t *testing.T) {
	address, got := receiver(t, 0)
	answer(start(t, Options{Kind: Generic, Delay: time.Hour}), sendRequest(Generic, secret, sim.Hasty, "Hi", address))
	if len(got) != 1 {
		t.Error("the answer came first")
	}
}

func TestVonageAnswersForEachPartAndDoesNotDetectUnicode(t *testing.T) {
	var seen *Message
	s := start(t, Options{Kind: Vonage, Decide: func(m *Message) Fate {
		seen = m
		return Fate{Refusal: Throttled, TakeParts: 1}
	}})
	has(t, answer(s, sendRequest(Vonage, secret, sim.Silent, "ж"+strings.Repeat("a", 200), "")), `"message-count":"2"`, `[{"status":"0"`, `{"status":"1"`)
	if seen.Unicode || seen.Text[:2] != "?a" {
		t.Errorf("the handset got %q", seen.Text)
	}
	has(t, answer(s, sendRequest(Vonage, secret, sim.Silent, "Hi", "http://127.0.0.1/"+strings.Repeat("a", 84))), `"status":"23"`)
}

func TestInfobipGivesAReportOnceAndKnowsARepeatedID(t *testing.T) {
	s := start(t, Options{Kind: Infobip, Idempotent: true})
	get := func(path string) string {
		r := httptest.NewRequest(http.MethodGet, path, nil)
		r.Header.Set("Authorization", "App "+secret)
		return answer(s, r)
	}
	answer(s, sendRequest(Infobip, secret, sim.Expires, "Hi", ""))
	has(t, answer(s, sendRequest(Infobip, secret, sim.Expires, "Hi", "")), `"id":23`)
	has(t, get("/sms/3/reports?messageId=ours"), `"groupName":"EXPIRED"`)
	has(t, get("/sms/3/reports"), `"results":[]`)
	has(t, get("/sms/3/logs?messageId=ours"), `"groupName":"EXPIRED"`)
}

func TestDueReportsShareARequest(t *testing.T) {
	o := newOutbox()
	defer o.close()
	for _, c := range []callback{{url: "a", body: "1"}, {url: "a", body: "2"}, {url: "b", body: "3"}} {
		c.isReport = true
		o.due.PushBack(c)
	}
	has(t, merge(o.take()).body, `{"results":[1,2]}`)
}

func FuzzRequest(f *testing.F) {
	for i, kind := range Kinds {
		r := sendRequest(kind, secret, sim.Silent, "Hi", "")
		body, _ := io.ReadAll(r.Body) // it is in memory
		f.Add(uint8(i), r.URL.RawQuery, string(body))
	}
	f.Fuzz(func(t *testing.T, i uint8, query, body string) {
		kind := Kinds[int(i)%len(Kinds)]
		s := start(t, Options{Kind: kind, NoCallbacks: true}) // so that no address in the input is called
		r := sendRequest(kind, secret, sim.Silent, "", "")
		r.URL.RawQuery, r.Body = query, io.NopCloser(strings.NewReader(body))
		if got := answer(s, r); strings.HasPrefix(got, "Internal") {
			t.Fatal(got)
		}
	})
}

func BenchmarkSend(b *testing.B) {
	for _, kind := range Kinds {
		b.Run(string(kind), func(b *testing.B) {
			s := start(b, Options{Kind: kind})
			for b.Loop() {
				answer(s, sendRequest(kind, secret, sim.Silent, "Your code is 123456", ""))
			}
		})
	}
}
