package config

import (
	"fmt"
	"regexp"
)

// MaxRewrites bounds one list of [Rewrite] rules, which each number is tried against in turn.
const MaxRewrites = 1000

// Rewrite is one [[rewrite]] or [[carrier.rewrite]] table.
type Rewrite struct {
	From string `toml:"from" doc:"The prefix that the rule matches, such as 0, 00 or +44. An international number counts as beginning with +. The default matches any number."`
	To   string `toml:"to" doc:"What replaces that prefix. The default is nothing, which removes it. Give the same value as from to keep later rules from changing such numbers."`
}

var numberBeginning = regexp.MustCompile(`^\+?[0-9]{0,15}$`)

// Valid reports whether both texts can begin a number.
func (r Rewrite) Valid() bool {
	return numberBeginning.MatchString(r.From) && numberBeginning.MatchString(r.To)
}

func (l *loader) checkRewrites(rules []Rewrite, in place) {
	if len(rules) > MaxRewrites {
		l.fault(in.key("rewrite"), fmt.Sprintf("there are %d rewrite rules; use up to %d", len(rules), MaxRewrites))
	}
	for i, r := range rules {
		if !r.Valid() {
			l.fault(in.item("rewrite", i, ""), fmt.Sprintf("from is %q and to is %q; use up to 15 digits for each, perhaps after a +", r.From, r.To))
		}
	}
}
