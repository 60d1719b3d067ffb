package config

import (
	"encoding/base64"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
)

// Exchange holds the keys of an account that concern HTTP calls, replies and escalation.
type Exchange struct {
	Sender string `toml:"sender" doc:"The sender of an HTTP request that names none. The default is the first of its numbers."`

	Webhook                   Secret   `toml:"webhook" doc:"The URL that is called with its delivery receipts (DLR), its inbound messages and the outcomes of its groups."`
	WebhookEnv                string   `toml:"webhook_env" secret:"Webhook" doc:"An environment variable that holds the webhook's URL."`
	WebhookRestricted         bool     `toml:"webhook_restricted" doc:"Whether the webhook must be allowed by callback_allow, like a URL in a request. This is set when the account chooses its own webhook."`
	WebhookEvents             []string `toml:"webhook_events" doc:"Which of status, inbound, group, balance, pumping and opt_out go to the webhook. The default is all but opt_out. Inbound messages otherwise go to its SMPP binds."`
	WebhookSecret             Secret   `toml:"webhook_secret" doc:"The key that signs webhooks: whsec_ and 24 to 64 random bytes in base64."`
	WebhookSecretFile         string   `toml:"webhook_secret_file" secret:"WebhookSecret" doc:"A file that holds the key."`
	WebhookSecretEnv          string   `toml:"webhook_secret_env" secret:"WebhookSecret" doc:"An environment variable that holds webhook_secret."`
	WebhookPreviousSecret     Secret   `toml:"webhook_previous_secret" doc:"The old signing key, while you change webhook_secret. Webhooks are then signed with both."`
	WebhookPreviousSecretFile string   `toml:"webhook_previous_secret_file" secret:"WebhookPreviousSecret" doc:"A file that holds the previous key."`
	WebhookPreviousSecretEnv  string   `toml:"webhook_previous_secret_env" secret:"WebhookPreviousSecret" doc:"An environment variable that holds webhook_previous_secret."`
	WebhookTimeout            Duration `toml:"webhook_timeout" default:"15s" min:"10ms" max:"5m" doc:"How long a webhook or callback may take to answer."`
	WebhookRetry              Duration `toml:"webhook_retry" default:"3d" min:"1ms" max:"30d" doc:"How long a webhook or callback that fails is tried again."`
	CallbackAllow             []Reach  `toml:"callback_allow" doc:"Where a callback URL in a request may point: addresses, networks, host names, and the word public for any public address. The default is public, plus loopback while HTTP listens only on loopback."`

	Replies      bool     `toml:"replies" default:"true" doc:"Whether a reply to one of its messages goes to this account, even if another account has the number. A reply to a message that awaits an answer always does."`
	Escalation   string   `toml:"escalation" doc:"The escalation policy for each of its messages that names none."`
	OptOut       bool     `toml:"opt_out" doc:"Whether a handset that sends a stop word gets no more of its messages."`
	StopWords    []string `toml:"stop_words" doc:"Replaces the stop words: STOP, STOPALL, STOP ALL, UNSUBSCRIBE, CANCEL, END, QUIT, OPTOUT, OPT OUT, REVOKE and ARRET."`
	DeclineWords []string `toml:"decline_words" doc:"Stop words, such as CANCEL and END, that mean only no when they answer an open question, and then do not opt the handset out. STOP cannot be one of them."`
	StartWords   []string `toml:"start_words" doc:"Replaces the words that lift an opt-out: START, UNSTOP and SUBSCRIBE."`

	Sendsms  Sendsms   `toml:"sendsms" doc:"Optional settings for Kannel's sendsms interface. Every account can use that interface without them."`
	Twilio   *Twilio   `toml:"twilio" doc:"Lets the account use Twilio's Messages API."`
	Services []Service `toml:"service" doc:"Handles some of the account's inbound messages, like Kannel's sms-service. It takes precedence over the account's webhook and binds."`
}

// The values of [Exchange.WebhookEvents].
const (
	StatusEvents  = "status"
	InboundEvents = "inbound"
	GroupEvents   = "group"
	OptOutEvents  = "opt_out"
	BalanceEvents = "balance"
	PumpingEvents = "pumping"
)

var allEvents = []string{StatusEvents, InboundEvents, GroupEvents, OptOutEvents, PumpingEvents, BalanceEvents}

// WebhookEvents returns every value that [Exchange.WebhookEvents] may have.
func WebhookEvents() []string { return slices.Clone(allEvents) }

// Hooks reports whether the account's webhook takes a kind of event.
func (x *Exchange) Hooks(events string) bool {
	if x.WebhookEvents == nil {
		return x.Webhook != "" && events != OptOutEvents // a receiver that was written before those may refuse them
	}
	return x.Webhook != "" && slices.Contains(x.WebhookEvents, events)
}

// IsCallable reports whether text is an absolute HTTP or HTTPS URL.
func IsCallable(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Hostname() != "" && (u.Scheme == "http" || u.Scheme == "https")
}

func isWebhookSecret(s Secret) bool {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(string(s), "whsec_"))
	return s == unread || (err == nil && len(key) >= 24 && len(key) <= 64)
}

func (l *loader) checkExchange(c *Config, a *Account, at place) {
	if a.Webhook.isKnown() && !IsCallable(string(a.Webhook)) {
		l.fault(at.key("webhook"), `webhook must be a URL, such as "https://example.com/sms"`)
	}
	if a.WebhookPreviousSecret != "" && !isWebhookSecret(a.WebhookPreviousSecret) {
		l.fault(at.key("webhook_previous_secret"), "webhook_previous_secret must be what webhook_secret was: whsec_ and 24 to 64 bytes in base64")
	}
	if (a.Webhook != "" || a.WebhookSecret != "" || a.WebhookPreviousSecret != "") && !isWebhookSecret(a.WebhookSecret) {
		l.fault(at.key("webhook_secret"), `webhooks are signed with webhook_secret; make one with: echo "whsec_$(head -c 32 /dev/urandom | base64)"`)
	}
	for i, typed := range a.WebhookEvents {
		a.WebhookEvents[i] = strings.ToLower(strings.TrimSpace(typed))
		if !slices.Contains(allEvents, a.WebhookEvents[i]) {
			l.fault(at.key("webhook_events"), fmt.Sprintf("%q is no kind of event; use status, inbound, group, balance, pumping or opt_out", typed))
		}
	}
	a.ValiditySet = l.has(at.key("validity"))
	if a.CallbackAllow == nil {
		a.CallbackAllow = defaultReach(c.onLoopback())
	}
	if i := slices.IndexFunc(a.Numbers, func(p Pattern) bool { return !p.Prefix }); a.Sender == "" && i >= 0 {
		a.Sender = a.Numbers[i].Key
	}
	if a.Escalation != "" && c.Policy(a.Escalation) == nil {
		l.fault(at.key("escalation"), fmt.Sprintf("there is no [[escalation]] named %q; add it or correct the name", a.Escalation))
	}
	if a.StopWords == nil {
		a.StopWords = []string{"STOP", "STOPALL", "STOP ALL", "UNSUBSCRIBE", "CANCEL", "END", "QUIT", "OPTOUT", "OPT OUT", "REVOKE", "ARRET", "ARRÊT"}
	}
	if a.StartWords == nil {
		a.StartWords = []string{"START", "UNSTOP", "SUBSCRIBE"}
	}
	l.checkPhrases(a.StopWords, at.key("stop_words"))
	l.checkPhrases(a.StartWords, at.key("start_words"))
	l.checkPhrases(a.DeclineWords, at.key("decline_words"))
	if slices.Contains(a.DeclineWords, "STOP") {
		l.fault(at.key("decline_words"), "STOP always opts a handset out; remove it from decline_words")
	}
	l.checkSendsms(&a.Sendsms, at.key("sendsms"))
	l.checkTwilio(a, at.key("twilio"))
	for i := range a.Services {
		l.checkService(&a.Services[i], at.item("service", i, a.Services[i].Name))
	}
}

// onLoopback reports whether no account can make an HTTP request from another machine.
func (c *Config) onLoopback() bool {
	addresses := []string{c.HTTP.Listen, c.Admin.Listen}
	for _, t := range []*ServerTLS{c.HTTP.TLS, c.Admin.TLS} {
		if t != nil {
			addresses = append(addresses, t.Listen)
		}
	}
	return !slices.ContainsFunc(addresses, func(address string) bool {
		host, _, _ := net.SplitHostPort(address)
		return address != "" && !isLoopback(host)
	})
}
