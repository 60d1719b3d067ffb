package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// separators are the usual ones. Of two that fit a header equally well, the first is taken.
const separators = ",;\t|"

func readCSV(file []byte, finder headerFinder) (*table, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), file)
	if err != nil {
		return nil, fmt.Errorf("it is not text: %w", err)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(decoded))
	if start := text[:min(len(text), 256)]; strings.Count(start, "\x00") > len(start)/4 {
		return nil, errors.New("it is not text, or is UTF-16 without a byte order mark; save it as UTF-8")
	}
	separator := chooseSeparator(text, finder)
	if separator == 0 {
		return nil, errNoHeader
	}
	rows, err := splitRows(text, separator, math.MaxInt)
	if err != nil {
		return nil, err
	}
	t := finder.find(rows)
	if t == nil {
		return nil, errNoHeader
	}
	t.separator = separator
	return t, nil
}

// chooseSeparator returns the one under which the header has the most known columns, or zero if there is no header under any.
func chooseSeparator(text string, finder headerFinder) (best rune) {
	mostKnown := 0
	for _, separator := range separators {
		rows, _ := splitRows(text[:min(len(text), 1<<18)], separator, maxTitles+2) // a fault is reported when the whole is read
		if t := finder.find(rows); t != nil && t.header.known() > mostKnown {
			best = separator
			mostKnown = t.header.known()
		}
	}
	return best
}

// splitRows returns up to a number of rows, also those before a fault.
func splitRows(text string, separator rune, limit int) (rows []row, err error) {
	if strings.Count(text, string(separator))+strings.Count(text, "\n") > MaxCells {
		return nil, errTooMany
	}
	reader := newCSVReader(text, separator)
	reader.LazyQuotes = true
	for len(rows) < limit {
		start := reader.InputOffset()
		fields, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return rows, err
		}
		line, _ := reader.FieldPos(0)
		cells := make([]cell, len(fields))
		for i, field := range fields {
			cells[i].text = clean(field)
		}
		if !isBlank(cells) {
			rows = append(rows, row{line: line, cells: cells})
		}
		// A stray quote within a line does no harm, but one that is left open would swallow the rows after it.
		if slices.ContainsFunc(fields, func(field string) bool { return strings.Contains(field, "\n") }) {
			if _, err := newCSVReader(text[start:reader.InputOffset()], separator).Read(); err != nil {
				return rows, faultAt(line, "a quote is not closed; close it, and double any quote within it")
			}
		}
	}
	return rows, nil
}

func newCSVReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = separator != '\t' // it would take a tab for a space
	reader.ReuseRecord = true
	return reader
}
