package config

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

// Reach is somewhere that a URL in a request may lead. One field is set.
type Reach struct {
	Public  bool
	Network netip.Prefix
	Host    string
}

var hostName = regexp.MustCompile(`^[a-z0-9_.-]*[a-z][a-z0-9_.-]*$`)

// UnmarshalText reads "public", an address, a network or a host name.
func (r *Reach) UnmarshalText(typed []byte) error {
	var n Network
	switch word := strings.ToLower(strings.TrimSpace(string(typed))); {
	case word == "public":
		*r = Reach{Public: true}
	case n.UnmarshalText(typed) == nil:
		*r = Reach{Network: n.Prefix}
	case hostName.MatchString(word):
		*r = Reach{Host: strings.TrimSuffix(word, ".")}
	default:
		return fmt.Errorf(`%q is no address, network or host name; write it as "10.0.0.0/8", "app.example.com" or "public"`, typed)
	}
	return nil
}

// Text returns r as it is written. A String method would change [Digests], which nodes of different releases compare.
func (r Reach) Text() string {
	switch {
	case r.Public:
		return "public"
	case r.Host != "":
		return r.Host
	default:
		return r.Network.String()
	}
}

func defaultReach(loopback bool) []Reach {
	if loopback {
		return []Reach{{Public: true}, {Network: netip.MustParsePrefix("127.0.0.0/8")}, {Network: netip.MustParsePrefix("::1/128")}}
	}
	return []Reach{{Public: true}}
}

// MayCall reports whether a URL in a request may lead to a host that has this address.
func (x *Exchange) MayCall(host string, address netip.Addr) bool {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	address = address.Unmap().WithZone("")
	return slices.ContainsFunc(x.CallbackAllow, func(r Reach) bool {
		return (r.Public && isPublic(address)) || r.Network.Contains(address) || (r.Host != "" && r.Host == host)
	})
}

// reserved are the blocks of IANA's special-purpose registries that package netip
// takes for global, and those that embed an IPv4 address, which may be a private one.
var reserved = func() (blocks []netip.Prefix) {
	for block := range strings.FieldsSeq(`0.0.0.0/8 100.64.0.0/10 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 198.18.0.0/15
		198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 ::/3 4000::/2 8000::/1 2001::/23 2001:db8::/32 2002::/16 3fff::/20`) {
		blocks = append(blocks, netip.MustParsePrefix(block))
	}
	return blocks
}()

func isPublic(a netip.Addr) bool {
	return a.IsGlobalUnicast() && !a.IsPrivate() && !slices.ContainsFunc(reserved, func(block netip.Prefix) bool { return block.Contains(a) })
}
