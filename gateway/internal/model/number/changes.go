package number

import (
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
)

// A prefixChange is what one or more routes or rewrite rules do to a number. It shows that the two forms are one handset.
type prefixChange struct {
	strip, add string
	// Where it applies. Each set has "" for any.
	accounts, carriers, starts set
}

type set map[string]bool

func (s set) addOrAny(members []string) {
	if len(members) == 0 {
		s[""] = true
	}
	for _, member := range members {
		s[member] = true
	}
}

// prefixChanges returns each distinct change of a configuration once.
func prefixChanges(c *config.Config) (changes []*prefixChange) {
	known := make(map[config.Rewrite]*prefixChange)
	note := func(rule config.Rewrite, accounts, carriers, starts []string) {
		rule = config.Rewrite{From: withoutExit(rule.From), To: withoutExit(rule.To)}
		if rule.From == rule.To {
			return
		}
		change := known[rule]
		if change == nil {
			change = &prefixChange{strip: rule.From, add: rule.To, accounts: set{}, carriers: set{}, starts: set{}}
			known[rule] = change
			changes = append(changes, change)
		}
		change.accounts.addOrAny(accounts)
		change.carriers.addOrAny(carriers)
		change.starts.addOrAny(starts)
	}
	for i := range c.Routes {
		route := &c.Routes[i]
		var carriers, starts []string
		for _, target := range route.Carriers {
			carriers = append(carriers, target.Name)
		}
		for _, prefix := range route.Prefixes {
			starts = append(starts, prefix.Digits)
		}
		note(config.Rewrite{From: route.StripPrefix.Digits, To: route.AddPrefix}, route.Accounts, carriers, starts)
	}
	for _, rule := range c.Rewrites {
		note(rule, nil, nil, nil)
	}
	for i := range c.Carriers {
		for _, rule := range c.Carriers[i].Rewrites {
			note(rule, nil, []string{c.Carriers[i].Name}, nil)
		}
	}
	return changes
}

// withoutExit drops a + or 00, which no form has.
func withoutExit(start string) string {
	return strings.TrimPrefix(strings.TrimPrefix(start, "+"), "00")
}

func (c *prefixChange) concerns(p Party) bool {
	return (p.Account == "" || c.accounts[""] || c.accounts[p.Account]) && (p.Carrier == "" || c.carriers[""] || c.carriers[p.Carrier])
}

// otherForms passes on what the change makes of a form, and what it makes into that form.
func (c *prefixChange) otherForms(form string, yield func(string)) {
	if rest, ok := strings.CutPrefix(form, c.strip); ok && rest != "" && c.appliesTo(form) {
		yield(timeline.AddressKey(c.add + rest))
	}
	if rest, ok := strings.CutPrefix(form, c.add); ok && rest != "" && c.appliesTo(c.strip+rest) {
		yield(c.strip + rest)
	}
}

func (c *prefixChange) appliesTo(form string) bool {
	for n := range len(form) + 1 {
		if c.starts[form[:n]] {
			return true
		}
	}
	return false
}
