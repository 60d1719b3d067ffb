package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/gateway/internal/model/price"
)

// choosePriceColumn returns the column to take the prices from, and the one with the prices before those, if any.
func choosePriceColumn(h *header, o Options) (chosen, old *column, err error) {
	columns := h.all(priceRole)
	old = h.first(oldPriceRole)
	if o.PriceColumn != "" {
		columns = slices.DeleteFunc(columns, func(c *column) bool { return !c.isCalled(o.PriceColumn) })
		if len(columns) == 0 {
			return nil, nil, faultAt(h.line, "no column is called %.40q; correct price_column", o.PriceColumn)
		}
	}
	if len(columns) == 0 {
		return nil, nil, faultAt(h.line, "%q has old prices, and no column has new ones; to use it, name it with price_column", old.name)
	}
	prefer := func(wanted func(*column) bool) {
		if rest := slices.DeleteFunc(slices.Clone(columns), func(c *column) bool { return !wanted(c) }); len(rest) > 0 {
			columns = rest
		}
	}
	prefer(func(c *column) bool { return o.Currency != "" && isIn(string(currencyIn(c.name)), o.Currency) })
	prefer(func(c *column) bool { return c.words.has(priceWords) || c.words.has(newWords) })
	inOurCurrency := columns
	prefer(func(c *column) bool { return c.words.has(newWords) })
	if len(columns) > 1 {
		return nil, nil, faultAt(h.line, "the columns %q and %q both have prices; name one with price_column", columns[0].name, columns[1].name)
	}
	if len(inOurCurrency) == 2 { // "Current price" beside "New price"
		old = inOurCurrency[1-slices.Index(inOurCurrency, columns[0])]
	}
	return columns[0], old, nil
}

const smallUnitWords = "milli millis mills millicent millicents micro micros hundredths thousandths millionths paise kobo"

// A priceColumn reads the prices of one column.
type priceColumn struct {
	*column
	currencyColumn, unitColumn *column

	options  Options
	currency currency // that all prices so far have in common with the gateway's
	stated   currency // the same, by the sheet alone
	cents    bool
	perPower int         // each price is for ten to this power of parts
	mark     decimalMark // for a number such as 1,250; zero if that is in doubt

	denominations map[string]denomination // by the text that was read
	rounded       tally
}

func newPriceColumn(t *table, c *column, o Options) (*priceColumn, error) {
	p := &priceColumn{
		column: c, currencyColumn: t.header.first(currencyRole), unitColumn: t.header.first(unitRole),
		options: o, currency: currency(o.Currency), denominations: make(map[string]denomination),
		cents: o.Unit == "cents" || (o.Unit == "" && (c.words.has(centWords+" c p") || strings.Contains(c.name, "¢"))),
	}
	p.mark = p.usualMark(t)
	if hasStrayByte(c.name) {
		return nil, faultAt(t.header.line, "the name of the column %q %s", c.name, saveAsUTF8)
	}
	if o.Unit == "" && (c.words.has(smallUnitWords) || strings.Contains(c.name, "1/10")) {
		return nil, faultAt(t.header.line, `the column %q has a unit that is not known; convert it, or set unit to "cents" or "whole"`, c.name)
	}
	err := p.readQuantity(c.words)
	for _, named := range append(currenciesIn(c.name), bracketedCode(c.name)) {
		err = cmp.Or(err, p.agree(named))
	}
	if err != nil {
		return nil, faultAt(t.header.line, "the column %q %v", c.name, err)
	}
	return p, nil
}

// bracketedCode returns the currency in a name such as "Price (TRY)", which need not be a common one.
func bracketedCode(name string) currency {
	_, rest, _ := strings.Cut(name, "(")
	code, _, _ := strings.Cut(rest, ")")
	if d, ok := denominationOf(code); ok && !isIn("NET VAT", code) {
		return d.currency
	}
	return ""
}

// usualMark returns the decimal mark that the user gave, or else the only one that the column's clear numbers have.
func (p *priceColumn) usualMark(t *table) decimalMark {
	seen := make(map[decimalMark]bool)
	for i := range t.body {
		c := t.body[i].at(p.column)
		if a, err := splitAmount(strings.Map(keepNumber, c.text)); err == nil && !c.isNumber {
			mark, doubt := a.mark()
			seen[mark] = seen[mark] || !doubt
		}
	}
	switch {
	case p.options.Decimal == "point":
		return '.'
	case p.options.Decimal == "comma", seen[','] && !seen['.']:
		return ','
	case !seen[','] && (seen['.'] || t.separator != ';'):
		return '.'
	default:
		return 0
	}
}

func keepNumber(r rune) rune {
	if isDigit(r) || r == '.' || r == ',' {
		return r
	}
	return -1
}

// readQuantity finds a number of messages in words such as "per 1,000".
func (p *priceColumn) readQuantity(w words) error {
	for i, word := range w {
		isCount := isDigits(word) && i+1 < len(w) && isIn("sms msg msgs messages k 000", w[i+1])
		follows := i > 0 && isIn("per pro pour por "+priceWords, w[i-1]) && isIn("100 1000 hundred thousand mille k", word)
		if !isCount && !follows {
			continue
		}
		if i+1 < len(w) && isIn("k 000", w[i+1]) {
			word += "000"
		}
		switch word {
		case "1":
		case "100", "hundred":
			p.perPower = 2
		case "1000", "thousand", "mille", "k":
			p.perPower = 3
		default:
			return fmt.Errorf("is for %s messages; give the price of one part", word)
		}
		return nil
	}
	return nil
}

// agree notes a currency that the sheet names.
func (p *priceColumn) agree(named currency) error {
	common, ok := p.currency.and(named)
	if ok {
		p.currency = common
		p.stated, _ = p.stated.and(named) // it holds all that currency does
		return nil
	}
	if p.options.Currency != "" {
		return fmt.Errorf("is in %v, but the currency is %v; convert the prices", named, p.currency)
	}
	return fmt.Errorf("is in %v, but other prices are in %v; use one currency", named, p.currency)
}

// read returns a row's price.
func (p *priceColumn) read(r *row) (price.Amount, error) {
	c := r.at(p.column)
	if c.text == "" {
		return 0, fmt.Errorf("%q is empty; give the price, or remove the row", p.name)
	}
	amount, err := p.readCell(r, c)
	if hasStrayByte(c.text) {
		err = errors.New(saveAsUTF8)
	}
	if err != nil {
		return 0, fmt.Errorf("%.40q %w", c.text, err)
	}
	return amount, nil
}

func (p *priceColumn) readCell(r *row, c cell) (price.Amount, error) {
	a, err := splitAmount(c.text)
	if err != nil {
		return 0, err
	}
	cents, err := p.isInCents(a.around, r)
	if err != nil {
		return 0, err
	}
	mark, doubt := a.mark()
	if doubt && !c.isNumber && mark != p.mark {
		if p.options.Decimal == "" {
			return 0, errors.New(`may have decimals or thousands; set decimal to "comma" or "point"`)
		}
		mark = 0
	}
	shift := p.perPower
	if cents {
		shift += 2
	}
	amount, rounded, err := a.value(mark, shift)
	if rounded {
		p.rounded.count(r.line)
	}
	return amount, err
}

// isInCents checks all that a row says of its money: around the number, and in columns for the currency and the unit.
func (p *priceColumn) isInCents(around string, r *row) (cents bool, err error) {
	for i, text := range [...]string{around, r.at(p.currencyColumn).text, r.at(p.unitColumn).text} {
		d, err := p.denomination(text)
		if err != nil {
			return false, err
		}
		if i == 0 && p.cents && d.currency != "" && !d.cents && p.options.Unit == "" {
			return false, errors.New(`has a currency, but the sheet is in cents; set unit to "cents" or "whole"`)
		}
		cents = cents || d.cents
	}
	return p.cents || (cents && p.options.Unit == ""), nil
}

func (p *priceColumn) denomination(text string) (denomination, error) {
	d, known := p.denominations[text]
	if known {
		return d, nil
	}
	d, ok := denominationOf(text)
	if !ok {
		d, ok = denominationOf(strings.ToUpper(text))
	}
	if !ok {
		return d, fmt.Errorf("is in %.40q, which is no currency; use a code such as EUR", text)
	}
	if err := p.agree(d.currency); err != nil {
		return d, err
	}
	p.denominations[text] = d
	return d, nil
}
