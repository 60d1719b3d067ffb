package price

import (
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/number/plan"
)

// Span is the lowest and the highest of some amounts.
type Span struct{ Low, High Amount }

// Spans returns a function that gives the lowest and highest price that a number of a country can have at a time.
// It is for estimates from usage, which knows no more of a number than its country. Its time grows with the list.
func (l *List) Spans(at time.Time) func(country string) (Span, bool) {
	now := at.Unix()
	within := make(map[string]Span) // of each country's prefixes and networks
	for h := range Histories(l.entries) {
		e := h.At(now)
		if e == nil {
			continue
		}
		for _, country := range l.countriesWithin(h) {
			span, known := within[country]
			within[country] = span.with(e.Price, known)
		}
	}
	return func(country string) (Span, bool) {
		span, known := within[country]
		var code *Entry
		if p := plan.For(country); p != nil {
			code = l.prefixes[p.Code].At(now)
		}
		if q, found := l.inCountry(country, code, false, now); found {
			return span.with(q.Price, known), true
		}
		return span, known
	}
}

// countriesWithin returns those that have some numbers which a prefix or a network prices, and others which it does not.
func (l *List) countriesWithin(h History) []string {
	if digits, isPrefix := h[0].Destination.Prefix(); isPrefix {
		if p, national := plan.Of(digits); p != nil && national != "" {
			return h.Countries()
		}
	}
	if _, _, isNetwork := h[0].Destination.Network(); isNetwork && l.networks != nil {
		return h.Countries()
	}
	return nil
}

func (s Span) with(a Amount, known bool) Span {
	if !known {
		return Span{Low: a, High: a}
	}
	return Span{Low: min(s.Low, a), High: max(s.High, a)}
}
