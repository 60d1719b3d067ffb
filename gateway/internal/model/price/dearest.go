package price

import (
	"cmp"
	"container/heap"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/gateway/internal/model/number/plan"
)

// indexDearest works out each country's dearest network ahead of time, so that a lookup need not go through them all.
// A country that shares an MCC, as Jersey does the United Kingdom's, takes all its networks unless the list names that country.
func (l *List) indexDearest() {
	own := make(map[string][]Entry)
	shared := make(map[string][]Entry)
	for h := range Histories(l.entries) {
		mcc, _, isNetwork := h[0].Destination.Network()
		if !isNetwork {
			continue
		}
		for _, country := range h.Countries() {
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
	l.dearest = make(map[string]History, len(own))
	for country, entries := range own {
		l.dearest[country] = Dearest(entries)
	}
}

// Countries returns those that a network or a prefix belongs to.
func (h History) Countries() []string {
	if digits, isPrefix := h[0].Destination.Prefix(); isPrefix {
		if p, national := plan.Of(digits); p != nil {
			return []string{p.CountryOf(national)}
		}
	}
	if named := h[len(h)-1].Countries; named != "" {
		return strings.Fields(named)
	}
	mcc, _, _ := h[0].Destination.Network()
	countries := CountriesOf(mcc)
	return countries[:min(len(countries), 1)]
}

// Dearest returns the dearest of several destinations' entries at each time when one of them changes. It reorders them.
func Dearest(entries []Entry) (h []Entry) {
	slices.SortStableFunc(entries, byTime)
	inForce := make(map[Destination]Entry)
	var candidates byPrice // also those that have since been replaced
	for i, e := range entries {
		inForce[e.Destination] = e
		if !e.Withdrawn {
			heap.Push(&candidates, e)
		}
		if i+1 < len(entries) && entries[i+1].From == e.From {
			continue
		}
		for len(candidates) > 0 && candidates[0] != inForce[candidates[0].Destination] {
			heap.Pop(&candidates)
		}
		dearest := Entry{Withdrawn: true}
		if len(candidates) > 0 {
			dearest = candidates[0]
		}
		dearest.From = e.From
		h = append(h, dearest)
	}
	return h
}

// byPrice is a heap with the dearest entry first.
type byPrice []Entry

func (b byPrice) Len() int      { return len(b) }
func (b byPrice) Swap(i, j int) { b[i], b[j] = b[j], b[i] }
func (b byPrice) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(b[j].Price, b[i].Price), Compare(b[i], b[j])) < 0
}

func (b *byPrice) Push(x any) {
	e, _ := x.(Entry)
	*b = append(*b, e)
}

func (b *byPrice) Pop() any {
	*b = (*b)[:len(*b)-1]
	return nil
}
