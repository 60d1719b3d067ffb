package price

import (
	"cmp"
	"slices"
)

// indexDearest works out each country's dearest network ahead of time, so that a lookup need not go through them all.
// A country that shares an MCC, as Jersey does the United Kingdom's, takes all its networks unless the list names that country.
func (l *List) indexDearest() {
	own, shared := make(map[string][]Entry), make(map[string][]Entry)
	for h := range histories(l.entries) {
		mcc, _, isNetwork := h[0].Destination.Network()
		if !isNetwork {
			continue
		}
		if country := h.country(); country != "" {
			own[country] = append(own[country], h...)
		}
		for _, country := range CountriesOf(mcc) {
			shared[country] = append(shared[country], h...)
		}
	}
	for country, entries := range shared {
		if own[country] == nil && l.others[Destination(country)] == nil {
			own[country] = entries
		}
	}
	l.dearest = make(map[string]history, len(own))
	for country, entries := range own {
		l.dearest[country] = dearestOverTime(entries)
	}
}

// country returns the one that a network belongs to, or "".
func (h history) country() string {
	if named := h[len(h)-1].Country; named != "" {
		return named
	}
	mcc, _, _ := h[0].Destination.Network()
	if countries := CountriesOf(mcc); len(countries) > 0 {
		return countries[0]
	}
	return ""
}

// dearestOverTime returns the dearest of some networks' entries at each time when one of them changes. It reorders them.
func dearestOverTime(entries []Entry) (h history) {
	slices.SortStableFunc(entries, func(a, b Entry) int { return cmp.Compare(a.From, b.From) })
	inForce := make(map[Destination]Entry)
	dearest := Entry{Withdrawn: true}
	for i, e := range entries {
		inForce[e.Destination] = e
		if e.Destination == dearest.Destination {
			dearest = e
			for _, other := range inForce {
				dearest = dearer(dearest, other)
			}
		}
		dearest = dearer(dearest, e)
		if i+1 == len(entries) || entries[i+1].From != e.From {
			dearest.From = e.From
			h = append(h, dearest)
		}
	}
	return h
}

// dearer prefers an entry that has a price, then the higher price, and then the first destination.
func dearer(a, b Entry) Entry {
	switch {
	case b.Withdrawn:
		return a
	case a.Withdrawn, b.Price > a.Price, b.Price == a.Price && b.Destination < a.Destination:
		return b
	default:
		return a
	}
}
