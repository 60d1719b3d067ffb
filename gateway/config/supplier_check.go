package config

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/smpp/text"
)

// A keyUse says whether a key has a value other than its default.
type keyUse struct {
	key string
	set bool
}

func hasAny(list, wanted []string) bool {
	return slices.ContainsFunc(wanted, func(name string) bool { return slices.Contains(list, name) })
}

// baseURL checks an address to which paths are added. The fault does not quote it, since it may hold a password.
func (l *loader) baseURL(typed, key string, at place) string {
	base := strings.TrimRight(strings.TrimSpace(typed), "/")
	u, err := url.Parse(base)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" || u.User != nil || strings.ContainsAny(base, "?# ") {
		l.fault(at.key(key), fmt.Sprintf(`write %s as a scheme and a host, such as "https://sms.example.com", with no login and no query`, key))
	}
	return base
}

func (l *loader) checkPublicURL(h *HTTP) {
	if h.PublicURL != "" {
		h.PublicURL = l.baseURL(h.PublicURL, "public_url", l.top().key("http"))
	}
}

// checkKindsKeys refuses the keys that would do nothing for a carrier's kind.
func (l *loader) checkKindsKeys(c *Carrier, at place) {
	own := strings.Fields(kindOf(c.Kind).keys)
	uses := []keyUse{
		{"account_sid", c.AccountSID != ""}, {"messaging_service", c.MessagingService != ""}, {"signature_secret", c.SignatureSecret != ""},
		{"signature_method", c.SignatureMethod != ""}, {"callback_secret", c.CallbackSecret != ""}, {"split", c.Split},
		{"request", c.Request != nil}, {"answer", c.Answer != nil}, {"callback", c.Callback != nil}, {"inbound", c.Inbound != nil}, {"poll", c.Poll != nil},
		{"poll_after", c.PollAfter.Duration != 0 && c.FirstPoll() == 0},
	}
	if c.OverHTTP() {
		uses = append(uses, smppKeys(c)...)
	} else {
		uses = append(uses, keyUse{"url", c.URL != ""}, keyUse{"user", c.User != ""})
	}
	for _, use := range uses {
		if use.set && !slices.Contains(own, use.key) {
			l.fault(at.key(use.key), fmt.Sprintf("%s does not apply to a carrier of the kind %s; remove it, or correct kind", use.key, cmp.Or(c.Kind, "smpp")))
		}
	}
}

func smppKeys(c *Carrier) []keyUse {
	return []keyUse{
		{"address", c.Address != ""}, {"addresses", len(c.Addresses) > 0}, {"receiver_address", c.ReceiverAddress != ""},
		{"system_id", c.SystemID != ""}, {"system_type", c.SystemType != ""}, {"address_range", c.AddressRange != ""},
		{"version", c.Version != "3.4"}, {"mode", c.Mode != "transceiver"}, {"alphabet", c.Alphabet != text.GSM},
		{"long_messages", c.LongMessages != text.UDH8}, {"shift_tables", c.ShiftTables}, {"sender_alphabet", c.SenderAlphabet != "as-is"},
		{"esm_mode", c.ESMMode != nil}, {"tlvs", len(c.TLVs) > 0},
		{"source_ton", c.SourceTON != nil}, {"source_npi", c.SourceNPI != nil}, {"dest_ton", c.DestTON != nil}, {"dest_npi", c.DestNPI != nil},
	}
}

// checkSupplier checks a carrier that is reached over HTTP. It comes before its receipts are checked.
func (l *loader) checkSupplier(all *Config, c *Carrier, at place) {
	kind := kindOf(c.Kind)
	c.URL = cmp.Or(c.URL, kind.url)
	if c.URL == "" {
		l.fault(at.key("url"), `url is missing; add the supplier's scheme and host, as in url = "https://sms.example.com"`)
	} else {
		c.URL = l.baseURL(c.URL, "url", at)
	}
	c.User = strings.TrimSpace(c.User)
	if c.User == "" && kind.user != "" {
		l.fault(at.key("user"), "user is missing; add it, with the supplier's "+kind.user)
	}
	if c.Password == "" && kind.password != "" {
		l.fault(at.key("password"), "password is missing; add it or password_file, with the supplier's "+kind.password)
	}
	if c.Kind == "twilio" && strings.HasPrefix(c.User, "SK") && (c.AccountSID == "" || (c.SignatureSecret == "" && all.HTTP.PublicURL != "")) {
		l.fault(at.key("user"), "user is an API key; add account_sid and, for callbacks, signature_secret with the account's auth token")
	}
	if c.Kind == "http" {
		l.checkForms(&c.Supplier, at)
	}
	if c.FinalErrors == nil {
		c.FinalErrors = kind.finalErrors
	}
	c.Receipts.IDs = cmp.Or(c.Receipts.IDs, correlate.Same)
	c.Receipts.Unflagged = false // a callback says what it is
	l.checkCallback(all, c, at)
}

var callbackSecret = regexp.MustCompile(`^[\w-]{16,64}$`)

// checkCallback works out the address that a supplier calls back.
func (l *loader) checkCallback(all *Config, c *Carrier, at place) {
	kind := kindOf(c.Kind)
	if c.CallbackSecret != "" && c.CallbackSecret != unread && !callbackSecret.MatchString(string(c.CallbackSecret)) {
		l.fault(at.key("callback_secret"), "use a callback_secret of 16 to 64 letters, digits, - and _")
	}
	callsBack := c.Kind != "http" || c.Callback != nil || c.Inbound != nil
	if all.HTTP.PublicURL == "" || !callsBack {
		if c.FirstPoll() == 0 {
			all.Warnings = append(all.Warnings, l.describe(at.key("kind"),
				"it can neither call back nor be asked for a status, so its messages stay sent and end as unknown; callbacks need public_url in [http]"))
		}
		return
	}
	address := all.HTTP.PublicURL + CallbackPath + url.PathEscape(c.Name)
	if !kind.signs {
		if c.CallbackSecret == "" && c.Password == "" {
			l.fault(at.key("callback_secret"), "callbacks need a secret; add callback_secret, or password")
		}
		c.CallbackKey = cmp.Or(c.CallbackSecret, keyFromPassword(c))
		address += "/" + string(c.CallbackKey)
	}
	if kind.maxCallback > 0 && len(address) > kind.maxCallback {
		l.fault(at.key("name"), fmt.Sprintf("its callback address has %d characters, and the supplier takes %d; shorten name, public_url or callback_secret",
			len(address), kind.maxCallback))
	}
	c.CallbackURL = Secret(address)
}

// keyFromPassword gives the same on every node and after every restart, with nothing to store.
func keyFromPassword(c *Carrier) Secret {
	mac := hmac.New(sha256.New, []byte(c.Password))
	_, _ = fmt.Fprintf(mac, "smsgw callback\n%s\n%s", c.Name, c.User) // a hash takes any write
	return Secret(hex.EncodeToString(mac.Sum(nil)[:12]))
}
