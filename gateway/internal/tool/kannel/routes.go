package kannel

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// prefixes returns a list as digits, so that "+44;0044;44" is one prefix. "+" alone is the empty one.
func (g *group) prefixes(key string) (digits []string) {
	for _, typed := range g.list(key) {
		if number, ok := timeline.Dialable(typed); ok || typed == "+" {
			for strings.HasPrefix(number, "00") {
				number = number[2:]
			}
			digits = append(digits, number)
		} else {
			g.leave(key, "an entry that is not the start of a number is left out")
		}
	}
	slices.Sort(digits)
	return slices.Compact(digits)
}

// A filter says which messages a link takes.
type filter struct {
	carrier                             string
	allowed, denied, preferred          []string // prefixes
	allowedIDs, deniedIDs, preferredIDs []string
}

// tier is 1 if the link is preferred for a number and an smsc-id, 2 if it may be used, and otherwise 0.
func (f filter) tier(number, id string) int {
	begins := func(prefixes []string) bool {
		for n := range len(number) + 1 {
			if _, found := slices.BinarySearch(prefixes, number[:n]); found {
				return true
			}
		}
		return false
	}
	switch {
	case (f.allowedIDs != nil && !slices.Contains(f.allowedIDs, id)) || slices.Contains(f.deniedIDs, id):
		return 0
	case !begins(f.allowed) && (begins(f.denied) || (f.allowed != nil && f.denied == nil)):
		return 0
	case slices.Contains(f.preferredIDs, id) || begins(f.preferred):
		return 1
	default:
		return 2
	}
}

type filters []filter

func (fs filters) targets(number, id string) (targets []target) {
	for tier := 1; tier <= 2; tier++ {
		written := 0 // the first tier is the default
		if len(targets) > 0 {
			written = tier
		}
		for _, f := range fs {
			if f.tier(number, id) == tier && !slices.ContainsFunc(targets, func(t target) bool { return t.Name == f.carrier }) {
				targets = append(targets, target{f.carrier, written})
			}
		}
	}
	return targets
}

// routes spells out Kannel's choice for messages with one smsc-id, longest prefix first.
func (fs filters) routes(id string, accounts []string) (routes []route) {
	byPrefix := map[string][]target{"": fs.targets("", id)}
	for _, f := range fs {
		for _, prefix := range slices.Concat(f.allowed, f.denied, f.preferred) {
			byPrefix[prefix] = fs.targets(prefix, id)
		}
	}
	// A route cannot refuse, so a prefix that no carrier takes is left as a gap between its neighbours.
	var gaps []string
	for _, prefix := range slices.Sorted(maps.Keys(byPrefix)) {
		for n := range len(prefix) {
			if byPrefix[prefix] == nil {
				gaps = append(gaps, prefix[:n])
			}
		}
	}
	for _, above := range gaps {
		for digit := '0'; digit <= '9'; digit++ {
			if prefix := above + string(digit); prefix != "00" {
				byPrefix[prefix] = fs.targets(prefix, id)
			}
		}
	}
	for _, above := range gaps {
		delete(byPrefix, above)
	}
	prefixes := slices.SortedFunc(maps.Keys(byPrefix), func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	for _, prefix := range prefixes {
		switch targets, last := byPrefix[prefix], len(routes)-1; {
		case targets == nil:
		case last >= 0 && slices.Equal(routes[last].Carriers, targets):
			routes[last].Prefixes = append(routes[last].Prefixes, prefix)
		default:
			routes = append(routes, route{[]string{prefix}, accounts, targets})
		}
	}
	if last := len(routes) - 1; last >= 0 && slices.Contains(routes[last].Prefixes, "") {
		routes[last].Prefixes = nil
	}
	return routes
}

func (im *importer) addRoutes() {
	var fs filters
	var ids []string
	for _, l := range im.links {
		f := filter{
			l.carrier.Name, l.prefixes("allowed-prefix"), l.prefixes("denied-prefix"), l.prefixes("preferred-prefix"),
			l.list("allowed-smsc-id"), l.list("denied-smsc-id"), l.list("preferred-smsc-id"),
		}
		ids = slices.Concat(ids, []string{l.id}, f.allowedIDs, f.deniedIDs, f.preferredIDs)
		if l.transmit != "" {
			fs = append(fs, f)
		}
	}
	accounts := make(map[string][]string)
	for _, a := range im.out.Accounts {
		accounts[a.smsc] = append(accounts[a.smsc], a.Name)
	}
	if len(accounts) == 0 || (len(accounts) == 1 && accounts[""] != nil) {
		accounts[""] = nil // accounts that are added later need no route of their own
	}
	for _, id := range slices.Sorted(maps.Keys(accounts)) {
		im.out.Routes = append(im.out.Routes, fs.routes(id, accounts[id])...)
	}
	if len(im.out.Routes) == 0 && len(fs) > 0 {
		im.warn(im.links[0].place, "Kannel refuses a message that names no smsc; without a [[route]], smsgw shares those among all carriers")
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	for _, own := range slices.Sorted(maps.Keys(accounts)) {
		choosers := slices.DeleteFunc(slices.Clone(im.out.Accounts), func(a *account) bool { return a.smsc != own || !a.ChooseCarrier })
		if len(choosers) == 0 {
			continue
		}
		named, needed := im.nameCarriers(fs, ids, own)
		for _, a := range choosers {
			a.ChooseCarrier = needed
			if needed {
				a.Sendsms.SMSCs = named
			}
		}
	}
}

// nameCarriers maps each value of the smsc parameter to one carrier, for accounts whose messages
// otherwise have the id own. It reports whether any value makes a difference in Kannel.
func (im *importer) nameCarriers(fs filters, ids []string, own string) (named map[string]string, needed bool) {
	named = make(map[string]string)
	usual := fs.routes(own, nil)
	for _, id := range ids {
		routes := fs.routes(id, nil)
		name := "" // an id that steers nothing follows the routes
		if len(routes) > 0 && !slices.EqualFunc(routes, usual, sameRoute) {
			widest := routes[len(routes)-1]
			name, needed = widest.Carriers[0].Name, true
			if len(routes) > 1 || len(widest.Carriers) > 1 || widest.Prefixes != nil {
				im.warn(im.links[0].place, "a request with smsc=%s goes to the carrier %q alone, whatever its prefix, and waits while that is down", id, name)
			}
		}
		if isCarrier := slices.ContainsFunc(fs, func(f filter) bool { return f.carrier == id }); name != id && (name != "" || isCarrier) {
			named[id] = name
		}
	}
	return named, needed
}

func sameRoute(a, b route) bool {
	return slices.Equal(a.Prefixes, b.Prefixes) && slices.Equal(a.Carriers, b.Carriers)
}
