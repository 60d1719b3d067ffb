package config

import (
	"fmt"
	"regexp"
	"strings"
)

// Twilio is an [account.twilio] table.
type Twilio struct {
	SID              string `toml:"sid" required:"true" doc:"Its account sid: AC and 32 hexadecimal digits. Its password is the auth token."`
	SigningToken     Secret `toml:"signing_token" doc:"The token that signs callbacks. The default is the password, so this is needed only if the file has the password as a hash."`
	SigningTokenFile string `toml:"signing_token_file" secret:"SigningToken" doc:"A file that holds that token."`
	SigningTokenEnv  string `toml:"signing_token_env" secret:"SigningToken" doc:"An environment variable that holds that token."`
	StatusURL        Secret `toml:"status_url" doc:"The URL that gets the status callbacks of messages that have no StatusCallback."`
	StatusURLEnv     string `toml:"status_url_env" secret:"StatusURL" doc:"An environment variable that holds status_url."`
	InboundURL       Secret `toml:"inbound_url" doc:"The URL that gets the account's inbound messages in Twilio's format, and may answer with TwiML. A matching service takes precedence over it, and it takes precedence over the webhook and binds."`
	InboundURLEnv    string `toml:"inbound_url_env" secret:"InboundURL" doc:"An environment variable that holds inbound_url."`
	InboundMethod    string `toml:"inbound_method" default:"post" enum:"get post" doc:"How inbound_url is called."`
}

// TwilioToken returns what signs the account's callbacks in Twilio's form, or "" if nothing can.
func (a *Account) TwilioToken() Secret {
	switch {
	case a.Twilio == nil:
		return ""
	case a.Twilio.SigningToken != "" || a.Password.IsHash():
		return a.Twilio.SigningToken
	}
	return a.Password
}

var twilioSID = regexp.MustCompile(`^AC[0-9a-fA-F]{32}$`)

func (l *loader) checkTwilio(a *Account, at place) {
	t := a.Twilio
	if t == nil {
		return
	}
	t.SID = strings.TrimSpace(t.SID)
	if t.SID != "" && !twilioSID.MatchString(t.SID) {
		l.fault(at.key("sid"), `sid must be AC and 32 hexadecimal digits; copy it from Twilio, or make one with: echo "AC$(openssl rand -hex 16)"`)
	}
	if t.SigningToken.IsHash() {
		l.fault(at.key("signing_token"), "signing_token is a hash, which cannot sign; give the token itself, or use signing_token_file")
	}
	for i, target := range [...]Secret{t.StatusURL, t.InboundURL} {
		switch key := [...]string{"status_url", "inbound_url"}[i]; {
		case target == "":
		case target.isKnown() && !IsCallable(string(target)):
			l.fault(at.key(key), key+` must be a URL, such as "https://example.com/sms"`)
		case a.Password.IsHash() && t.SigningToken == "":
			l.fault(at.key(key), "calls to "+key+" are signed with the password, of which only a hash is known; give the password itself, or set signing_token")
		}
	}
}

// checkSIDs requires that each sid is one account's, and warns of one whose callbacks cannot be signed.
func (l *loader) checkSIDs(c *Config) {
	owners := make(map[string]string)
	for i := range c.Accounts {
		a := &c.Accounts[i]
		if a.Twilio == nil || a.Twilio.SID == "" {
			continue
		}
		at := l.top().item("account", i, a.Name).key("twilio").key("sid")
		if a.TwilioToken() == "" {
			c.Warnings = append(c.Warnings, l.describe(at,
				"a StatusCallback will be refused, since only a hash of the password is known; give the password itself, or set signing_token"))
		}
		if other, taken := owners[a.Twilio.SID]; taken {
			l.fault(at, fmt.Sprintf("account %q already has this sid; give each account its own", other))
		}
		owners[a.Twilio.SID] = a.Name
	}
}
