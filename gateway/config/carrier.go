package config

import (
	"bytes"
	"crypto/tls"
	"reflect"
	"slices"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// Carrier is one [[carrier]] table.
type Carrier struct {
	Name string `toml:"name" required:"true" doc:"Its name in routes, searches and metrics. Receipts are matched within one name."`
	Connection

	Country string `toml:"country" doc:"The country of the national numbers in this carrier's inbound messages. The default is the gateway's country."`

	PriceList string `toml:"price_list" doc:"The price list of what it charges. The default is none, and its messages then have no cost."`

	Rate         float64  `toml:"rate" min:"0" doc:"The most parts a second (TPS) to send to it, over all binds. The default is no limit."`
	Burst        int      `toml:"burst" min:"1" doc:"The parts that may be sent at once after an idle time. The default is a twentieth of a second's worth of its rate, and at least 2."`
	Temporary    []Status `toml:"temporary" doc:"Statuses to retry, beside 0x08, 0x14, 0x58 and 0x64."`
	Permanent    []Status `toml:"permanent" doc:"Statuses not to retry, although they are retried by default."`
	AboutMessage []Status `toml:"about_message" doc:"Further statuses that mean a fault of one message, such as a barred number. They do not count towards the ten refusals in a row after which a carrier is treated as failing."`
	FinalErrors  []string `toml:"final_errors" doc:"Its error codes after which no other carrier is tried, whatever failover_on says. The default for twilio is its codes for STOP, a blocked number and pumping."`
	InDoubt      string   `toml:"in_doubt" default:"resend" enum:"resend wait" doc:"What to do with a part whose response never came. Resending may duplicate it; waiting may lose it, and ends as unknown."`

	Alphabet       text.Alphabet `toml:"alphabet" default:"gsm" doc:"The alphabet that it uses for data_coding 0: gsm, gsm-packed, latin1, ascii or ucs2."`
	DataCoding1    string        `toml:"data_coding_1" enum:"ascii gsm" doc:"The alphabet of the text that it sends with data_coding 1. By default that is read as ASCII, or as GSM if ASCII would give control characters."`
	LongMessages   text.Method   `toml:"long_messages" default:"udh8" doc:"How it takes long messages: udh8, udh16, sar or payload."`
	ShiftTables    bool          `toml:"shift_tables" doc:"Whether the carrier supports GSM national language shift tables. If not, Turkish, Spanish and Portuguese text goes as UCS-2, and so does Indian text unless its alphabet is GSM."`
	SenderAlphabet string        `toml:"sender_alphabet" default:"as-is" enum:"as-is gsm latin1" doc:"The alphabet in which it wants a sender's name."`
	Validity       string        `toml:"validity" default:"relative" enum:"relative absolute none" doc:"How a message's or an account's validity period is passed on."`
	JoinTimeout    Duration      `toml:"join_timeout" default:"30m" min:"1ms" doc:"How long to wait for the next part of an inbound message. Then the parts that came are passed on, with each gap marked."`
	ESMMode        *int          `toml:"esm_mode" min:"0" max:"3" doc:"The messaging mode in esm_class; 3 is store and forward. The default is the application's."`
	SourceTON      *int          `toml:"source_ton" min:"0" max:"255" doc:"Overrides the sender's type of number, unless the sender is a name."`
	SourceNPI      *int          `toml:"source_npi" min:"0" max:"255" doc:"Overrides the sender's numbering plan."`
	DestTON        *int          `toml:"dest_ton" min:"0" max:"255" doc:"Overrides the recipient's type of number."`
	DestNPI        *int          `toml:"dest_npi" min:"0" max:"255" doc:"Overrides the recipient's numbering plan."`
	TLVs           []TLV         `toml:"tlvs" doc:"Optional parameters to add to every part that lacks them."`

	KeepInternational bool      `toml:"keep_international" doc:"Whether source_ton and dest_ton leave an international number as it is, as Kannel does for one with a +."`
	Rewrites          []Rewrite `toml:"rewrite" doc:"A rule that changes the prefix of numbers for this carrier. It applies to recipients after the route has changed them, and to the senders of inbound messages before the top-level rewrite rules."`

	Receipts Receipts `toml:"receipts" doc:"How the carrier's delivery receipts (DLR) are read. Most carriers need none of this."`

	// GatewayRewrites are [Config.Rewrites], for the senders of its inbound messages.
	GatewayRewrites []Rewrite `toml:"-"`
}

// Connection holds the keys of a carrier that its binds depend on.
type Connection struct {
	Supplier

	Address         string   `toml:"address" address:"true" doc:"The SMSC's host and port."`
	Addresses       []string `toml:"addresses" address:"true" doc:"Several hosts, in place of address. Binds are spread over them, and move on when one fails."`
	ReceiverAddress string   `toml:"receiver_address" address:"true" doc:"The host and port for the receiver of a pair, if it differs."`
	SystemID        string   `toml:"system_id" doc:"The user name that it gave you. SMPP requires it."`
	Password        Secret   `toml:"password" doc:"The password that it gave you. It is never shortened."`
	PasswordFile    string   `toml:"password_file" secret:"Password" doc:"A file that holds the password."`
	PasswordEnv     string   `toml:"password_env" secret:"Password" doc:"An environment variable that holds the password."`
	SystemType      string   `toml:"system_type" doc:"The system_type of the bind."`
	BindTON         int      `toml:"bind_ton" min:"0" max:"255" doc:"The addr_ton of the bind."`
	BindNPI         int      `toml:"bind_npi" min:"0" max:"255" doc:"The addr_npi of the bind."`
	AddressRange    string   `toml:"address_range" doc:"The address_range of the bind."`

	Version         string   `toml:"version" default:"3.4" enum:"3.4 3.3" doc:"The SMPP version. With 3.3 no TLVs are sent, and the mode is pair unless it is set."`
	Mode            string   `toml:"mode" default:"transceiver" enum:"transceiver pair transmitter receiver" doc:"The kind of bind. A pair is a transmitter and a receiver."`
	Binds           int      `toml:"binds" default:"1" min:"1" max:"255" doc:"How many binds, or pairs, to hold."`
	Window          int      `toml:"window" default:"10" min:"1" max:"100000" doc:"The most parts that await a response on each bind."`
	ResponseTimeout Duration `toml:"response_timeout" default:"30s" min:"10ms" doc:"How long to wait for a connection or a response."`
	EnquireLink     Duration `toml:"enquire_link" default:"25s" min:"10ms" doc:"How long a bind may be silent before the gateway tests it with enquire_link."`
	RebindDelay     Duration `toml:"rebind_delay" default:"500ms" min:"1ms" doc:"The wait before the first attempt to bind again. It doubles with each failure, up to 30 seconds."`

	TLS *ClientTLS `toml:"tls" doc:"If present, even empty, the carrier is reached over TLS."`
}

// Receipts is the [carrier.receipts] table.
type Receipts struct {
	Timeout          Duration          `toml:"timeout" default:"7d" min:"1ms" doc:"How long to wait for a final receipt, after any validity that the application or its account set, before the message is closed as unknown."`
	OverdueAfter     Duration          `toml:"overdue_after" min:"1ms" doc:"Where a route watches delivery, a message without a final receipt counts as not delivered after this time, or after three times the carrier's usual delay if that is longer. The default is 2m."`
	IDs              correlate.Form    `toml:"ids" default:"auto" doc:"How the id in a receipt relates to the one in the response: auto, same, hex-to-decimal or decimal-to-hex."`
	Pattern          string            `toml:"pattern" doc:"A regular expression for receipts of the carrier's own design, with groups named id, stat and, if it has one, err."`
	States           map[string]string `toml:"states" doc:"Maps a stat value, or err: and a code, to a state."`
	Errors           map[string]string `toml:"errors" doc:"Maps its error codes to the ones that applications get."`
	Unflagged        bool              `toml:"unflagged" default:"true" doc:"Whether a deliver_sm without the receipt flag in esm_class can still count as a receipt. Its text must have the full layout of a receipt, and its id and handset must match a message."`
	CheckDestination bool              `toml:"check_destination" default:"true" doc:"Whether a receipt that names a handset matches only a message to that handset."`
	OnePerMessage    bool              `toml:"one_per_message" doc:"Whether it sends one receipt for all parts of a long message. smsgw probe --long finds out."`
	Extra            bool              `toml:"extra" default:"true" doc:"Whether an application's request for intermediate and read receipts is passed on. If not, registered_delivery is always 1."`

	// Dialect is made from the keys above.
	Dialect correlate.Dialect `toml:"-"`
}

// Hosts returns the carrier's addresses.
func (c *Connection) Hosts() []string {
	if c.Address != "" {
		return []string{c.Address}
	}
	return c.Addresses
}

// Equal reports whether binds made with c are good for d too.
func (c Connection) Equal(d Connection) bool {
	a, b := c.TLS, d.TLS
	c.TLS, d.TLS = nil, nil
	if (a == nil) != (b == nil) || !reflect.DeepEqual(c, d) {
		return false
	}
	sameChain := func(x, y tls.Certificate) bool { return slices.EqualFunc(x.Certificate, y.Certificate, bytes.Equal) }
	return a == nil || (a.ServerName == b.ServerName && a.Config.RootCAs.Equal(b.Config.RootCAs) &&
		slices.EqualFunc(a.Config.Certificates, b.Config.Certificates, sameChain))
}

// Style returns how the carrier wants its text.
func (c *Carrier) Style() text.Style {
	return text.Style{Zero: c.Alphabet, Method: c.LongMessages, ShiftTables: c.ShiftTables}
}

// Retries reports whether a refusal with this status is temporary.
func (c *Carrier) Retries(s smpp.Status) bool {
	switch s {
	case smpp.StatusSystemError, smpp.StatusQueueFull, smpp.StatusThrottled, smpp.StatusTemporaryAppError:
		return !slices.Contains(c.Permanent, Status(s))
	default:
		return slices.Contains(c.Temporary, Status(s))
	}
}
