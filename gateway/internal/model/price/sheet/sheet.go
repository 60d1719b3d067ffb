// Package sheet reads price lists as suppliers send them, in CSV or XLSX.
//
// It finds the table among titles and notes, and judges each column by its name and its values. It never guesses:
// whatever could mean two things is refused with its line, and [Options] then say which is meant.
// Time and memory grow with the size of the file, up to the limits below.
package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/gateway/internal/model/price"
)

// The limits of one file.
const (
	MaxSize     = 32 << 20
	MaxUnzipped = 128 << 20 // all that is read of an XLSX file
	MaxEntries  = 250_000
	MaxCells    = 5_000_000
)

// maxFaults is the most faults, and the most warnings, that are reported at once.
const maxFaults = 10

// Options say what a sheet itself may leave open. Each may be empty.
type Options struct {
	// Currency is the gateway's. A sheet that names another is refused.
	Currency string
	// Tab names the worksheet of an XLSX file, and PriceColumn the column to take.
	Tab, PriceColumn string
	// Unit is "whole" or "cents", Decimal is "point" or "comma", and DateOrder is "dmy" or "mdy".
	Unit, Decimal, DateOrder string
}

// Sheet is what a file says.
type Sheet struct {
	// Entries are in the order of [price.Compare].
	Entries []price.Entry
	// Before are the old prices that stand beside new ones with a date. Each holds until its destination's first entry.
	Before []price.Entry

	// Currency is empty if the sheet does not name exactly one.
	Currency string
	// Column is the name of the one that the prices were taken from.
	Column string
	// Warnings tell of what was read in a way that may surprise.
	Warnings []string
}

// List returns the sheet's prices as a list.
func (s *Sheet) List(name string) *price.List {
	entries := make([]price.Entry, 0, len(s.Before)+len(s.Entries))
	before := s.Before
	for _, e := range s.Entries {
		if len(before) > 0 && before[0].Destination == e.Destination {
			entries = append(entries, before[0])
			before = before[1:]
		}
		entries = append(entries, e)
	}
	return price.NewList(name, entries)
}

// Read reads a price sheet. An error has a line for each fault.
func Read(file []byte, o Options) (*Sheet, error) {
	t, err := findTable(file, o, func(h *header) bool { return h.namesDestination() && h.hasPrice() })
	if errors.Is(err, errNoHeader) {
		return nil, fmt.Errorf("%w; it needs one such as Country,Price or Prefix,Price or MCC,MNC,Price, or else price_column", err)
	}
	if err != nil {
		return nil, err
	}
	r, err := newReader(t, o)
	if err != nil {
		return nil, err
	}
	return r.read()
}

// A fault is what is wrong with one line.
type fault struct {
	line int
	text string
}

func faultAt(line int, format string, args ...any) *fault {
	return &fault{line: line, text: fmt.Sprintf(format, args...)}
}

func (f *fault) Error() string { return fmt.Sprintf("line %d: %s", f.line, f.text) }

// findings collect faults or warnings, and only count those past [maxFaults].
type findings struct {
	first []*fault
	more  int
}

func (f *findings) add(line int, format string, args ...any) {
	if len(f.first) == maxFaults {
		f.more++
		return
	}
	f.first = append(f.first, faultAt(line, format, args...))
}

func (f *findings) lines() (lines []string) {
	slices.SortStableFunc(f.first, func(a, b *fault) int { return cmp.Compare(a.line, b.line) })
	for _, found := range f.first {
		lines = append(lines, found.Error())
	}
	if f.more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", f.more))
	}
	return lines
}

func (f *findings) err() error {
	if len(f.first) == 0 {
		return nil
	}
	return errors.New(strings.Join(f.lines(), "\n"))
}

// A tally counts the rows that one warning is about, so that it is given once.
type tally struct{ firstLine, rows int }

func (t *tally) count(line int) {
	t.firstLine = cmp.Or(t.firstLine, line)
	t.rows++
}

func (t tally) report(to *findings, text string) {
	switch {
	case t.rows == 1:
		to.add(t.firstLine, "%s", text)
	case t.rows > 1:
		to.add(t.firstLine, "%s; so it is on %d more lines", text, t.rows-1)
	}
}
