package httpout

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/capture"
)

const (
	masked = "********"
	// As much as is kept of one request or answer.
	maxKeptFields = 64
	maxKeptBytes  = 4 << 10
	maxKeptValue  = 1 << 10
)

// plainNames are the fields that never hold what a message says, by the last word of their path in lower case.
// Any other may, so it is hidden wherever text is.
const plainNames = `to from sender destination msisdn id sid messagesid smssid messageid message-id bulkid accountsid account_sid
	messagingservicesid reference client-ref callback statuscallback dlr-url dlr-mask url status messagestatus smsstatus groupid groupname name
	code errorcode error_code err-code more_info type coding charset validity validityperiod ttl num_segments numsegments message-count
	messagecount concat concat-ref concat-total concat-part price price_unit message-price pricepermessage currency network network-code mccmnc
	date_created date_sent date_updated sentat doneat receivedat message-timestamp scts`

// secretWords mark a field as a secret by its name, since a template may have one written out.
var secretWords = []string{"pass", "pwd", "secret", "token", "auth", "apikey", "api_key", "api-key"}

// evidence makes what is kept of a supplier's requests and answers.
type evidence struct {
	secrets []string // the longest first, since one may begin with another
	plain   map[string]bool
}

func newEvidence(c *config.Connection) evidence {
	var secrets []string
	for _, secret := range []config.Secret{c.Password, c.SignatureSecret, c.CallbackKey} {
		if s := string(secret); s != "" {
			secrets = append(secrets, s, url.QueryEscape(s), url.PathEscape(s))
		}
	}
	if c.Password != "" {
		secrets = append(secrets, basic(c))
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	e := evidence{secrets: slices.Compact(secrets), plain: make(map[string]bool)}
	if c.Kind != "http" { // whose fields may mean anything
		for name := range strings.FieldsSeq(plainNames) {
			e.plain[name] = true
		}
	}
	for _, path := range plainPaths(&c.Supplier) {
		e.plain[lastWord(path)] = path != ""
	}
	return e
}

// plainPaths returns the fields that the tables of the kind http name for anything but a text.
func plainPaths(s *config.Supplier) (paths []string) {
	if a := s.Answer; a != nil {
		paths = append(paths, a.ID, a.Status)
	}
	if c := s.Callback; c != nil {
		paths = append(paths, c.ID, c.Status, c.Error, c.To)
	}
	if in := s.Inbound; in != nil {
		paths = append(paths, in.ID, in.From, in.To)
	}
	if p := s.Poll; p != nil {
		paths = append(paths, p.Status, p.Error)
	}
	return paths
}

func lastWord(path string) string { return strings.ToLower(path[strings.LastIndexByte(path, '.')+1:]) }

func (e evidence) withoutSecrets(s string) string {
	for _, secret := range e.secrets {
		s = strings.ReplaceAll(s, secret, masked)
	}
	return s
}

// fields lists the first values within root, under their paths.
func (e evidence) fields(root field) capture.HTTPFields {
	kept := capture.HTTPFields{List: make([]capture.HTTPField, 0, min(len(root.fields), maxKeptFields))}
	room := maxKeptBytes
	var walk func(prefix string, fields []field)
	walk = func(prefix string, fields []field) {
		for _, f := range fields {
			if len(kept.List) == maxKeptFields || room <= 0 {
				kept.Cut = true
				return
			}
			path := shorten(e.withoutSecrets(f.name), 64)
			if prefix != "" {
				path = prefix + "." + path
			}
			if strings.TrimSpace(f.value) != "" {
				one := e.field(path, f.value)
				kept.List = append(kept.List, one)
				kept.Cut = kept.Cut || len(f.value) > maxKeptValue
				room -= len(one.Name) + len(one.Value)
			}
			walk(path, f.fields)
		}
	}
	walk("", root.fields)
	return kept
}

func (e evidence) field(path, value string) capture.HTTPField {
	name := lastWord(path)
	if name == "key" || slices.ContainsFunc(secretWords, func(word string) bool { return strings.Contains(name, word) }) {
		return capture.HTTPField{Name: path, Value: masked}
	}
	return capture.HTTPField{Name: path, Value: shorten(e.withoutSecrets(value), maxKeptValue), MayBeText: !e.plain[name]}
}

// shorten returns valid UTF-8 of about so many bytes at most. It keeps no hold on a larger string that s is part of.
func shorten(s string, most int) string {
	if len(s) > most {
		return strings.ToValidUTF8(s[:most], "") + "…"
	}
	return strings.Clone(strings.ToValidUTF8(s, "\uFFFD"))
}
