package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/gateway/internal/model/number/plan"
)

// checkCountries gives each account and carrier its country, and lets lists of numbers fit them as they are then read.
func (l *loader) checkCountries(c *Config) {
	top := l.top()
	var all []*plan.Plan
	check := func(country *string, at place) {
		*country = l.checkCountry(cmp.Or(*country, c.Country), at)
		if home := plan.For(*country); home != nil && !slices.Contains(all, home) {
			all = append(all, home)
		}
	}
	check(&c.Country, top)
	for i := range c.Carriers {
		check(&c.Carriers[i].Country, top.item("carrier", i, c.Carriers[i].Name))
	}
	carriers := slices.Clone(all)
	for i := range c.Accounts {
		a := &c.Accounts[i]
		check(&a.Country, top.item("account", i, a.Name))
		homes := carriers
		if home := plan.For(a.Country); home != nil {
			homes = []*plan.Plan{home}
			a.Senders.addInternational(homes)
		}
		a.Numbers.addInternational(homes)
		for j := range a.Services {
			a.Services[j].From.addInternational(homes)
			a.Services[j].To.addInternational(homes)
		}
	}
	for i := range c.Routes {
		c.Routes[i].Senders.addInternational(all)
	}
}

// checkCountry returns a country's code in upper case, or "" if it is none.
func (l *loader) checkCountry(typed string, in place) string {
	country := strings.ToUpper(strings.TrimSpace(typed))
	if country != "" && plan.For(country) == nil {
		l.fault(in.key("country"), fmt.Sprintf(`the country %q is unknown; use its two letters in ISO 3166, such as "GB" for the United Kingdom`, typed))
		return ""
	}
	return country
}

// addInternational adds the international form of each number that is written nationally.
func (ps *Patterns) addInternational(homes []*plan.Plan) {
	var has map[Pattern]bool
	for _, home := range homes {
		for _, p := range *ps {
			digits, ok := internationalForm(home, p)
			if !ok {
				continue
			}
			if has == nil {
				has = make(map[Pattern]bool, len(*ps))
				for _, other := range *ps {
					has[other] = true
				}
			}
			if added := (Pattern{Key: digits, Prefix: p.Prefix}); !has[added] {
				has[added] = true
				*ps = append(*ps, added)
			}
		}
	}
}

func internationalForm(home *plan.Plan, p Pattern) (digits string, ok bool) {
	switch {
	case strings.Trim(p.Key, "0123456789") != "":
		return "", false
	case p.Prefix:
		return home.InternationalStart(p.Key)
	default:
		digits, ok = home.International(p.Key)
		return digits, ok && digits != p.Key
	}
}

// warnOfNationalPrefixes tells of routes that name a form which the gateway's country does away with.
func (l *loader) warnOfNationalPrefixes(c *Config) {
	if c.Country == "" {
		return
	}
	for i, r := range c.Routes {
		if slices.ContainsFunc(r.Prefixes, func(p Prefix) bool { return strings.HasPrefix(p.Digits, "0") }) {
			c.Warnings = append(c.Warnings, l.describe(l.top().item("route", i, r.Name).key("prefixes"),
				"with a country, recipients are international before they are routed; begin each prefix with a calling code, not with 0"))
		}
	}
}
