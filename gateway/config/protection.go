package config

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/number/plan"
)

// Protection holds the keys of an account that keep its bill from being run up. docs/protection.md describes them.
type Protection struct {
	Countries     []string `toml:"countries" doc:"The countries that it may send to, each as two letters such as GB. Without this and prefixes, it may send anywhere."`
	Prefixes      []Prefix `toml:"prefixes" doc:"The number prefixes that it may send to, in addition to its countries."`
	DenyCountries []string `toml:"deny_countries" doc:"The countries that it may not send to, whatever else allows them."`
	DenyPrefixes  []Prefix `toml:"deny_prefixes" doc:"The number prefixes that it may not send to, whatever else allows them."`

	RecipientLimit  int      `toml:"recipient_limit" min:"0" max:"1000000" doc:"The most messages that it may send to one handset within recipient_period. The default is no limit."`
	RecipientPeriod Duration `toml:"recipient_period" min:"0s" max:"31d" doc:"The period to which recipient_limit applies. The default is an hour."`
	RepeatPeriod    Duration `toml:"repeat_period" min:"0s" max:"31d" doc:"For this long, the same text from the same sender to the same handset is refused. The default is to allow repeats."`

	Pumping         string   `toml:"pumping" enum:"off monitor block" doc:"What is done with messages that look like SMS pumping: monitor marks them, and block refuses them. The default is off."`
	PumpingLearning Duration `toml:"pumping_learning" min:"1ms" max:"90d" doc:"How long the pumping guard only learns, from the first message that it sees. The default is three days."`
}

const defaultRecipientPeriod = time.Hour

func (l *loader) checkDenied(c *Config) {
	l.checkCountryList(c.DenyCountries, l.top(), "deny_countries")
	makeInternational(c.DenyPrefixes, c.Country)
}

func (l *loader) checkProtection(a *Account, at place) {
	l.checkCountryList(a.Countries, at, "countries")
	l.checkCountryList(a.DenyCountries, at, "deny_countries")
	makeInternational(a.Prefixes, a.Country)
	makeInternational(a.DenyPrefixes, a.Country)
	if a.RecipientLimit > 0 {
		a.RecipientPeriod.Duration = cmp.Or(a.RecipientPeriod.Duration, defaultRecipientPeriod)
	} else if a.RecipientPeriod.Duration > 0 && !l.has(at.key("recipient_limit")) {
		l.fault(at.key("recipient_period"), "recipient_period limits nothing by itself; add recipient_limit")
	}
}

// checkCountryList puts each country in upper case.
func (l *loader) checkCountryList(countries []string, in place, key string) {
	for i, typed := range countries {
		countries[i] = strings.ToUpper(strings.TrimSpace(typed))
		if plan.For(countries[i]) == nil {
			l.fault(in.key(key), fmt.Sprintf(`%s has %q, which is no country; use its two letters in ISO 3166, such as "GB" for the United Kingdom`, key, typed))
		}
	}
}

// makeInternational rewrites the prefixes that are written as a country's national numbers begin.
func makeInternational(prefixes []Prefix, country string) {
	home := plan.For(strings.ToUpper(strings.TrimSpace(country)))
	if home == nil {
		return
	}
	for i, p := range prefixes {
		if digits, ok := home.InternationalStart(p.Digits); ok {
			prefixes[i].Digits = digits
		}
	}
}
