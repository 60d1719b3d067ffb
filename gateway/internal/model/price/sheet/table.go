package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A cell's text has no spaces around it.
type cell struct {
	text string
	// isNumber is set if a workbook stores it as a number, which has a decimal point whatever the user's language.
	isNumber bool
}

// A row has at least one cell that is not empty.
type row struct {
	line  int
	cells []cell
}

// at returns the cell of a column, which may be nil.
func (r *row) at(c *column) cell {
	if c == nil || c.index >= len(r.cells) {
		return cell{}
	}
	return r.cells[c.index]
}

// text joins the cells that are not empty.
func (r *row) text() string {
	var texts []string
	for _, c := range r.cells {
		if c.text != "" {
			texts = append(texts, c.text)
		}
	}
	return strings.Join(texts, " ")
}

func isBlank(cells []cell) bool {
	return !slices.ContainsFunc(cells, func(c cell) bool { return c.text != "" })
}

// A table is the rows of a CSV file or of one worksheet, once its header is found.
type table struct {
	header       *header
	titles, body []row // above and below the header

	separator rune // of a CSV file; zero for a worksheet
	from1904  bool // a worksheet's dates count from that year
}

var (
	errNoHeader = errors.New("no row names the columns")
	errTooMany  = fmt.Errorf("it has more than %d cells; remove the columns that are not needed", MaxCells)
)

// findTable returns the table of a file whose header has the columns that are wanted.
func findTable(file []byte, o Options, wanted func(*header) bool) (*table, error) {
	finder := headerFinder{wanted: wanted, priceColumn: o.PriceColumn}
	switch {
	case len(file) > MaxSize:
		return nil, fmt.Errorf("it is larger than %d MiB; remove the columns that are not needed", MaxSize>>20)
	case bytes.HasPrefix(file, []byte("PK\x03\x04")):
		return readWorkbook(file, o.Tab, finder)
	case bytes.HasPrefix(file, []byte("\xd0\xcf\x11\xe0")):
		return nil, errors.New("it is an old .xls workbook, or has a password; save it as XLSX or CSV without one")
	case bytes.HasPrefix(file, []byte("%PDF")):
		return nil, errors.New("it is a PDF; ask the supplier for XLSX or CSV")
	default:
		return readCSV(file, finder)
	}
}

// clean makes full-width characters and odd spaces plain, and drops invisible ones and what makes a spreadsheet keep leading zeros.
func clean(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf || r == 0 }) {
		text = strings.Map(plainRune, norm.NFKC.String(text))
	}
	text = strings.TrimSpace(text)
	if inner, ok := strings.CutPrefix(text, `="`); ok {
		return strings.TrimSpace(strings.TrimSuffix(inner, `"`))
	}
	return strings.TrimPrefix(text, "'")
}

func plainRune(r rune) rune {
	switch {
	case r == 0, unicode.Is(unicode.Cf, r):
		return -1
	case r == '−', unicode.Is(unicode.Pd, r):
		return '-'
	case r == '’':
		return '\''
	default:
		return r
	}
}

// hasStrayByte reports whether a cell had a byte that is not UTF-8.
func hasStrayByte(text string) bool { return strings.ContainsRune(text, utf8.RuneError) }

const saveAsUTF8 = "has a byte that is not UTF-8; save the file as UTF-8"

// words are a text's runs of letters and of digits, in lower case and without accents.
type words []string

func wordsOf(text string) (w words) {
	var word []rune
	end := func() {
		if len(word) > 0 {
			w = append(w, strings.ToLower(string(word)))
		}
		word = word[:0]
	}
	last := ' '
	for _, r := range norm.NFD.String(text) {
		switch {
		case unicode.Is(unicode.Mn, r), r == '\'':
			continue
		case !unicode.IsLetter(r) && !unicode.IsDigit(r):
			end()
		case unicode.IsDigit(r) != unicode.IsDigit(last), unicode.IsUpper(r) && unicode.IsLower(last):
			end()
			fallthrough
		default:
			word = append(word, r)
		}
		last = r
	}
	end()
	return w
}

// has reports whether any of the words is in a vocabulary, which is words with a space between them.
func (w words) has(vocabulary string) bool {
	return slices.ContainsFunc(w, func(word string) bool { return isIn(vocabulary, word) })
}

// only reports whether there are words, and all are in a vocabulary.
func (w words) only(vocabulary string) bool {
	return len(w) > 0 && !slices.ContainsFunc(w, func(word string) bool { return !isIn(vocabulary, word) })
}

// are reports whether the words, run together, are one of a vocabulary.
func (w words) are(vocabulary string) bool { return isIn(vocabulary, strings.Join(w, "")) }

func isIn(vocabulary, word string) bool {
	for known := range strings.SplitSeq(vocabulary, " ") {
		if known == word {
			return true
		}
	}
	return false
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// isDigits reports whether text is one or more digits.
func isDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !isDigit(r) })
}

// wholeNumber drops the decimals that a spreadsheet gives a code, as in "234.0".
func wholeNumber(text string) string {
	if mark := strings.IndexAny(text, ".,"); mark > 0 && isDigits(text[:mark]) && isIn("0 00", text[mark+1:]) {
		return text[:mark]
	}
	return text
}
