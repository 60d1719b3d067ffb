// Package route decides which carriers may take a message.
//
// A message is queued under its rule, not under a carrier, and the carrier is
// chosen as it leaves. So a backlog follows a carrier's health and a change of
// weights without being rewritten. When the routes themselves change, only the
// messages that now match another one are moved; see [Rematcher].
//
// A rule may also choose for each message, by what its carriers charge and by what they deliver; see [Rule.Pick] and [Deliveries].
package route

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
)

// Table is the rules of one snapshot. Its lookups are safe from any goroutine, and take about the same time for any number of rules.
type Table struct {
	rules []Rule
	none  *Rule
	named map[string]*Rule // by carrier
	index index
	keys  keys
}

// Current holds the table that is in force. It is swapped in the same transaction as the settings.
type Current struct{ atomic.Pointer[Table] }

// NewCurrent returns one that holds the table of s.
func NewCurrent(s *settings.Snapshot) *Current {
	current := new(Current)
	current.Store(New(s))
	return current
}

// New builds the table.
func New(s *settings.Snapshot) *Table {
	t := &Table{rules: make([]Rule, len(s.Routes)+1), named: make(map[string]*Rule), index: newIndex(s.Routes)}
	for i := range s.Routes {
		t.rules[i] = Rule{Route: &s.Routes[i], position: i}
	}
	t.none = &t.rules[len(s.Routes)]
	t.none.Route = new(settings.Route)
	t.keys = assignKeys(t.rules)
	for _, c := range s.Carriers {
		only := &settings.Route{Name: "named by the account", Carriers: []settings.Target{{Name: c.Name, Weight: 1}}}
		t.named[c.Name] = &Rule{Route: only, Key: namedPrefix + c.Name}
	}
	return t
}

// Match returns the first rule for a message, given the keys of its addresses.
// If there is none, it returns a rule without carriers.
func (t *Table) Match(account, from, to string) *Rule {
	return &t.rules[t.index.first(account, from, to)]
}

// Named returns the rule for messages that name their carrier, or nil if there is no such carrier.
func (t *Table) Named(carrier string) *Rule { return t.named[carrier] }

// ByKey returns the rule that messages were queued under. It is current if all of them still match it. Otherwise
// it is what has become of that route, or nil if the route is gone, and each message must be matched again.
// A message that named a carrier which is now gone waits for it, and never takes another.
func (t *Table) ByKey(key string) (rule *Rule, current bool) {
	if carrier, named := strings.CutPrefix(key, namedPrefix); named {
		return cmp.Or(t.named[carrier], t.none), true
	}
	if strings.HasPrefix(key, nonePrefix) && len(key) == len(t.none.Key) {
		return t.none, key == t.none.Key
	}
	key, _, _ = strings.Cut(key, apartMark)
	position, current, found := t.keys.find(key)
	if !found {
		return nil, false
	}
	return &t.rules[position], current
}

// For returns the rule that takes a queued message now, and whether that is another route than it is queued under.
func (t *Table) For(m *timeline.Message) (rule *Rule, moved bool) {
	queued, current := t.ByKey(m.Route)
	if current {
		return queued, false
	}
	rule = t.Match(m.Account, m.From.Key(), m.To.Key())
	return rule, rule != queued
}

// Verdict says why a rule did or did not take a message.
type Verdict struct {
	Route   string `json:"route"`
	Matches bool   `json:"matches"`
	Reason  string `json:"reason"`
}

// Explain gives the verdict of each rule, up to the one that matches.
func (t *Table) Explain(account, from, to string) (verdicts []Verdict) {
	for i := range len(t.rules) - 1 {
		verdicts = append(verdicts, t.rules[i].verdict(account, from, to))
		if verdicts[i].Matches {
			break
		}
	}
	return verdicts
}

func (r *Rule) verdict(account, from, to string) Verdict {
	v := Verdict{Route: r.Label()}
	switch i := slices.IndexFunc(r.Prefixes, func(p settings.Prefix) bool { return strings.HasPrefix(to, p.Digits) }); {
	case i < 0 && len(r.Prefixes) > 0:
		v.Reason = "the recipient has none of its prefixes"
	case len(r.Accounts) > 0 && !slices.Contains(r.Accounts, account):
		v.Reason = "it is for other accounts"
	case !r.Senders.Allow(from):
		v.Reason = "it is for other senders"
	case i >= 0:
		v.Matches, v.Reason = true, "the recipient begins with "+r.Prefixes[i].Digits
	default:
		v.Matches, v.Reason = true, "it takes any recipient"
	}
	return v
}
