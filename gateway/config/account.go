package config

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/smpp/text"
)

// Account is one [[account]] table.
type Account struct {
	Name                 string    `toml:"name" required:"true" doc:"Its SMPP system_id and its HTTP user."`
	Password             Secret    `toml:"password" required:"true" hashed:"true" doc:"The password, or its hash."`
	PasswordFile         string    `toml:"password_file" secret:"Password" doc:"A file that holds the password or its hash."`
	PasswordEnv          string    `toml:"password_env" secret:"Password" doc:"An environment variable that holds the password."`
	PreviousPassword     Secret    `toml:"previous_password" hashed:"true" doc:"The old password, or its hash, while you change the password. Both then work, and binds that were made with the old one stay up."`
	PreviousPasswordFile string    `toml:"previous_password_file" secret:"PreviousPassword" doc:"A file that holds the previous password or its hash."`
	PreviousPasswordEnv  string    `toml:"previous_password_env" secret:"PreviousPassword" doc:"An environment variable that holds previous_password."`
	AllowFrom            []Network `toml:"allow_from" doc:"The addresses or networks that it may connect from. The default is any."`
	CertificateName      string    `toml:"certificate_name" doc:"If set, it must also show a client certificate with this common name or DNS name."`

	Country  string   `toml:"country" doc:"The country of the national numbers that this account sends. The default is the gateway's country."`
	Numbers  Patterns `toml:"numbers" doc:"Inbound messages (MO) to these numbers or short codes go to this account. A final * matches any ending."`
	Keywords []string `toml:"keywords" doc:"Inbound messages that begin with one of these words go to this account. That applies on its own numbers or, if it has none, on any number that no account has."`
	Senders  Patterns `toml:"senders" doc:"The senders that it may use. A final * matches any ending. The default is any."`

	Alphabet     text.Alphabet `toml:"alphabet" default:"gsm" doc:"The alphabet that it uses for data_coding 0: gsm, gsm-packed, latin1, ascii or ucs2."`
	DataCoding1  string        `toml:"data_coding_1" enum:"ascii gsm" doc:"The alphabet of the text that it sends with data_coding 1. By default that is read as ASCII, or as GSM if ASCII would give control characters."`
	LongMessages text.Method   `toml:"long_messages" default:"udh8" doc:"How it gets long inbound messages: udh8, udh16, sar or payload."`
	KeepTON      bool          `toml:"keep_ton" doc:"Whether a number without + or 00 keeps the type of number (TON) that the application gave it, if any. By default such a number counts as international if it is as long as a mobile number with its calling code. This has no effect when a country is set."`
	Validity     Duration      `toml:"validity" default:"3d" min:"1s" max:"366d" doc:"How long a message without a validity period may wait for a carrier. If it is set, the carrier is told too."`

	MaxBinds      int     `toml:"max_binds" default:"32" min:"1" doc:"The most binds that it may hold at once."`
	Window        int     `toml:"window" default:"500" min:"1" max:"4000" doc:"The most receipts and inbound messages that await its answer on each bind."`
	Rate          float64 `toml:"rate" min:"0" doc:"The parts a second (TPS) that it may submit. The default is no limit."`
	Burst         int     `toml:"burst" min:"1" doc:"The parts that it may submit at once after being idle. The default is one second's worth of its rate."`
	MaxBacklog    int     `toml:"max_backlog" min:"0" doc:"The most messages that it may have waiting for a carrier. The default is no limit."`
	DailyCap      int     `toml:"daily_cap" min:"0" doc:"The most parts that it may submit in a UTC day. The default is no limit."`
	MonthlyCap    int     `toml:"monthly_cap" min:"0" doc:"The most parts that it may submit in a UTC month. The default is no limit."`
	MaxParts      int     `toml:"max_parts" min:"0" max:"255" doc:"The most parts that one of its messages may take. A longer one is refused, never cut. A part that the application cut itself counts as one. The default is 255, which is all that SMS allows."`
	MaxPriority   int     `toml:"max_priority" default:"3" min:"0" max:"3" doc:"The highest priority that its messages may have. A higher one is lowered to this."`
	ChooseCarrier bool    `toml:"choose_carrier" doc:"Whether it may name a message's carrier."`
	HideCarriers  bool    `toml:"hide_carriers" doc:"Whether carriers' names, their message ids and their own wording are hidden from this account everywhere. It then cannot name a carrier, whatever choose_carrier says."`
	ChooseNode    bool    `toml:"choose_node" doc:"Whether it may name the node of a cluster that must send a message."`
	Node          string  `toml:"node" doc:"If set, only this node of the cluster sends its messages."`
	DropText      bool    `toml:"drop_text" doc:"Whether the text of its messages is deleted as soon as it is no longer needed: once an outbound message can no longer be sent, and once the account has received an inbound one."`

	PriceList string `toml:"price_list" doc:"The price list that it pays by. The default is none, and its messages then have no price."`

	Credit
	Protection
	Exchange

	// ValiditySet is whether the table has the key validity, as opposed to its default.
	ValiditySet bool `toml:"-"`
	// Rewrites are [Config.Rewrites], for its recipients.
	Rewrites []Rewrite `toml:"-"`
}

// Admits reports whether the account may connect from an address.
func (a *Account) Admits(from netip.Addr) bool {
	return len(a.AllowFrom) == 0 || slices.ContainsFunc(a.AllowFrom, func(n Network) bool { return n.Contains(from.Unmap().WithZone("")) })
}

// MayChooseCarrier reports whether the account may name a message's carrier. The answer to that would tell which names exist.
func (a *Account) MayChooseCarrier() bool { return a.ChooseCarrier && !a.HideCarriers }

// Pattern is a number or a name in the form of [timeline.AddressKey], or a beginning of one.
type Pattern struct {
	Key    string
	Prefix bool
}

// UnmarshalText reads an address as typed, with an optional final "*".
func (p *Pattern) UnmarshalText(typed []byte) error {
	address, prefix := strings.CutSuffix(strings.TrimSpace(string(typed)), "*")
	*p = Pattern{timeline.AddressKey(address), prefix}
	return nil
}

// Patterns is a list of numbers or names.
type Patterns []Pattern

// Match returns how well the best pattern fits an address key: more for an
// exact match than for any prefix, more for a longer prefix, and zero for none.
func (ps Patterns) Match(key string) int {
	best := 0
	for _, p := range ps {
		if p.Prefix && strings.HasPrefix(key, p.Key) {
			best = max(best, 1+len(p.Key))
		} else if key == p.Key {
			return 2 + len(key)
		}
	}
	return best
}

// Allow reports whether the list is empty or has a match.
func (ps Patterns) Allow(key string) bool { return len(ps) == 0 || ps.Match(key) > 0 }

// MaxAccountWindow is the highest [Account.Window].
const MaxAccountWindow = 4000
