package sheet

import (
	"slices"
	"strings"
)

// readNotes takes from the titles and notes what they say of the prices: the currency, cents, or a price for a thousand.
// It is called before any price is read.
func (p *priceColumn) readNotes(notes []row) error {
	var declared, mentioned []row
	for _, note := range notes {
		text := note.text()
		if len(text) > 10*maxName {
			continue
		}
		w := wordsOf(text)
		if err := p.readUnit(note.line, w); err != nil {
			return err
		}
		switch {
		case currencyIn(text) == "":
		case w.has("currency wahrung devise moneda " + priceWords):
			declared = append(declared, note)
		default:
			mentioned = append(mentioned, note)
		}
	}
	tableSays := p.stated != "" || p.currencyColumn != nil
	if len(declared) == 0 && !tableSays {
		declared = mentioned
	}
	for _, note := range declared {
		named := currenciesIn(note.text())
		if tableSays && len(named) > 1 {
			continue // such as a rate of exchange
		}
		for _, c := range named {
			if err := p.agree(c); err != nil {
				return faultAt(note.line, "this note says that the sheet %v, or remove the note if it is about something else", err)
			}
		}
	}
	return nil
}

func (p *priceColumn) readUnit(line int, w words) error {
	if w.has(priceWords) && w.has("per pro") && p.perPower == 0 && !p.words.has("per msg message part segment") && !w.has("limit throughput second month volume") {
		if err := p.readQuantity(w[slices.IndexFunc(w, func(word string) bool { return isIn("per pro", word) }):]); err != nil {
			return faultAt(line, "this note says that a price %v", err)
		}
	}
	i := slices.IndexFunc(w, func(word string) bool { return isIn(centWords, word) })
	if i < 0 || p.cents || p.options.Unit != "" || (i > 0 && w[i-1] == "per") {
		return nil
	}
	// "All prices in euro cents" is clear, and "rounded to the nearest cent" is not.
	before := withoutCurrencies(w[:i])
	before = slices.DeleteFunc(before, func(word string) bool { return word == "us" })
	declares := len(before) == 0 || isIn("in en unit units currency "+priceWords, before[len(before)-1])
	if !declares || w.has("not no nicht") {
		return faultAt(line, `this note speaks of %s; set unit to "cents" or "whole"`, strings.ToLower(w[i]))
	}
	p.cents = true
	return nil
}
