package httpout

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/twilio"
	"github.com/smsgw/smsgw/smpp/text"
)

// twilioKind is Twilio's Messages API. It carries only text, gives one id for all parts, and signs every callback.
type twilioKind struct{ *config.Connection }

const (
	// twilioRetries has Twilio repeat a callback after any failure, and not only a failed connection.
	twilioRetries = "#rc=5&rp=all"
	// twilioMaxValidity is the longest that a message stays in Twilio's own queue.
	twilioMaxValidity = 10 * time.Hour
)

func (twilioKind) abilities() Abilities { return Abilities{MaxText: twilio.MaxBody} }

func (k twilioKind) account() string { return url.PathEscape(cmp.Or(k.AccountSID, k.User)) }

func (k twilioKind) submit(m *Message) request {
	form := url.Values{"To": {m.To.E164}, "Body": {m.Text}}
	if m.From.E164 != "" {
		form.Set("From", m.From.E164)
	}
	if k.MessagingService != "" {
		form.Set("MessagingServiceSid", k.MessagingService)
	}
	if validity := m.validity(time.Second, twilioMaxValidity); validity > 0 {
		form.Set("ValidityPeriod", fmt.Sprint(int(validity.Round(time.Second).Seconds())))
	}
	if k.CallbackURL != "" {
		form.Set("StatusCallback", string(k.CallbackURL)+twilioRetries)
	}
	return request{method: http.MethodPost, target: twilio.MessagesPath(k.account()), header: headers("Basic "+basic(k.Connection), formType), body: form.Encode()}
}

func (twilioKind) judge(_ *Message, a *answer) verdict {
	reported := twilioStatus(a.get("sid"), a.get("status"), a.get("error_code"))
	v := verdict{fault: faultOf(a.status), code: a.get("code"), words: a.get("message")}
	switch {
	case a.ok() && reported.state.Failed():
		v = verdict{fault: badMessage, code: reported.code, words: cmp.Or(a.get("error_message"), reported.word)}
	case a.ok() && reported.id != "":
		return taken(reported.id)
	case a.ok() && v.code != "":
		v.fault = badMessage
	}
	switch code := twilioCode(v.code); code.Fault() {
	case twilio.FaultRecipient:
		v.fault = badMessage
	case twilio.FaultSender:
		v.fault = notServed
	case twilio.FaultAccount:
		v.fault = badAccount
	case twilio.FaultRate:
		v.fault = throttled
	case twilio.FaultServer:
		v.fault = unclear
		if code == twilio.Unavailable {
			v.fault = unavailable
		}
	default:
	}
	return v
}

func twilioCode(given string) twilio.Code {
	code, _ := strconv.Atoi(given) // zero is none
	return twilio.Code(code)
}

func twilioStatus(id, word, code string) status {
	state, known := twilio.Status(strings.ToLower(word)).State(twilioCode(code))
	if !known || !state.Final() {
		state = timeline.Enroute
	}
	return status{id: id, word: word, state: state, code: code}
}

func (twilioKind) inboundSuffix() string { return twilioRetries }

func (twilioKind) read(f field) notices {
	id := cmp.Or(f.get("MessageSid"), f.get("SmsSid"))
	word := cmp.Or(f.get("MessageStatus"), f.get("SmsStatus"))
	if word == "" || word == "receiving" || word == string(twilio.Received) {
		return notices{messages: []inbound{{id: id, from: international(f.get("From")), to: international(f.get("To")), content: text.New(f.text("Body"))}}}
	}
	s := twilioStatus(id, word, f.get("ErrorCode"))
	s.handset = f.get("To")
	return notices{statuses: []status{s}}
}

// verify builds the address from public_url, since a proxy may have changed the request's.
func (k twilioKind) verify(r *http.Request, body string, _ field) bool {
	address := string(k.CallbackURL)
	if r.URL.RawQuery != "" {
		address += "?" + r.URL.RawQuery
	}
	// A body that is not wholly a form could say what the signature does not cover.
	form, err := url.ParseQuery(body)
	if err != nil || strings.IndexAny(strings.TrimSpace(body), "{[<") == 0 {
		return false
	}
	return twilio.Verify(string(cmp.Or(k.SignatureSecret, k.Password)), address, form, r.Header.Get(twilio.SignatureHeader))
}

// reply is the TwiML that sends the handset nothing.
func (twilioKind) reply() (contentType, body string) {
	return "text/xml", `<?xml version="1.0" encoding="UTF-8"?><Response/>`
}

func (k twilioKind) poll(id string, _ time.Duration) []request {
	return []request{{method: http.MethodGet, target: twilio.MessagePath(k.account(), url.PathEscape(id)), header: headers("Basic "+basic(k.Connection), "")}}
}

func (twilioKind) readPoll(id string, answer field) []status {
	return []status{twilioStatus(id, answer.get("status"), answer.get("error_code"))}
}
