package number

import (
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/number/plan"
	"github.com/smsgw/smsgw/smpp"
)

// Destination is where a message goes, whichever form its number was given in.
type Destination struct {
	// Digits are international, unless nothing tells which country a national number or a short code is of.
	Digits string
	// Country is empty for those, and for satellite and other worldwide numbers.
	Country string
}

// Destination returns where an account's message to an address goes. A short code is in the account's own country.
func (h *Handsets) Destination(account, home string, to timeline.Address) Destination {
	digits, _ := h.Best(Party{Account: account}, to)
	if digits != to.Addr && digits != to.Key() {
		to.TON = smpp.TONInternational
	}
	if to.TON == smpp.TONInternational {
		digits = plan.WithoutTrunk(digits)
	}
	to.Addr = digits
	country := Country(to, "")
	if country == "" && to.TON != smpp.TONInternational && len(digits) <= plan.MaxShortCode {
		country = home
	}
	return Destination{Digits: digits, Country: country}
}

// Places are countries, and beginnings of numbers. The zero value has none.
type Places struct {
	names   map[string]struct{} // a country has letters and a prefix has digits, so they cannot clash
	longest int                 // of the prefixes
}

// AddCountry adds a country by its ISO 3166 code.
func (p *Places) AddCountry(country string) {
	if p.names == nil {
		p.names = make(map[string]struct{})
	}
	p.names[country] = struct{}{}
}

// AddPrefix adds the numbers that begin with some digits.
func (p *Places) AddPrefix(digits string) {
	p.AddCountry(digits)
	p.longest = max(p.longest, len(digits))
}

// Empty reports whether there are none.
func (p *Places) Empty() bool { return len(p.names) == 0 }

// Find returns the longest prefix that holds a destination, with a + before it; or else its country; or else "".
func (p *Places) Find(d Destination) string {
	for n := min(p.longest, len(d.Digits)); n > 0; n-- {
		if _, ok := p.names[d.Digits[:n]]; ok {
			return "+" + d.Digits[:n]
		}
	}
	if _, ok := p.names[d.Country]; ok {
		return d.Country
	}
	return ""
}
