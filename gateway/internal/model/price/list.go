package price

import (
	"cmp"
	"iter"
	"slices"
	"sort"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/number/plan"
)

// Entry is the price of one part to a destination, from some time on.
type Entry struct {
	Destination Destination
	// Countries are those of a network, with a space between them, if the sheet gave any. Otherwise the MCC tells them.
	Countries string
	Price     Amount
	// From is when it takes effect, in Unix seconds. Zero is always.
	From int64
	// Withdrawn is set if the destination has no price from then on.
	Withdrawn bool
}

// Compare orders entries by destination, and then by time.
func Compare(a, b Entry) int {
	if a.Destination != b.Destination {
		return cmp.Compare(a.Destination, b.Destination)
	}
	return byTime(a, b)
}

func byTime(a, b Entry) int { return cmp.Compare(a.From, b.From) }

// History is the entries that follow each other for one destination, oldest first.
type History []Entry

// At returns the entry in force at a time in Unix seconds, or nil.
func (h History) At(now int64) *Entry {
	begun := sort.Search(len(h), func(i int) bool { return h[i].From > now })
	if begun == 0 || h[begun-1].Withdrawn {
		return nil
	}
	return &h[begun-1]
}

// List is a named set of prices. A nil one has none.
type List struct {
	name    string
	entries []Entry

	prefixes map[string]History      // by their digits
	others   map[Destination]History // countries, networks and Elsewhere
	dearest  map[string]History      // by country: the dearest of its networks at each time
	lengths  lengths                 // of the prefixes

	networks *Networks
}

// NewList sorts and keeps the entries, of which no two may have the same destination and time.
func NewList(name string, entries []Entry) *List {
	slices.SortFunc(entries, Compare)
	l := &List{name: name, entries: entries, prefixes: make(map[string]History), others: make(map[Destination]History)}
	for h := range Histories(entries) {
		if digits, isPrefix := h[0].Destination.Prefix(); isPrefix {
			l.prefixes[digits] = h
			l.lengths.add(len(digits))
		} else {
			l.others[h[0].Destination] = h
		}
	}
	for _, successor := range [...]Destination{"BQ", "CW", "SX"} { // sheets still have the Netherlands Antilles
		if h := l.others["AN"]; h != nil && l.others[successor] == nil {
			l.others[successor] = h
		}
	}
	l.indexDearest()
	return l
}

// Histories yields the entries of each destination in turn, given sorted ones.
func Histories(entries []Entry) iter.Seq[History] {
	return func(yield func(History) bool) {
		for rest := entries; len(rest) > 0; {
			h := firstHistory(rest)
			if !yield(h) {
				return
			}
			rest = rest[len(h):]
		}
	}
}

func firstHistory(entries []Entry) History {
	n := 1
	for n < len(entries) && entries[n].Destination == entries[0].Destination {
		n++
	}
	return entries[:n:n]
}

// WithNetworks returns the same list for a gateway that can tell numbers' networks.
func (l *List) WithNetworks(n *Networks) *List {
	with := *l
	with.networks = n
	return &with
}

// Name returns what the list is called.
func (l *List) Name() string { return l.name }

// Entries returns all entries in the order of [Compare]. The caller must not change them.
func (l *List) Entries() []Entry { return l.entries }

// Lookup returns the price of one part at a time. The number is international digits, or "" for one that has no such form.
//
// The most specific entry wins. That is a prefix or a network, whichever rests on more digits of the number; then the
// country; then a bare calling code, which several countries may share; and then [Elsewhere]. It allocates nothing.
func (l *List) Lookup(number string, at time.Time) (Quote, bool) {
	if l == nil {
		return Quote{}, false
	}
	now := at.Unix()
	numbering, national := plan.Of(number)
	prefix, prefixLength := l.longestPrefix(number, now)
	network, networkLength := l.networks.of(number)
	if networkLength > prefixLength {
		if e := l.others[network].At(now); e != nil {
			return e.quote(), true
		}
	}
	if prefixLength > len(number)-len(national) {
		return prefix.quote(), true
	}
	country := ""
	if numbering != nil {
		country = numbering.CountryOf(national)
	}
	return l.inCountry(country, prefix, networkLength > 0, now)
}

// inCountry prices a number that no prefix or network of the list has. code is its calling code's entry, or nil.
func (l *List) inCountry(country string, code *Entry, networkKnown bool, now int64) (Quote, bool) {
	general := cmp.Or(l.others[Destination(country)].At(now), code)
	if dearest := l.dearest[country].At(now); dearest != nil && (!networkKnown || general == nil) {
		return highestOf(dearest, general), true
	}
	if general == nil {
		general = l.others[Elsewhere].At(now)
	}
	if general == nil {
		return Quote{}, false
	}
	return general.quote(), true
}

func (l *List) longestPrefix(number string, now int64) (*Entry, int) {
	for length := l.lengths.longest(len(number)); length > 0; length = l.lengths.longest(length - 1) {
		if e := l.prefixes[number[:length]].At(now); e != nil {
			return e, length
		}
	}
	return nil, 0
}

func (e *Entry) quote() Quote { return Quote{Price: e.Price, Destination: e.Destination} }

// highestOf quotes the dearer of a country's dearest network and its own entry, which may be nil.
func highestOf(network, country *Entry) Quote {
	if country != nil && country.Price >= network.Price {
		network = country
	}
	return Quote{Price: network.Price, Destination: network.Destination, Highest: true}
}
