package config

import (
	"regexp"
	"strings"
	"time"
)

// Supplier holds the keys of a carrier that is reached over HTTP.
type Supplier struct {
	Kind string `toml:"kind" enum:"smpp twilio vonage infobip kannel http" doc:"How it is reached. The default is smpp; all others are HTTP. The kind http is described by the tables request, answer, callback, inbound and poll."`
	URL  string `toml:"url" doc:"Over HTTP: its scheme and host. The default is the supplier's own; kannel and http have none."`
	User string `toml:"user" doc:"Over HTTP: Twilio's account sid or API key, Vonage's api_key, or the user name. The token, secret or API key goes in password."`

	AccountSID       string `toml:"account_sid" doc:"For twilio: the account sid, if user is an API key."`
	MessagingService string `toml:"messaging_service" doc:"For twilio: the sid of a messaging service to send through."`

	SignatureSecret     Secret `toml:"signature_secret" doc:"For vonage: if set, each callback must be signed with it. For twilio: the account's auth token, if password is an API key's secret."`
	SignatureSecretFile string `toml:"signature_secret_file" secret:"SignatureSecret" doc:"A file that holds the signature secret."`
	SignatureSecretEnv  string `toml:"signature_secret_env" secret:"SignatureSecret" doc:"An environment variable that holds signature_secret."`
	SignatureMethod     string `toml:"signature_method" enum:"md5hash md5 sha1 sha256 sha512" doc:"For vonage: the method that is set in its dashboard. The default is md5hash; the others are HMACs."`
	CallbackSecret      Secret `toml:"callback_secret" doc:"Over HTTP: the secret part of the URL that the supplier calls back, of 16 to 64 letters, digits, - and _. The default is derived from the password, and so changes with it."`
	CallbackSecretFile  string `toml:"callback_secret_file" secret:"CallbackSecret" doc:"A file that holds the callback secret."`
	CallbackSecretEnv   string `toml:"callback_secret_env" secret:"CallbackSecret" doc:"An environment variable that holds callback_secret."`

	Split     bool     `toml:"split" doc:"For kannel and http: whether the gateway cuts a long text into parts with a header. The default is to send it whole."`
	PollAfter Duration `toml:"poll_after" min:"1ms" doc:"How long to wait for a final callback before the gateway asks the supplier for the status, if the supplier supports that. The default is 15s, or 2s without public_url."`

	Request  *RequestForm  `toml:"request" doc:"For the kind http: the request that sends a message."`
	Answer   *AnswerForm   `toml:"answer" doc:"For the kind http: how the answer to that request is read. Without it, any 2xx is acceptance."`
	Callback *CallbackForm `toml:"callback" doc:"For the kind http: how a status callback is read."`
	Inbound  *InboundForm  `toml:"inbound" doc:"For the kind http: how a callback with a handset's message is read."`
	Poll     *PollForm     `toml:"poll" doc:"For the kind http: how to ask for a message's status."`

	// CallbackURL is where it calls back with statuses and handsets' messages. It is empty without public_url.
	CallbackURL Secret `toml:"-"`
	// CallbackKey is the secret at the end of that address. It is empty for a kind whose callbacks are always signed.
	CallbackKey Secret `toml:"-"`
}

// OverHTTP reports whether the carrier is reached over HTTP, and not by SMPP.
func (s *Supplier) OverHTTP() bool { return s.Kind != "" && s.Kind != "smpp" }

// CallbackPath begins the path of every callback. The carrier's name and its CallbackKey follow.
const CallbackPath = "/callbacks/"

// RequestForm is the [carrier.request] table.
type RequestForm struct {
	Method  string              `toml:"method" default:"post" enum:"get post put" doc:"The HTTP method."`
	Path    Template            `toml:"path" required:"true" doc:"The path and the query, with placeholders such as {{to}}, {{text}} and {{password}}."`
	Format  string              `toml:"format" default:"json" enum:"json form xml text" doc:"The type of the body, which decides how values are escaped in it."`
	Body    Template            `toml:"body" doc:"The body, with placeholders."`
	Headers map[string]Template `toml:"headers" doc:"Further headers, with placeholders. They are also sent when a status is asked for."`
}

// AnswerForm is the [carrier.answer] table.
type AnswerForm struct {
	ID        string `toml:"id" doc:"The field that has the supplier's id, such as messages.id. Without it or id_pattern, callbacks must quote {{reference}}."`
	IDPattern string `toml:"id_pattern" doc:"In place of id: a regular expression whose first group finds the id in the body."`
	Status    string `toml:"status" doc:"The field that says whether the message was taken. The four patterns are tried on it or, without it, on the whole body."`
	Reason    string `toml:"reason" doc:"The field that explains a refusal."`
	Accepted  string `toml:"accepted" doc:"A regular expression for a message that was taken. An answer that no pattern matches is then a permanent refusal."`
	Rejected  string `toml:"rejected" doc:"A regular expression for a permanent refusal of the message. It is tried before the next two."`
	Temporary string `toml:"temporary" doc:"A regular expression for a refusal that is to be tried again."`
	Account   string `toml:"account" doc:"A regular expression for a fault of your account, such as no funds. Messages then wait, or go to another carrier."`
}

// CallbackForm is the [carrier.callback] table.
type CallbackForm struct {
	List   string `toml:"list" doc:"The field that lists several statuses. The other fields are then within each."`
	ID     string `toml:"id" required:"true" doc:"The field that has the message's id."`
	Status string `toml:"status" required:"true" doc:"The field that has its status. Map unusual values with states in [carrier.receipts]."`
	Error  string `toml:"error" doc:"The field that has an error code."`
	To     string `toml:"to" doc:"The field that has the handset's number."`
	Reply  string `toml:"reply" doc:"The body of the answer to each callback, if the supplier wants one."`
}

// InboundForm is the [carrier.inbound] table.
type InboundForm struct {
	List string `toml:"list" doc:"The field that lists several messages. The other fields are then within each."`
	ID   string `toml:"id" doc:"The field that has the supplier's id, by which a repeated callback is recognised."`
	From string `toml:"from" required:"true" doc:"The field that has the handset's number."`
	To   string `toml:"to" required:"true" doc:"The field that has your number."`
	Text string `toml:"text" required:"true" doc:"The field that has the text."`
}

// PollForm is the [carrier.poll] table.
type PollForm struct {
	Path   Template `toml:"path" required:"true" doc:"The path and the query of a GET, with {{id}} for the message's id."`
	Status string   `toml:"status" required:"true" doc:"The field of the answer that has the status."`
	Error  string   `toml:"error" doc:"The field that has an error code."`
}

// A Template is text with placeholders, which are written as {{name}}.
type Template string

var placeholder = regexp.MustCompile(`\{\{ *\w+ *\}\}`)

// Fill replaces each placeholder by its value. What a value holds is not searched for more.
func (t Template) Fill(value func(name string) string) string {
	return placeholder.ReplaceAllStringFunc(string(t), func(found string) string { return value(strings.Trim(found, "{ }")) })
}

func (t Template) names() (names []string) {
	t.Fill(func(name string) string {
		names = append(names, name)
		return ""
	})
	return names
}

// Uses reports whether the request has any of these placeholders.
func (r *RequestForm) Uses(names ...string) (used bool) {
	for _, t := range []Template{r.Path, r.Body} {
		used = used || hasAny(t.names(), names)
	}
	for _, t := range r.Headers {
		used = used || hasAny(t.names(), names)
	}
	return used
}

// A supplierKind is what the checks must know of one kind of carrier. Package httpout has its requests.
type supplierKind struct {
	url         string // the supplier's own
	user        string // what it calls the user, if it needs one
	password    string // likewise
	keys        string // those of Supplier that only some kinds have
	signs       bool   // its callbacks are always signed, so their address needs no secret
	polls       bool   // it can be asked for a status
	maxCallback int    // the longest address that it calls back; zero for no limit
	finalErrors []string
}

func kindOf(name string) supplierKind {
	switch name {
	case "twilio":
		return supplierKind{
			url: "https://api.twilio.com", user: "account sid", password: "auth token", signs: true, polls: true,
			keys:        "account_sid messaging_service signature_secret",
			finalErrors: []string{"21610", "30004", "30450", "30453"}, // STOP, blocked, and two for pumping
		}
	case "vonage":
		return supplierKind{
			url: "https://rest.nexmo.com", user: "api_key", password: "api_secret", maxCallback: 100,
			keys: "signature_secret signature_method callback_secret",
		}
	case "infobip":
		return supplierKind{url: "https://api.infobip.com", password: "API key", polls: true, keys: "callback_secret"}
	case "kannel":
		return supplierKind{user: "sendsms user name", password: "sendsms password", keys: "callback_secret split"}
	case "http":
		return supplierKind{keys: "callback_secret split request answer callback inbound poll"}
	default:
		return supplierKind{}
	}
}

// The defaults of poll_after. Twilio gives up on a callback after 15 seconds.
const (
	pollAfterCallbacks = 15 * time.Second
	pollAfterAlone     = 2 * time.Second
)

// FirstPoll returns how long after it took a message the carrier is asked for its status, or zero if it cannot be asked.
func (s *Supplier) FirstPoll() time.Duration {
	switch {
	case !kindOf(s.Kind).polls && s.Poll == nil:
		return 0
	case s.PollAfter.Duration != 0:
		return s.PollAfter.Duration
	case s.CallbackURL == "" || (s.Poll != nil && s.Callback == nil):
		return pollAfterAlone
	default:
		return pollAfterCallbacks
	}
}
