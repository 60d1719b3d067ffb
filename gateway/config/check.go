package config

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/smpp/text"
)

// check holds the rules that span keys, and builds what is derived from them.
func (l *loader) check(c *Config) {
	top := place{}
	l.checkRetention(&c.Retention, top.key("retention"))
	l.checkListeners(c)
	l.checkPasswords(c)
	if c.Elasticsearch != nil {
		l.checkElasticsearch(c.Elasticsearch, top.key("elasticsearch"))
	}
	if c.Cluster != nil {
		l.checkCluster(c, top.key("cluster"))
	}
	accounts, carriers := make(map[string]bool), make(map[string]bool)
	claims := make(map[claim]string)
	for i := range c.Accounts {
		at := top.item("account", i, c.Accounts[i].Name)
		l.checkName(c.Accounts[i].Name, accounts, at)
		l.checkAccount(c, &c.Accounts[i], claims, at)
		l.checkExchange(c, &c.Accounts[i], at)
	}
	for i := range c.Carriers {
		at := top.item("carrier", i, c.Carriers[i].Name)
		l.checkName(c.Carriers[i].Name, carriers, at)
		l.checkCarrier(c, &c.Carriers[i], at)
	}
	for i := range c.Routes {
		l.checkRoute(&c.Routes[i], accounts, carriers, top.item("route", i, c.Routes[i].Name))
	}
	l.checkEscalations(c, accounts)
	for i, o := range c.Operators { // last, because they share the accounts' HTTP user names
		l.checkName(o.Name, accounts, top.item("operator", i, o.Name))
	}
}

func (l *loader) report(at place, err error) {
	switch _, unreadable := errors.AsType[*fs.PathError](err); {
	case err == nil || l.excuses(at, err):
	case unreadable:
		l.fault(at, err.Error()+"; correct the path, or let the gateway's user read the file")
	default:
		l.fault(at, err.Error())
	}
}

func (l *loader) checkName(name string, taken map[string]bool, at place) {
	odd := func(r rune) bool { return r == ':' || unicode.IsSpace(r) || !unicode.IsPrint(r) }
	if len(name) > 64 || strings.ContainsFunc(name, odd) {
		l.fault(at.key("name"), "use a name of up to 64 characters, without spaces or colons")
	} else if taken[name] {
		l.fault(at.key("name"), "this name is already taken; choose another")
	}
	taken[name] = true
}

func (l *loader) checkRetention(r *Retention, at place) {
	if r.FinalState.Duration <= r.History.Duration {
		return
	}
	if l.has(at.key("final_state")) {
		l.fault(at.key("final_state"), "final_state is longer than history, and is part of it; shorten it or lengthen history")
	}
	r.FinalState = r.History
}

var indexName = regexp.MustCompile(`^[a-z0-9][a-z0-9_.-]{0,199}$`)

func (l *loader) checkElasticsearch(e *Elasticsearch, at place) {
	for _, address := range e.Addresses {
		if u, err := url.Parse(address); err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
			l.fault(at.key("addresses"), `each address must be a URL, such as "https://localhost:9200"`)
		} else if u.User != nil {
			l.fault(at.key("addresses"), "an address holds a user or password; move them to username and password")
		}
	}
	if !indexName.MatchString(e.Index) {
		l.fault(at.key("index"), fmt.Sprintf("index is %q; use lower-case letters, digits, dots, dashes and underscores", e.Index))
	}
	if (e.Username == "") != (e.Password == "") || (e.APIKey != "" && e.Username != "") {
		l.fault(at, "set either username and password, or api_key")
	}
	if e.CAFile != "" {
		var err error
		_, e.CA, err = loadPool(e.CAFile)
		l.report(at.key("ca_file"), err)
	}
}

// A claim is an account's right to inbound messages.
type claim struct {
	number  Pattern
	keyword string
}

func (l *loader) checkAccount(c *Config, a *Account, claims map[claim]string, at place) {
	l.checkAlphabet(a.Alphabet, at)
	l.checkPinning(c, a, at)
	if a.CertificateName != "" && (c.SMPP.TLS == nil || c.SMPP.TLS.ClientCAFile == "") && (c.HTTP.TLS == nil || c.HTTP.TLS.ClientCAFile == "") {
		l.fault(at.key("certificate_name"), "no listener asks for a client certificate; set client_ca_file in [smpp.tls]")
	}
	for i, word := range a.Keywords {
		if a.Keywords[i] = strings.ToUpper(strings.TrimSpace(word)); len(strings.Fields(word)) != 1 {
			l.fault(at.key("keywords"), fmt.Sprintf("the keyword %q is not one word; list each word by itself", word))
		}
	}
	for _, number := range orZero(a.Numbers) {
		for _, keyword := range orZero(a.Keywords) {
			this := claim{number, keyword}
			if other, ok := claims[this]; ok && other != a.Name && this != (claim{}) {
				l.fault(at.key("numbers"), fmt.Sprintf("account %q already gets %q; give one of them another number or keyword",
					other, strings.TrimSpace(number.Key+" "+keyword)))
			}
			claims[this] = a.Name
		}
	}
}

func orZero[T any](list []T) []T {
	if len(list) == 0 {
		return make([]T, 1)
	}
	return list
}

func (l *loader) checkAlphabet(a text.Alphabet, at place) {
	if a == text.Binary {
		l.fault(at.key("alphabet"), "alphabet is binary; use gsm, gsm-packed, latin1, ascii or ucs2")
	}
}

func (l *loader) checkCarrier(all *Config, c *Carrier, at place) {
	if (c.Address == "") == (len(c.Addresses) == 0) {
		l.fault(at.key("address"), `set either address or addresses, as in address = "smsc.example.com:2775"`)
	}
	l.checkAlphabet(c.Alphabet, at)
	if c.Version == "3.3" {
		if !l.has(at.key("mode")) {
			c.Mode = "pair"
		}
		if c.Mode == "transceiver" || c.LongMessages > text.UDH16 || len(c.TLVs) > 0 {
			l.fault(at.key("version"), `SMPP 3.3 has no transceiver and no TLVs; use mode = "pair", long_messages = "udh8" and no tlvs`)
		}
	}
	if c.Binds*c.Window > 100_000 {
		l.fault(at.key("window"), "binds times window is over 100,000; lower one of them")
	}
	if c.ReceiverAddress != "" && c.Mode != "pair" {
		l.fault(at.key("receiver_address"), `receiver_address is only for a pair; add mode = "pair"`)
	}
	if len(c.Password) > 8 || len(c.SystemID) > 15 {
		all.Warnings = append(all.Warnings, l.describe(at.key("password"),
			"SMPP allows a system_id of 15 characters and a password of 8; yours are sent in full, which not every carrier takes"))
	}
	if c.TLS != nil {
		l.report(at.key("tls"), c.TLS.load())
	}
	l.checkTLVs(c.TLVs, at)
	l.checkReceipts(&c.Receipts, at.key("receipts"))
}

func (l *loader) checkTLVs(tlvs []TLV, at place) {
	for _, t := range tlvs {
		if wire := t.Wire(); (t.Text != "" && t.Hex.Bytes != nil) || len(wire.Value) > 1024 || text.IsContentTag(wire.Tag) {
			l.fault(at.key("tlvs"), fmt.Sprintf("tlv %#04x: give text or hex of up to 1024 octets, for a tag that does not carry the message", t.Tag))
		}
	}
}

func (l *loader) checkReceipts(r *Receipts, at place) {
	r.Dialect = correlate.Dialect{
		IDs: r.IDs, Errors: r.Errors, FlaggedOnly: !r.Unflagged, AnyDestination: !r.CheckDestination,
		States: make(map[string]timeline.State),
	}
	if r.Pattern != "" {
		pattern, err := regexp.Compile(r.Pattern)
		if err != nil {
			l.fault(at.key("pattern"), fmt.Sprintf("%v; correct the pattern, which has the syntax of RE2", err))
		} else if pattern.SubexpIndex("id") < 0 || pattern.SubexpIndex("stat") < 0 {
			l.fault(at.key("pattern"), `pattern needs groups named id and stat, as in '^(?P<id>\w+),(?P<stat>\d+)'`)
		}
		r.Dialect.Pattern = pattern
	}
	for word, name := range r.States {
		state, _ := timeline.ParseState(strings.ToLower(name))
		if state < timeline.Enroute || state > timeline.Unknown {
			l.fault(at.key("states").key(word), fmt.Sprintf(
				"%q is no state of a receipt; use delivered, undeliverable, expired, rejected, deleted, unknown, accepted or enroute", name))
		}
		r.Dialect.States[strings.ToUpper(word)] = state
	}
}

func (l *loader) checkRoute(r *Route, accounts, carriers map[string]bool, at place) {
	for _, name := range r.Accounts {
		if !accounts[name] {
			l.fault(at.key("accounts"), fmt.Sprintf("there is no account %q; add it or correct the name", name))
		}
	}
	for i, t := range r.Carriers {
		if !carriers[t.Name] {
			l.fault(at.key("carriers"), fmt.Sprintf("there is no carrier %q; add it or correct the name", t.Name))
		} else if slices.ContainsFunc(r.Carriers[:i], func(u Target) bool { return u.Name == t.Name }) {
			l.fault(at.key("carriers"), fmt.Sprintf("carrier %q is listed twice; use weight to give it a larger share", t.Name))
		}
	}
	if len(r.Sender) > 20 || strings.ContainsFunc(r.Sender, unicode.IsControl) {
		l.fault(at.key("sender"), "use a sender of up to 20 printable characters")
	}
	if len(r.AddPrefix) > 10 || strings.Trim(strings.TrimPrefix(r.AddPrefix, "+"), "0123456789#*") != "" {
		l.fault(at.key("add_prefix"), fmt.Sprintf("add_prefix is %q; use up to 10 digits, perhaps after a +", r.AddPrefix))
	}
	l.checkTLVs(r.TLVs, at)
}
