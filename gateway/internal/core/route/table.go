// Package route decides where messages go: outbound ones to carriers, inbound ones to accounts.
//
// A message is queued under its rule, not under a carrier, and the carrier is
// chosen as it leaves. So a backlog follows a carrier's health and a change of
// weights without being rewritten.
package route

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/gateway/config"
)

// Table is the routing rules of one configuration. It is not safe for concurrent use.
type Table struct {
	rules    []*Rule
	byPrefix map[string][]*Rule // in order; those without prefixes are under ""
	byKey    map[string]*Rule
	none     *Rule
}

// New builds the table. Without routes, all carriers share all traffic.
func New(c *config.Config) *Table {
	t := &Table{byPrefix: make(map[string][]*Rule), byKey: make(map[string]*Rule)}
	routes := c.Routes
	if len(routes) == 0 && len(c.Carriers) > 0 {
		routes = []config.Route{{Name: "default"}}
		for _, carrier := range c.Carriers {
			routes[0].Carriers = append(routes[0].Carriers, config.Target{Name: carrier.Name, Tier: 1, Weight: 1})
		}
	}
	// A rule's key covers its conditions and those of every rule before it, so
	// it changes exactly when a queued message might now match another rule.
	chain := sha256.New()
	key := func() string { return base64.RawURLEncoding.EncodeToString(chain.Sum(nil)[:6]) }
	for i, route := range routes {
		_, _ = fmt.Fprintf(chain, "%q %q %v\n", route.Prefixes, route.Accounts, route.Senders)
		route.Name = cmp.Or(route.Name, strconv.Itoa(i+1))
		rule := t.add(key(), route)
		rule.position = i
		t.rules = append(t.rules, rule)
		for _, prefix := range route.Prefixes {
			t.byPrefix[prefix.Digits] = append(t.byPrefix[prefix.Digits], rule)
		}
		if len(route.Prefixes) == 0 {
			t.byPrefix[""] = append(t.byPrefix[""], rule)
		}
	}
	t.none = t.add("-"+key(), config.Route{})
	for _, carrier := range c.Carriers {
		t.add(namedKey+carrier.Name, config.Route{Name: "named by the account", Carriers: []config.Target{{Name: carrier.Name, Weight: 1}}})
	}
	return t
}

const namedKey = "@"

func (t *Table) add(key string, route config.Route) *Rule {
	rule := &Rule{Route: route, Key: key}
	for _, target := range route.Carriers {
		rule.shares = append(rule.shares, share{Target: target})
	}
	slices.SortStableFunc(rule.shares, func(a, b share) int { return cmp.Compare(a.Tier, b.Tier) })
	t.byKey[key] = rule
	return rule
}

// Match returns the first rule for a message, given the keys of its addresses.
// If there is none, it returns a rule without carriers.
func (t *Table) Match(account, from, to string) *Rule {
	best := t.none
	for n := range len(to) + 1 {
		for _, rule := range t.byPrefix[to[:n]] {
			if best != t.none && rule.position >= best.position {
				break
			}
			if rule.admits(account) && rule.Senders.Allow(from) {
				best = rule
			}
		}
	}
	return best
}

// Named returns the rule for messages that name their carrier, or nil if there is no such carrier.
func (t *Table) Named(carrier string) *Rule { return t.byKey[namedKey+carrier] }

// ByKey returns the rule that a message was queued under, or nil if the rules
// have changed and it must be matched again. A message that named a carrier
// which is now gone waits for it, and never takes another.
func (t *Table) ByKey(key string) *Rule {
	rule := t.byKey[key]
	if rule == nil && strings.HasPrefix(key, namedKey) {
		return t.none
	}
	return rule
}

// Verdict says why a rule did or did not take a message.
type Verdict struct {
	Route   string `json:"route"`
	Matches bool   `json:"matches"`
	Reason  string `json:"reason"`
}

// Explain gives the verdict of each rule, up to the one that matches.
func (t *Table) Explain(account, from, to string) (verdicts []Verdict) {
	for _, rule := range t.rules {
		v := Verdict{Route: rule.Name}
		switch i := slices.IndexFunc(rule.Prefixes, func(p config.Prefix) bool { return strings.HasPrefix(to, p.Digits) }); {
		case i < 0 && len(rule.Prefixes) > 0:
			v.Reason = "the recipient has none of its prefixes"
		case !rule.admits(account):
			v.Reason = "it is for other accounts"
		case !rule.Senders.Allow(from):
			v.Reason = "it is for other senders"
		case i >= 0:
			return append(verdicts, Verdict{rule.Name, true, "the recipient begins with " + rule.Prefixes[i].Digits})
		default:
			return append(verdicts, Verdict{rule.Name, true, "it takes any recipient"})
		}
		verdicts = append(verdicts, v)
	}
	return verdicts
}
