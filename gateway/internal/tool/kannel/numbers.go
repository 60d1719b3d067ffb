package kannel

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/smpp"
)

// rewrites reads unified-prefix, such as "+44,0044,0;-,9". In each set between semicolons, the first prefix replaces the others,
// or "-" removes them. Kannel stops at the first prefix that fits, even if that is a set's first. An empty one fits every number.
func (g *group) rewrites() []rewrite {
	const key = "unified-prefix"
	var rules []rewrite
	for set := range strings.SplitSeq(g.text(key), ";") {
		prefixes := strings.Split(set, ",")
		unified := prefixes[0]
		if strings.HasPrefix(unified, "-") {
			unified = ""
			prefixes = prefixes[1:]
		}
		for _, prefix := range prefixes {
			if rule := (rewrite{From: prefix, To: unified}); config.Rewrite(rule).Valid() {
				rules = append(rules, rule)
			} else {
				g.leave(key, "an entry that is not the start of a number is left out; Kannel too takes a space for part of it")
			}
		}
	}
	if len(rules) > config.MaxRewrites {
		g.fail(key, fmt.Sprint("a list of up to ", config.MaxRewrites, " prefixes"))
		return nil
	}
	return withoutIdleRules(rules)
}

// withoutIdleRules drops each rule that changes nothing and keeps no later rule away.
func withoutIdleRules(rules []rewrite) (kept []rewrite) {
	for i, r := range rules {
		shields := func(later rewrite) bool {
			return later.From != later.To && (strings.HasPrefix(later.From, r.From) || strings.HasPrefix(r.From, later.From))
		}
		if r.From != r.To || slices.ContainsFunc(rules[i+1:], shields) {
			kept = append(kept, r)
		}
	}
	return kept
}

// settleNumberTypes lets a + beat source-addr-ton and dest-addr-ton. For that no account may take a number without
// a + for international, and then the carriers that have no type of their own need Kannel's, which is national.
func (im *importer) settleNumberTypes() {
	hidesPlus := func(ton *int) bool { return ton != nil && *ton != int(smpp.TONInternational) }
	if !slices.ContainsFunc(im.out.Carriers, func(c *carrier) bool { return hidesPlus(c.SourceTON) || hidesPlus(c.DestTON) }) {
		im.warnOfGuessedTypes()
		return
	}
	for _, a := range im.out.Accounts {
		a.KeepTON = true
	}
	national := new(int(smpp.TONNational))
	for _, c := range im.out.Carriers {
		if c.Kind != "" { // HTTP has no types of number
			continue
		}
		c.KeepInternational = true
		c.SourceTON = cmp.Or(c.SourceTON, national)
		c.DestTON = cmp.Or(c.DestTON, national)
	}
}

func (im *importer) warnOfGuessedTypes() {
	for _, c := range im.out.Carriers {
		if c.DestTON == nil && c.Mode != "receiver" && c.Kind == "" {
			im.warn(c.links[0].place, "Kannel marks a number without + as national, and smsgw a long one as international; if %q minds, set dest_ton and source_ton", c.Name)
		}
	}
}
