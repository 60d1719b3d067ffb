package config

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/smpp/text"
)

// A carrierIndex is what the other tables need to know of the carriers. Accounts share its maps.
type carrierIndex struct {
	systemIDs map[string]string // of every carrier, by its name
	smscs     map[string]string // the name of each that can send, by itself
}

func indexCarriers(carriers []Carrier) carrierIndex {
	index := carrierIndex{systemIDs: make(map[string]string), smscs: make(map[string]string)}
	for _, c := range carriers {
		index.systemIDs[c.Name] = c.SystemID
		if c.Mode != "receiver" {
			index.smscs[c.Name] = c.Name
		}
	}
	return index
}

// needCarrier reports a fault, and false, if no carrier has the name.
func (l *loader) needCarrier(name string, at place) bool {
	_, ok := l.carriers.systemIDs[name]
	if !ok {
		l.fault(at, fmt.Sprintf("there is no carrier %q; add it or correct the name", name))
	}
	return ok
}

func (l *loader) checkCarrier(all *Config, c *Carrier, at place) {
	if c.OverHTTP() {
		l.checkSupplier(all, c, at)
	} else {
		l.checkSMSC(all, c, at)
	}
	l.checkKindsKeys(c, at)
	if c.Binds*c.Window > 100_000 {
		l.fault(at.key("window"), "binds times window is over 100,000; lower one of them")
	}
	if c.TLS != nil {
		l.report(at.key("tls"), c.TLS.load())
	}
	l.checkRewrites(c.Rewrites, at)
	c.GatewayRewrites = all.Rewrites
	l.checkReceipts(&c.Receipts, at.key("receipts"))
}

// checkSMSC checks a carrier that is reached by SMPP.
func (l *loader) checkSMSC(all *Config, c *Carrier, at place) {
	if c.SystemID == "" {
		l.fault(at.key("system_id"), "system_id is missing; add it, with the user name that the carrier gave you. For a supplier over HTTP, set kind")
	}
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
	if c.ReceiverAddress != "" && c.Mode != "pair" {
		l.fault(at.key("receiver_address"), `receiver_address is only for a pair; add mode = "pair"`)
	}
	if len(c.Password) > 8 || len(c.SystemID) > 15 {
		all.Warnings = append(all.Warnings, l.describe(at.key("password"),
			"SMPP allows a system_id of 15 characters and a password of 8; yours are sent in full, which not every carrier takes"))
	}
	l.checkTLVs(c.TLVs, at)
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

func (l *loader) checkRoute(r *Route, accounts map[string]bool, at place) {
	for _, name := range r.Accounts {
		if !accounts[name] {
			l.fault(at.key("accounts"), fmt.Sprintf("there is no account %q; add it or correct the name", name))
		}
	}
	listed := make(map[string]bool)
	for _, t := range r.Carriers {
		if l.needCarrier(t.Name, at.key("carriers")) && listed[t.Name] {
			l.fault(at.key("carriers"), fmt.Sprintf("carrier %q is listed twice; use weight to give it a larger share", t.Name))
		}
		listed[t.Name] = true
	}
	if len(r.Sender) > 20 || strings.ContainsFunc(r.Sender, unicode.IsControl) {
		l.fault(at.key("sender"), "use a sender of up to 20 printable characters")
	}
	if len(r.AddPrefix) > 10 || strings.Trim(strings.TrimPrefix(r.AddPrefix, "+"), "0123456789#*") != "" {
		l.fault(at.key("add_prefix"), fmt.Sprintf("add_prefix is %q; use up to 10 digits, perhaps after a +", r.AddPrefix))
	}
	l.checkTLVs(r.TLVs, at)
}
