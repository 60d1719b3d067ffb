package sheet

import (
	"slices"
	"strings"
)

const (
	// maxTitles is how many rows may stand above the header.
	maxTitles = 100
	// maxName is the longest text that is taken for a column's name and not for a note.
	maxName = 120
	// maxColumns is how many of a row's cells may be columns.
	maxColumns = 256
)

// A header is the row that names the columns.
type header struct {
	line    int
	columns []*column
}

type column struct {
	index int
	name  string
	words words
	role  role
}

// all returns the columns that have one of some roles.
func (h *header) all(roles ...role) (columns []*column) {
	for _, c := range h.columns {
		if slices.Contains(roles, c.role) {
			columns = append(columns, c)
		}
	}
	return columns
}

// first returns the first column that has a role, or nil.
func (h *header) first(r role) *column {
	if columns := h.all(r); len(columns) > 0 {
		return columns[0]
	}
	return nil
}

func (h *header) known() int { return len(h.columns) - len(h.all(unknown)) }

func (h *header) hasPrice() bool { return len(h.all(priceRole, oldPriceRole)) > 0 }

func (h *header) namesDestination() bool {
	return len(h.all(countryRole, destinationRole, prefixRole, callingCodeRole, mccRole, mccMNCRole, networkNameRole)) > 0
}

// repeats reports whether a row is the header again, as at the top of a printed page.
func (h *header) repeats(r *row) bool {
	return !slices.ContainsFunc(h.columns, func(c *column) bool { return !strings.EqualFold(c.name, r.at(c).text) })
}

// A headerFinder looks for the row that has the wanted columns.
type headerFinder struct {
	wanted      func(*header) bool
	priceColumn string // the name that the user gave, if any
}

// find returns nil if there is no header. A title may look like one, so it takes the last before the first row with a number.
func (f headerFinder) find(rows []row) (t *table) {
	for i := 0; i < min(len(rows), maxTitles+1); i++ {
		if t != nil && t.header.findsNumber(&rows[i]) {
			break
		}
		h, height := f.headerAt(rows[i:])
		if h != nil && (t == nil || h.known() >= t.header.known()) {
			t = &table{header: h, titles: rows[:i], body: rows[i+height:]}
			i += height - 1
		}
	}
	return t
}

// headerAt returns the header that some rows begin with, or nil, and whether it takes one row or two.
func (f headerFinder) headerAt(rows []row) (h *header, height int) {
	single := f.headerOf(rows[0].line, names(rows[0].cells, nil))
	if len(rows) > 1 && !single.findsNumber(&rows[1]) {
		lower := f.headerOf(rows[1].line, names(rows[1].cells, nil))
		double := f.headerOf(rows[0].line, names(rows[0].cells, rows[1].cells))
		if !f.wanted(lower) && f.wanted(double) && (!f.wanted(single) || addsToNames(single, &rows[1])) {
			return double, 2
		}
	}
	if f.wanted(single) {
		return single, 1
	}
	return nil, 0
}

// addsToNames reports whether the row below a header has units or the like, and is no destination or heading.
func addsToNames(h *header, below *row) bool {
	return slices.ContainsFunc(h.all(priceRole), func(c *column) bool {
		text := below.at(c).text
		return currencyIn(text) != "" || wordsOf(text).has(oldWords+" "+currentWords+" "+newWords+" "+centWords+" per sms mms mt mo")
	})
}

// names joins the names in two rows. One in the upper row also stands for the empty cells to its right.
func names(upper, lower []cell) []string {
	joined := make([]string, min(max(len(upper), len(lower)), maxColumns))
	group := ""
	for i := range joined {
		if i < len(upper) && upper[i].text != "" {
			group = upper[i].text
			joined[i] = group
		}
		if i < len(lower) && lower[i].text != "" && lower[i].text != joined[i] {
			joined[i] = strings.TrimSpace(group + " " + lower[i].text)
		}
	}
	return joined
}

func (f headerFinder) headerOf(line int, names []string) *header {
	h := &header{line: line}
	for i, name := range names {
		c := &column{index: i, name: name}
		if len(name) <= maxName {
			c.words = wordsOf(name)
			c.role = roleOf(c)
		}
		if f.priceColumn != "" && c.isCalled(f.priceColumn) {
			c.role = priceRole
		}
		h.columns = append(h.columns, c)
	}
	return h
}

func (c *column) isCalled(name string) bool {
	return strings.EqualFold(strings.Join(strings.Fields(c.name), " "), strings.Join(strings.Fields(clean(name)), " "))
}

// findsNumber reports whether a row has one in a column for prices or prefixes.
func (h *header) findsNumber(r *row) bool {
	return slices.ContainsFunc(h.all(priceRole, oldPriceRole, prefixRole), func(c *column) bool {
		_, err := splitAmount(r.at(c).text)
		return err == nil
	})
}
