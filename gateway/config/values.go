package config

import (
	"encoding/hex"
	"fmt"
	"math"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/smsgw/smsgw/smpp"
)

// Duration is a length of time, written as Go writes it or in days: "90s", "6h", "7d", "1d12h".
type Duration struct{ time.Duration }

// UnmarshalText reads a duration.
func (d *Duration) UnmarshalText(typed []byte) error {
	s := strings.ToLower(strings.ReplaceAll(string(typed), " ", ""))
	bad := fmt.Errorf("%q is not a duration; give a unit, as in \"30s\", \"6h\" or \"7d\"", typed)
	var days float64
	var err error
	if count, rest, ok := strings.Cut(s, "d"); ok {
		if days, err = strconv.ParseFloat(count, 64); err != nil || !(days >= 0 && days <= 36500) {
			return bad
		}
		s = "0s" + rest
	}
	if d.Duration, err = time.ParseDuration(s); err != nil || d.Duration < 0 || d.Hours() > 24*36500 {
		return bad
	}
	d.Duration += time.Duration(days * 24 * float64(time.Hour))
	return nil
}

// Size is a number of bytes, written with a unit: "500MB", "2GiB".
type Size struct{ Bytes int64 }

// UnmarshalText reads a size.
func (s *Size) UnmarshalText(typed []byte) error {
	n, err := humanize.ParseBytes(string(typed))
	if err != nil || n > math.MaxInt64 || strings.Contains(string(typed), ",") {
		return fmt.Errorf("%q is not a size; write it as \"500MB\" or \"1.5GiB\"", typed)
	}
	s.Bytes = int64(n)
	return nil
}

func (s Size) String() string { return humanize.IBytes(uint64(s.Bytes)) }

// Secret is a password or a key. It prints as stars.
type Secret string

func (Secret) String() string { return "********" }

// GoString hides the secret from %#v.
func (s Secret) GoString() string { return s.String() }

// MarshalText hides the secret from logs and JSON.
func (s Secret) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// Network is an IP address or a CIDR block.
type Network struct{ netip.Prefix }

// UnmarshalText reads an address or a block.
func (n *Network) UnmarshalText(typed []byte) (err error) {
	s := strings.TrimSpace(string(typed))
	if addr, err := netip.ParseAddr(s); err == nil {
		n.Prefix = netip.PrefixFrom(addr.Unmap(), addr.Unmap().BitLen())
		return nil
	}
	if n.Prefix, err = netip.ParsePrefix(s); err != nil {
		return fmt.Errorf("%q is not an address or a network; write it as \"192.0.2.7\" or \"192.0.2.0/24\"", typed)
	}
	return nil
}

// Status is an SMPP command_status, written as a number or by its name.
type Status smpp.Status

// UnmarshalText reads "0x58", "88" or "ESME_RTHROTTLED".
func (s *Status) UnmarshalText(typed []byte) error {
	word := strings.ToUpper(strings.TrimSpace(string(typed)))
	digits, base := word, 10
	if hexDigits, ok := strings.CutPrefix(word, "0X"); ok {
		digits, base = hexDigits, 16
	}
	if n, err := strconv.ParseUint(digits, base, 32); err == nil && n != 0 {
		*s = Status(n)
		return nil
	}
	for known := smpp.Status(1); known <= smpp.StatusUnknownError; known++ {
		if known.String() == word {
			*s = Status(known)
			return nil
		}
	}
	return fmt.Errorf("%q is not an error status; write it as 0x58 or \"ESME_RTHROTTLED\"", typed)
}

// TLV is an optional parameter to send.
type TLV struct {
	Tag  int    `toml:"tag" required:"true" min:"1" max:"65535" doc:"Its tag, such as 0x1400."`
	Text string `toml:"text" doc:"Its value as text, sent without a NUL."`
	Hex  Octets `toml:"hex" doc:"Its value as hexadecimal octets, in place of text."`
}

// Wire returns the parameter as it is sent.
func (t TLV) Wire() smpp.TLV {
	return smpp.TLV{Tag: smpp.Tag(t.Tag), Value: append([]byte(t.Text), t.Hex.Bytes...)}
}

// Octets are bytes written in hexadecimal.
type Octets struct{ Bytes []byte }

// UnmarshalText reads pairs of hexadecimal digits.
func (o *Octets) UnmarshalText(typed []byte) (err error) {
	if o.Bytes, err = hex.DecodeString(strings.ReplaceAll(string(typed), " ", "")); err != nil {
		return fmt.Errorf("%q is not hexadecimal; write two digits for each octet, as in \"0a1b\"", typed)
	}
	return nil
}
