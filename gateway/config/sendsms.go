package config

import (
	"encoding/binary"
	"fmt"
	"maps"
	"net/url"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// Sendsms is the [account.sendsms] table.
type Sendsms struct {
	Path           string            `toml:"path" doc:"A second path for the interface, beside /cgi-bin/sendsms."`
	ForcedSender   string            `toml:"forced_sender" doc:"Replaces the from parameter."`
	DLRURL         Secret            `toml:"dlr_url" doc:"The dlr-url to use when a request has a dlr-mask but no dlr-url."`
	DLRURLEnv      string            `toml:"dlr_url_env" secret:"DLRURL" doc:"An environment variable that holds dlr_url."`
	ImmediateReply bool              `toml:"immediate_reply" doc:"Whether an accepted request is answered with the text 'Sent.', as with Kannel's immediate-sendsms-reply."`
	SMSCs          map[string]string `toml:"smscs" doc:"Maps values of the smsc parameter to carriers. Map a value to an empty text to let the routes choose. A carrier's own name needs no entry. The account needs choose_carrier."`
	TLVs           []NamedTLV        `toml:"tlv" doc:"A TLV that a request can set by name, in Kannel's meta-data parameter."`

	// SystemIDs has each carrier's system_id, which one escape code stands for. Accounts share it, and may share SMSCs.
	SystemIDs map[string]string `toml:"-"`
}

// NamedTLV is one [[account.sendsms.tlv]] table.
type NamedTLV struct {
	Name   string `toml:"name" required:"true" doc:"Its name in meta-data."`
	Tag    int    `toml:"tag" required:"true" min:"1" max:"65535" doc:"Its tag, such as 0x1400."`
	Type   string `toml:"type" default:"octetstring" enum:"octetstring nulterminated integer" doc:"How its value is written."`
	Length int    `toml:"length" default:"1024" min:"1" max:"16384" doc:"The octets of an integer, up to 8; for the other types, the most that a value may have."`
}

// Encode returns the parameter with a value, and reports whether the value fits.
func (t NamedTLV) Encode(value string) (smpp.TLV, bool) {
	tlv := smpp.TLV{Tag: smpp.Tag(t.Tag), Value: []byte(value)}
	switch t.Type {
	case "integer":
		octets := min(max(t.Length, 1), 8)
		n, err := strconv.ParseUint(strings.TrimSpace(value), 10, 8*octets)
		tlv.Value = binary.BigEndian.AppendUint64(nil, n)[8-octets:]
		return tlv, err == nil
	case "nulterminated":
		tlv.Value = append(tlv.Value, 0)
	}
	return tlv, len(value) <= t.Length
}

// Decode returns a value from the wire as meta-data shows it.
func (t NamedTLV) Decode(value []byte) string {
	switch {
	case t.Type == "integer" && len(value) <= 8:
		return strconv.FormatUint(binary.BigEndian.Uint64(append(make([]byte, 8-len(value)), value...)), 10)
	case t.Type == "nulterminated":
		return strings.TrimSuffix(string(value), "\x00")
	default:
		return string(value)
	}
}

// CarrierFor returns the carrier that Kannel's smsc parameter names, or "" to follow the routes.
func (a *Account) CarrierFor(smsc string) string {
	if !a.MayChooseCarrier() {
		return ""
	}
	return a.Sendsms.SMSCs[smsc]
}

// IsTemplate reports whether text is a URL with Kannel's escape codes. None may
// stand in the host, where a handset's words would choose whom the gateway calls.
func IsTemplate(text string) bool {
	u, err := url.Parse(strings.ReplaceAll(text, "%", "%25"))
	return err == nil && !strings.Contains(u.Host, "%") && IsCallable(u.String())
}

const templateCure = `%s must be a URL with no escape code in its host, such as "http://app.example.com/sms?from=%%p"`

func (l *loader) checkSendsms(s *Sendsms, at place) {
	if s.Path != "" && (!strings.HasPrefix(s.Path, "/") || strings.HasPrefix(s.Path, "/v1/") || s.Path == "/send") {
		l.fault(at.key("path"), "path must begin with a slash, and be neither /send nor under /v1/")
	}
	if s.DLRURL.isKnown() && !IsTemplate(string(s.DLRURL)) {
		l.fault(at.key("dlr_url"), fmt.Sprintf(templateCure, "dlr_url"))
	}
	for _, t := range s.TLVs {
		if (t.Type == "integer" && t.Length > 8) || text.IsContentTag(smpp.Tag(t.Tag)) {
			l.fault(at.key("tlv"), fmt.Sprintf("tlv %q: give an integer a length of 1 to 8, and use a tag that does not carry the message", t.Name))
		}
	}
	for label, name := range s.SMSCs {
		if name != "" {
			l.needCarrier(name, at.key("smscs").key(label))
		}
	}
	s.SystemIDs = l.carriers.systemIDs
	own := s.SMSCs
	s.SMSCs = l.carriers.smscs
	if len(own) > 0 {
		s.SMSCs = maps.Clone(s.SMSCs)
		maps.Copy(s.SMSCs, own)
	}
}
