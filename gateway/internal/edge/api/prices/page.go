package prices

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/number/plan"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/price/sheet"
)

// Price is what one part to a destination costs.
type Price struct {
	Destination string       `json:"destination" doc:"A country as GB, a network as 234-10, a prefix as +447700, or * for all others."`
	Price       price.Amount `json:"price" doc:"The one in force, or else the first to come."`
	From        time.Time    `json:"from,omitzero" doc:"When it takes effect, if it has yet to."`
	// Before is set only when a sheet is read.
	Before *price.Amount `json:"before,omitempty" doc:"The old price that the sheet gives for the time until then."`
	Later  []LaterPrice  `json:"later,omitempty"`
}

// LaterPrice is a change that is to come.
type LaterPrice struct {
	From  time.Time     `json:"from"`
	Price *price.Amount `json:"price,omitempty" doc:"Absent if the destination has no price from then on."`
}

// PricePage is some of a list's prices, in the order of their destinations.
type PricePage struct {
	Currency string      `json:"currency"`
	Prices   []Price     `json:"prices" nullable:"false"`
	Cursor   string      `json:"cursor,omitempty" doc:"Present when there are more."`
	Quote    *PriceQuote `json:"quote,omitempty" doc:"Present if q is a whole number that has a price."`
}

// PriceQuote is the price of one part to a number, now.
type PriceQuote struct {
	Price price.Amount `json:"price"`
	Basis string       `json:"basis" doc:"Which entry gave it."`
}

// PageParameters choose the prices of a page.
type PageParameters struct {
	Q      string `query:"q" maxLength:"64" doc:"A country's code, the start of a destination, or a whole international number."`
	Limit  int    `query:"limit" minimum:"1" maximum:"500000" default:"1000"`
	Cursor string `query:"cursor" maxLength:"64" doc:"From the page before."`
}

func (in *PageParameters) page(list *price.List, currency string, now time.Time) PricePage {
	page := PricePage{Currency: currency, Prices: []Price{}}
	query := strings.ToUpper(strings.TrimSpace(in.Q))
	digits, _ := timeline.Number(query)
	if q, found := list.Lookup(digits, now); found && plan.IsPossible(digits) {
		page.Quote = &PriceQuote{Price: q.Price, Basis: q.Basis()}
		query, digits = string(q.Destination), ""
	}
	for h := range pricedHistories(list.Entries(), now) {
		if string(h[0].Destination) <= in.Cursor || !matches(h, query, digits) {
			continue
		}
		if len(page.Prices) == in.Limit {
			page.Cursor = page.Prices[in.Limit-1].Destination
			break
		}
		page.Prices = append(page.Prices, priceOf(h, now))
	}
	return page
}

// matches reports whether a destination begins with the query or with its digits, or lies in the country that it names.
func matches(h price.History, query, digits string) bool {
	prefix, isPrefix := h[0].Destination.Prefix()
	return strings.HasPrefix(string(h[0].Destination), query) ||
		(isPrefix && digits != "" && strings.HasPrefix(prefix, digits)) ||
		(len(query) == 2 && slices.Contains(h.Countries(), query))
}

// pricedHistories yields what is not past of each destination that has a price, or will have one.
func pricedHistories(entries []price.Entry, now time.Time) iter.Seq[price.History] {
	return func(yield func(price.History) bool) {
		for h := range price.Histories(entries) {
			h = h.Since(now.Unix())
			if len(h) > 0 && !yield(h) {
				return
			}
		}
	}
}

func priceOf(h price.History, now time.Time) Price {
	p := Price{Destination: string(h[0].Destination), Price: h[0].Price}
	if h[0].From > now.Unix() {
		p.From = timeOf(h[0].From)
	}
	for _, e := range h[1:] {
		later := LaterPrice{From: timeOf(e.From)}
		if !e.Withdrawn {
			later.Price = &e.Price
		}
		p.Later = append(p.Later, later)
	}
	return p
}

// timeOf returns the zero time for zero.
func timeOf(seconds int64) time.Time {
	if seconds == 0 {
		return time.Time{}
	}
	return time.Unix(seconds, 0).UTC()
}

// writeSheet writes a list in a form that is read back as the same. A prefix has no "+", which a spreadsheet would take for a formula.
func writeSheet(write func(cells ...string) error, list *price.List, currency string, now time.Time) error {
	err := write("Country", "Prefix", "MCCMNC", "Price", "Currency", "Valid from", "Status")
	for h := range pricedHistories(list.Entries(), now) {
		countries, prefix, network := []string{string(h[0].Destination)}, "", ""
		if digits, isPrefix := h[0].Destination.Prefix(); isPrefix {
			countries, prefix = []string{""}, digits
		} else if mcc, mnc, isNetwork := h[0].Destination.Network(); isNetwork {
			countries = strings.Split(h[0].Countries, " ")
			network = mcc + mnc
		}
		for _, e := range h {
			amount := e.Price.String()
			from := ""
			status := ""
			if e.Withdrawn {
				amount, status = "", "removed"
			}
			if e.From > now.Unix() {
				from = timeOf(e.From).Format(time.RFC3339)
			}
			for _, country := range countries {
				err = cmp.Or(err, write(country, prefix, network, amount, currency, from, status))
			}
		}
	}
	return err
}

// Reading is what a sheet says.
type Reading struct {
	Currency string   `json:"currency,omitempty"`
	Column   string   `json:"column"`
	Prices   []Price  `json:"prices"`
	Warnings []string `json:"warnings,omitempty"`
}

// Read reads a sheet by itself. A price whose successor has begun is left out.
func Read(file []byte, o sheet.Options, now time.Time) (Reading, error) {
	s, err := sheet.Read(file, o)
	if err != nil {
		return Reading{}, err
	}
	before := make(map[price.Destination]*price.Amount, len(s.Before))
	for _, e := range s.Before {
		before[e.Destination] = &e.Price
	}
	r := Reading{Currency: s.Currency, Column: s.Column, Prices: make([]Price, 0, len(s.Entries)), Warnings: s.Warnings}
	for h := range pricedHistories(s.Entries, now) {
		p := priceOf(h, now)
		if !p.From.IsZero() {
			p.Before = before[h[0].Destination]
		}
		r.Prices = append(r.Prices, p)
	}
	return r, nil
}
