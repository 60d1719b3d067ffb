package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/gateway/internal/model/price"
)

// A reader turns the rows of a table into offers.
type reader struct {
	*table
	destinations *destinationColumns
	price, old   *priceColumn // old may be nil
	from, until  *dateColumn
	flags        *flagColumns

	offers           []offer
	faults, warnings findings

	free, unassigned, withdrawn, otherService, worldwide, twoCountries tally
}

func newReader(t *table, o Options) (r *reader, err error) {
	h := t.header
	r = &reader{table: t, flags: newFlagColumns(h)}
	chosen, old, err := choosePriceColumn(h, o)
	if err != nil {
		return nil, err
	}
	if r.price, err = newPriceColumn(t, chosen, o); err != nil {
		return nil, err
	}
	if old != nil {
		o.Currency = cmp.Or(o.Currency, r.price.stated.String())
		r.old, _ = newPriceColumn(t, old, o) // old prices that cannot be read are done without
	}
	if r.destinations, err = newDestinationColumns(t); err != nil {
		return nil, err
	}
	r.destinations.decimalCommas = r.price.mark == ','
	if r.from, err = newStartColumn(t, o.DateOrder); err != nil {
		return nil, err
	}
	r.until, err = newDateColumn(t, h.first(untilRole), o.DateOrder)
	return r, err
}

func (r *reader) read() (*Sheet, error) {
	rows, notes := r.separateNotes()
	notes = slices.Concat(r.titles, notes)
	if err := r.price.readNotes(notes); err != nil {
		return nil, err
	}
	if r.old != nil { // "Old" beside "New price (cents)" is in cents too
		r.old.cents = r.old.cents || r.price.cents
		r.old.perPower = cmp.Or(r.old.perPower, r.price.perPower)
	}
	r.offers = make([]offer, 0, min(len(rows), MaxEntries))
	for _, row := range rows {
		if err := r.readRow(row); err != nil {
			r.faults.add(row.line, "%v", err)
		}
		if len(r.offers) > MaxEntries {
			return nil, faultAt(row.line, "there are more than %d prices; remove those that are not needed", MaxEntries)
		}
	}
	s := &Sheet{Column: r.price.name}
	s.Entries, s.Before = merge(r.offers, &r.faults)
	if err := r.faults.err(); err != nil {
		return nil, err
	}
	if len(s.Entries) == 0 {
		return nil, faultAt(r.header.line, "there are no prices below this header")
	}
	if len(r.price.stated) == 3 {
		s.Currency = string(r.price.stated)
	}
	s.Warnings = r.warn(notes)
	return s, nil
}

// separateNotes tells the rows with prices from the headings and notes among them, which have neither a price nor a destination.
func (r *reader) separateNotes() (rows []*row, notes []row) {
	var doubtful []*fault // notes since the last price, which are faults if another price follows
	for i := range r.body {
		row := &r.body[i]
		first := row.cells[slices.IndexFunc(row.cells, func(c cell) bool { return c.text != "" })].text
		switch {
		case r.header.repeats(row):
		case isComment(first):
			notes = append(notes, *row)
		case (!r.hasPrice(row) || isTotal(first)) && !r.hasDestination(row):
			notes = append(notes, *row)
			if w := wordsOf(row.text()); len(w) <= 4 && w.has(otherServices) {
				doubtful = append(doubtful, faultAt(row.line, "the rows below may not be for outbound SMS; remove them, or this heading"))
			} else if row.at(r.price.column).text != "" && len(rows) > 0 {
				doubtful = append(doubtful, faultAt(row.line, "neither the destination nor the price can be read; correct the row, or remove it"))
			}
		default:
			rows = append(rows, row)
			for _, f := range doubtful {
				r.faults.add(f.line, "%s", f.text)
			}
			doubtful = nil
		}
	}
	return rows, notes
}

// isComment tells a row that begins with a comment from one that begins with a spreadsheet's error, such as #REF!.
func isComment(first string) bool {
	return first[0] == '#' && first != "#N/A" && !strings.HasSuffix(first, "!") && !strings.HasSuffix(first, "?")
}

func isTotal(text string) bool {
	return len(text) < 20 && isIn("total totals grand sum average count rows summe gesamt", strings.ToLower(strings.TrimRight(firstWord(text), ":")))
}

func firstWord(text string) string {
	word, _, _ := strings.Cut(text, " ")
	return word
}

func (r *reader) hasPrice(row *row) bool {
	_, err := splitAmount(row.at(r.price.column).text)
	return err == nil
}

func (r *reader) hasDestination(row *row) bool {
	t, err := r.destinations.read(row)
	if err == nil {
		_, err = t.destinations()
	}
	return err == nil
}

func (r *reader) readRow(row *row) error {
	if err := r.checkShape(row); err != nil {
		return err
	}
	flags := r.flags.read(row)
	if flags&isOtherService != 0 {
		r.otherService.count(row.line)
		return nil
	}
	t, err := r.destinations.read(row)
	if err != nil {
		return err
	}
	destinations, err := t.destinations()
	if errors.Is(err, errWorldwide) {
		r.worldwide.count(row.line)
		return nil
	}
	if err != nil {
		return err
	}
	o, err := r.readTerms(row, flags)
	if err != nil {
		return err
	}
	o.networkName = r.destinations.networkName(row, &t)
	if len(t.networks) > 0 && t.country != string(price.Elsewhere) {
		o.Countries = t.country
	}
	for _, o.Destination = range destinations {
		r.offers = append(r.offers, o)
	}
	if t.namesTwoCountries() {
		r.twoCountries.count(row.line)
	}
	if digits, isPrefix := o.Destination.Prefix(); isPrefix && callingCode(digits) == "" {
		r.unassigned.count(row.line)
	}
	return nil
}

// checkShape refuses a CSV row whose cells have moved because one of them has a separator and no quotes.
func (r *reader) checkShape(row *row) error {
	width := len(r.header.columns)
	if r.separator == 0 || width == maxColumns {
		return nil
	}
	next := &column{index: r.price.index + 1}
	if next.index < width {
		next = r.header.columns[next.index]
	}
	whole := strings.TrimLeft(row.at(r.price.column).text, "€$£ ")
	fraction := strings.TrimRight(row.at(next).text, "€$£ ")
	if r.separator == ',' && isDigits(whole) && isDigits(fraction) && (len(row.cells) > width || (whole == "0" && fraction != "0")) {
		return fmt.Errorf("%s,%s may be one price with a decimal comma; put it in quotes, or use a decimal point", whole, fraction)
	}
	if len(row.cells) > width && !isBlank(row.cells[width:]) {
		return fmt.Errorf("the row has more cells than the header; put a cell in quotes if it has a %q", r.separator)
	}
	return nil
}

// readTerms reads all of a row but its destination.
func (r *reader) readTerms(row *row, flags flags) (o offer, err error) {
	o.line = row.line
	from, fromErr := r.from.read(row)
	until, untilErr := r.until.read(row)
	if err := cmp.Or(fromErr, untilErr); err != nil {
		return o, err
	}
	o.From, o.until = from.at, until.at
	if until.wholeDay {
		o.until += 24 * 60 * 60 // its last day counts
	}
	if o.until != 0 && o.until <= o.From {
		return o, errors.New("the price ends before it begins; correct its dates")
	}
	if r.old != nil && o.From != 0 {
		before, err := r.old.read(row)
		o.before, o.hasBefore = before, err == nil && before > 0 // a new destination has none
	}
	if flags&isWithdrawn != 0 {
		o.Withdrawn = true
		r.withdrawn.count(row.line)
		return o, nil
	}
	column := r.price
	if r.old != nil && flags&isUnchanged != 0 && meansAny(row.at(column.column).text) {
		column = r.old
	}
	if o.Price, err = column.read(row); err == nil && o.Price == 0 {
		r.free.count(row.line)
	}
	return o, err
}

func (r *reader) warn(notes []row) []string {
	w := &r.warnings
	r.price.rounded.report(w, "the price has more than six decimals, and was rounded to the nearest millionth")
	r.free.report(w, "the price is zero, which is taken to mean free")
	r.unassigned.report(w, "the prefix begins with no known calling code")
	r.withdrawn.report(w, "the destination is marked as withdrawn or not covered, so the row gives no price")
	r.otherService.report(w, "the row is not for outbound SMS, and was left out")
	r.twoCountries.report(w, "the row names two countries, and is taken to be for that of its country column, or of the one with codes")
	r.worldwide.report(w, errWorldwide.Error())
	notes = append(notes, row{line: r.header.line, cells: []cell{{text: r.price.name}}})
	if i := slices.IndexFunc(notes, givesStart); i >= 0 && r.from == nil {
		w.add(notes[i].line, "a date here is not applied, so the prices hold at once; to delay them, add a column Valid from")
	}
	return w.lines()
}

func givesStart(note row) bool {
	text := note.text()
	return wordsOf(text).has("effective valid from gultig") && strings.ContainsFunc(text, isDigit)
}
