package sheet

import (
	"cmp"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/gateway/internal/model/price"
)

// An offer is what one row says of one destination.
type offer struct {
	price.Entry
	line        int
	networkName string
	until       int64 // zero if it does not end

	before    price.Amount // the old price beside it
	hasBefore bool
}

// merge returns the entries that the offers come to, and the old prices that hold until their destination's first entry.
func merge(offers []offer, faults *findings) (entries, before []price.Entry) {
	slices.SortFunc(offers, func(a, b offer) int {
		if a.Destination != b.Destination {
			return cmp.Compare(a.Destination, b.Destination)
		}
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.series(), b.series()), cmp.Compare(a.line, b.line))
	})
	entries = make([]price.Entry, 0, len(offers))
	for len(offers) > 0 {
		n := 1
		for n < len(offers) && offers[n].Destination == offers[0].Destination {
			n++
		}
		group := offers[:n]
		offers = offers[n:]
		reportClashes(group, faults)
		history := historyOf(group)
		entries = append(entries, history...)
		if old, ok := priceBefore(group); ok && history[0].From != 0 {
			before = append(before, price.Entry{Destination: history[0].Destination, Countries: history[0].Countries, Price: old})
		}
	}
	return entries, before
}

// series tells apart offers for one destination that do not replace each other, and of which the dearest counts:
// a country's rows for networks that have only a name, and a network's rows for several countries.
func (o *offer) series() string {
	if digits, isPrefix := o.Destination.Prefix(); isPrefix && !isWholeCountry(digits) {
		return ""
	}
	if _, _, isNetwork := o.Destination.Network(); isNetwork {
		return o.Countries
	}
	return o.networkName
}

func reportClashes(group []offer, faults *findings) {
	for i := 1; i < len(group); i++ {
		a, b := &group[i-1], &group[i]
		if a.From == b.From && a.series() == b.series() && (a.Price != b.Price || a.Withdrawn != b.Withdrawn) {
			faults.add(b.line, "%s is %s here, but %s on line %d; keep one of them", b.Destination, b.terms(), a.terms(), a.line)
		}
	}
}

func (o *offer) terms() string {
	if o.Withdrawn {
		return "withdrawn"
	}
	return o.Price.String()
}

// historyOf returns the entries of one destination, given its offers in order of time.
func historyOf(group []offer) []price.Entry {
	if len(group) == 1 && group[0].until == 0 {
		return []price.Entry{group[0].Entry}
	}
	var changes []price.Entry // each with its series in place of the destination
	var countries []string
	nextStart := make(map[string]int64)
	for _, o := range slices.Backward(group) {
		series := o.series()
		next, hasNext := nextStart[series]
		if o.until != 0 && (!hasNext || o.until < next) {
			changes = append(changes, price.Entry{Destination: price.Destination(series), From: o.until, Withdrawn: true})
		}
		changes = append(changes, price.Entry{Destination: price.Destination(series), From: o.From, Price: o.Price, Withdrawn: o.Withdrawn})
		nextStart[series] = o.From
		if o.Countries != "" && !slices.Contains(countries, o.Countries) {
			countries = append(countries, o.Countries)
		}
	}
	slices.Sort(countries)
	history := price.Dearest(changes)
	for i := range history {
		history[i].Destination = group[0].Destination
		history[i].Countries = strings.Join(countries, " ")
	}
	return slices.CompactFunc(history, func(a, b price.Entry) bool { return a.Price == b.Price && a.Withdrawn == b.Withdrawn })
}

// priceBefore returns the dearest old price beside the first offers.
func priceBefore(group []offer) (old price.Amount, ok bool) {
	for _, o := range group {
		if o.hasBefore && o.From == group[0].From {
			old, ok = max(old, o.before), true
		}
	}
	return old, ok
}
