package httpout

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

const (
	ownKey     = "callback_secret = \"0123456789abcdef\"\n"
	ownAddress = "https%3A%2F%2Fgw.example.com%2Fcallbacks%2Fc"
	// byGET describes a supplier that answers in plain text.
	byGET = "request = {method = \"get\", path = \"/s?k={{password}}&to={{to}}&t={{text}}\"}\n" +
		"answer = {id_pattern = 'OK (\\w+)', temporary = 'BUSY', account = 'CREDIT'}\n"
)

func TestRequestsAreAsTheMakersSpecify(t *testing.T) {
	const words = "é & <\"+\">"
	for _, c := range []struct{ kind, keys, want string }{
		{"twilio", "", "POST /2010-04-01/Accounts/AC7/Messages.json Body=%C3%A9+%26+%3C%22%2B%22%3E&From=Shop&StatusCallback=" + ownAddress + "%23rc%3D5%26rp%3Dall&To=%2B447700900456"},
		{"vonage", ownKey, "POST /sms/json api_key=AC7&api_secret=example0token&callback=" + ownAddress + "%2F0123456789abcdef&client-ref=r-1&from=Shop&text=%C3%A9+%26+%3C%22%2B%22%3E&to=447700900456&type=text"},
		{"infobip", ownKey, `POST /sms/3/messages {"messages":[{"sender":"Shop","destinations":[{"to":"447700900456","messageId":"r-1"}],` +
			`"content":{"text":"é \u0026 \u003c\"+\"\u003e"},"webhooks":{"delivery":{"url":"https://gw.example.com/callbacks/c/0123456789abcdef"},"contentType":"application/json"}}]}`},
		{"kannel", ownKey, "GET /cgi-bin/sendsms?charset=UTF-8&coding=0&dlr-mask=31&dlr-url=" + ownAddress +
			"%2F0123456789abcdef%3Fid%3Dr-1%26to%3D447700900456%26status%3D%25d%26reply%3D%25A&from=Shop&password=example0token&text=%C3%A9+%26+%3C%22%2B%22%3E&to=447700900456&username=AC7"},
		{"http", byGET, "GET /s?k=example0token&to=447700900456&t=%C3%A9%20%26%20%3C%22%2B%22%3E"},
		{"http", `request = {path = "/x", format = "xml", body = '<m to="{{to_e164}}">{{ text }}</m>'}`, `POST /x <m to="+447700900456">é &amp; &lt;&#34;+&#34;&gt;</m>`},
	} {
		b := newBench(t, c.kind, c.keys)
		b.answers(http.StatusOK, "")
		b.send(t.Context(), message(words))
		rig.Equal(t, "the request of "+c.kind, b.got(), []string{c.want})
	}
}

// brief names a result by what the core makes of it.
func brief(r link.Result) string {
	switch {
	case r.Outcome == link.Accepted:
		return fmt.Sprint("taken ", r.PartIDs)
	case r.Outcome == link.InDoubt:
		return "doubt"
	case r.TryAnother:
		return "elsewhere " + r.Error
	case !r.Temporary:
		return fmt.Sprint("rejected ", r.Error, " ", r.PartIDs)
	default:
		return map[link.Cause]string{link.AboutLink: "later", link.AboutRate: "slower", link.AboutAccount: "account"}[r.About]
	}
}

func TestEachAnswerSaysWhomAFailureIsAbout(t *testing.T) {
	infobip := func(group string, id int) string {
		return fmt.Sprintf(`{"messages":[{"messageId":"theirs","status":{"groupName":%q,"id":%d}}]}`, group, id)
	}
	type row struct {
		status     int
		body, want string
	}
	anyKind := []row{{429, "", "slower"}, {503, "<html>", "later"}, {500, "", "doubt"}, {504, "", "doubt"}, {401, "", "account"}, {302, "", "account"}, {400, "", "rejected 400 []"}}
	for kind, rows := range map[string][]row{
		"twilio": {
			{201, `{"sid":"SM1","status":"queued","error_code":null,"new":[{}]}`, "taken [SM1]"},
			{201, `{"sid":"SM1","status":"failed","error_code":30007}`, "rejected 30007 []"},
			{201, `{"sid":"SM`, "doubt"},
			{400, `{"code":21211}`, "rejected 21211 []"},
			{400, `{"code":"21408"}`, "elsewhere 21408"},
			{400, `{"code":21611}`, "slower"},
			{400, `{"code":20005}`, "account"},
		},
		"vonage": {
			{200, `{"messages":[{"status":"0","message-id":"A"},{"status":0,"message-id":"B"}]}`, "taken [A B]"},
			{200, `{"messages":[{"status":"0","message-id":"A"},{"status":"1"}]}`, "rejected 1 [A]"},
			{200, `{"messages":[{"status":"1"}]}`, "slower"},
			{200, `{"messages":[{"status":"9"}]}`, "account"},
			{200, `{"messages":[{"status":"23"}]}`, "account"},
			{200, `{"messages":[{"status":"15"}]}`, "elsewhere 15"},
			{200, `{"messages":[{"status":"6"}]}`, "rejected 6 []"},
			{200, `{"messages":[]}`, "doubt"},
		},
		"infobip": {
			{200, infobip("PENDING", 26), "taken [theirs]"},
			{200, infobip("REJECTED", 23), "taken [r-1]"},
			{200, infobip("REJECTED", 52), "rejected 52 []"},
			{200, infobip("REJECTED", 12), "account"},
			{400, `{"requestError":{"serviceException":{"messageId":"BAD_REQUEST"}}}`, "rejected BAD_REQUEST []"},
		},
		"kannel": {
			{202, "3: Queued for later delivery", "taken [r-1]"},
			{403, "Not routable. Do not try again.", "elsewhere 403"},
			{403, "Authorization failed for sendsms", "account"},
		},
		"http": {{200, "OK 7f\n", "taken [7f]"}, {200, "BUSY", "later"}, {200, "NO CREDIT", "account"}, {200, "ERROR", "rejected 200 []"}},
	} {
		b := newBench(t, kind, map[string]string{"http": byGET}[kind])
		for _, r := range append(rows, anyKind...) {
			b.answers(r.status, r.body)
			rig.Equal(t, fmt.Sprint(kind, " ", r.status, " ", r.body), brief(b.send(t.Context(), message("hello"))), r.want)
		}
	}
}

func TestRetryAfterHoldsEveryRequestBack(t *testing.T) {
	b := newBench(t, "twilio", "")
	b.answerWith(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "86400")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	rig.Equal(t, "the pause", b.send(t.Context(), message("one")).RetryAfter, maxRetryAfter)
	rig.Equal(t, "the next", brief(b.send(t.Context(), message("two"))), "slower")
	rig.Equal(t, "whether polls rest", b.edge.Poll(link.Poll{Carrier: "c", IDs: []string{"SM1"}}) > time.Minute, true)
	rig.Equal(t, "the requests", len(b.got()), 1)
}

func TestGETOnABrokenConnectionIsInDoubtAndNotRepeated(t *testing.T) {
	b := newBench(t, "kannel", "")
	b.answers(http.StatusAccepted, "0: Accepted for delivery")
	b.send(t.Context(), message("it leaves a connection to be used again"))
	b.answerWith(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	rig.Equal(t, "the result", brief(b.send(t.Context(), message("once"))), "doubt")
	rig.Equal(t, "the requests", len(b.got()), 2)
}

func TestAnswerThatIsLateOrTooLargeIsInDoubt(t *testing.T) {
	b := newBench(t, "twilio", "")
	b.answers(http.StatusCreated, `{"sid":"SM1"}`+strings.Repeat(" ", maxAnswer))
	rig.Contains(t, b.send(t.Context(), message("large")).Reason, "larger than")

	b.ResponseTimeout.Duration = 50 * time.Millisecond
	b.answerWith(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	rig.Eventually(t, "a request to get its connection in time", func() bool { return brief(b.send(t.Context(), message("late"))) == "doubt" })
}

func TestNoSecretAndNoTextIsInAReasonOrInEvidence(t *testing.T) {
	b := newBench(t, "twilio", "")
	b.answers(http.StatusBadRequest, fmt.Sprintf(`{"code":21211,"message":"%s, or %s, may not say marzipan"}`, password, basic(&b.Connection)))
	rig.Equal(t, "the reason", b.send(t.Context(), message("marzipan")).Reason,
		"the carrier answered HTTP 400 with error 21211: ********, or ********, may not say ********")

	b = newBench(t, "kannel", "")
	b.answerWith(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/elsewhere?"+r.URL.RawQuery, http.StatusFound)
	})
	reason := b.send(t.Context(), message("marzipan")).Reason
	rig.Equal(t, "the requests after a redirect", len(b.got()), 1)
	kept := fmt.Sprint(reason, b.capture.PDUs(10, true))
	for _, secret := range []string{password, string(b.CallbackKey), "marzipan"} {
		rig.Equal(t, "whether "+kept+" has "+secret, strings.Contains(kept, secret), false)
	}
}

func TestPlanCountsRealPartsAndNamesWhatCannotBeCarried(t *testing.T) {
	long := content.Encode(strings.Repeat("Привет ", 30))
	flash := content.Encode("now")
	flash.Coding = 0x10
	for _, c := range []struct {
		kind, keys string
		content    timeline.Content
		want       string
	}{
		{"twilio", "", long, "4 whole"},
		{"kannel", "split = true", long, "4 cut"},
		{"twilio", "", content.Encode(strings.Repeat("x", 1601)), "more than 1600 characters"},
		{"twilio", "", flash, "a flash message"},
		{"vonage", "", flash, "1 whole"},
		{"vonage", "", timeline.Content{Header: []byte{5, 4, 0, 1, 0, 2}, Data: []byte("vCard")}, "text with a user data header"},
		{"infobip", "", timeline.Content{Coding: 0xC8}, "data_coding 0xC8"},
	} {
		b := newBench(t, c.kind, c.keys)
		m := &timeline.Message{Envelope: timeline.Envelope{To: timeline.Address{Addr: handset}, Content: c.content}}
		plan, err := NewLink(b.kind.abilities(), nil).Plan(m, b.carrier, true)
		got := fmt.Sprint(plan.Parts, map[bool]string{true: " whole", false: " cut"}[plan.Whole])
		if errors.Is(err, link.ErrCannotCarry) {
			got = err.Error()
		}
		rig.Contains(t, got, c.want)
	}
}

func TestReferenceChangesAfterARefusalAndNeverAfterADoubt(t *testing.T) {
	m := &timeline.Message{ID: 1}
	record := func(events ...timeline.Event) string {
		for _, e := range events {
			_, err := m.Apply(&e)
			rig.Must(t, err)
		}
		return referenceOf(m, 0)
	}
	after := func(kind timeline.Kind) string {
		return record(timeline.Event{Kind: timeline.KindDispatched}, timeline.Event{Kind: kind})
	}
	first := record(timeline.Event{Kind: timeline.KindAccepted, Envelope: new(timeline.Envelope)},
		timeline.Event{Kind: timeline.KindAssigned, Carrier: "c", Plan: timeline.Plan{Parts: 1, Whole: true}})
	second := after(timeline.KindDeferred)
	rig.Equal(t, "whether it stays after a refusal", second == first, false)
	rig.Equal(t, "after a doubt, and a refusal after that", []string{after(timeline.KindInDoubt), after(timeline.KindDeferred)}, []string{second, second})
}

func TestOnlyAnInternationalNumberGetsAPlus(t *testing.T) {
	for _, c := range []struct {
		address   timeline.Address
		rewritten string
		want      Address
	}{
		{timeline.Address{TON: smpp.TONInternational, Addr: handset}, "", Address{handset, "+" + handset}},
		{timeline.Address{Addr: "15555550100"}, "", Address{"15555550100", "+15555550100"}},
		{timeline.Address{Addr: "4155550100"}, "", Address{"4155550100", "4155550100"}},
		{timeline.Address{TON: smpp.TONInternational, Addr: "81234"}, "", Address{"81234", "81234"}},
		{timeline.Address{TON: smpp.TONAlphanumeric, Addr: "Caf\xe9"}, "", Address{"Café", "Café"}},
		{timeline.Address{Addr: handset}, "07700900456", Address{"07700900456", "07700900456"}},
		{timeline.Address{Addr: handset}, "+" + handset, Address{"+" + handset, "+" + handset}},
		{timeline.Address{}, "", Address{}},
	} {
		rig.Equal(t, fmt.Sprint(c.address, c.rewritten), addressOf(c.address, c.rewritten), c.want)
	}
}
