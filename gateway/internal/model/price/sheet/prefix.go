package sheet

import (
	"fmt"
	"strings"

	"github.com/smsgw/smsgw/gateway/internal/model/number/plan"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
)

// readPrefixes returns the digits of each prefix in a cell such as "+44 7700", "0044", "1-876" or "1809, 1829".
func readPrefixes(text string) (prefixes []string, err error) {
	text = wholeNumber(text)
	if meansAny(text) {
		return nil, nil
	}
	if strings.Contains(strings.ToUpper(text), "E+") {
		return nil, fmt.Errorf("a spreadsheet has shortened the prefix %.40q; format the column as text, and save it again", text)
	}
	for i, item := range splitList(text, ",;/|\n") {
		digits, err := readPrefix(item)
		if err != nil {
			return nil, err
		}
		// "447,700" is one prefix with a mark between its thousands, and "1809, 829" leaves out a calling code.
		if i > 0 && (callingCode(digits) != callingCode(prefixes[0]) || (len(item) == 3 && strings.Contains(text, ","+item))) {
			return nil, fmt.Errorf("%.40q is not a list of one country's prefixes; give each in full, with a semicolon between them", text)
		}
		prefixes = append(prefixes, digits)
	}
	return prefixes, nil
}

func readPrefix(text string) (string, error) {
	bare := strings.TrimPrefix(strings.Trim(strings.Replace(text, "(0)", "", 1), "(+ )"), "00")
	bare = strings.TrimRight(bare, "*xX%")
	digits := strings.Map(dropSpacing, bare)
	start, rest, hasDash := strings.Cut(bare, "-")
	start = strings.TrimSpace(start)
	rest = strings.TrimSpace(rest)
	switch {
	case !isDigits(digits) || len(digits) > price.MaxPrefix:
		return "", fmt.Errorf("%.40q is not a prefix; give up to 15 digits, beginning with the calling code", text)
	case digits[0] == '0':
		return "", fmt.Errorf("the prefix %q is national; begin it with the calling code", text)
	case hasDash && (start != callingCode(digits) || (len(rest) == len(start) && rest[0] == start[0])):
		return "", fmt.Errorf("%q may be a range; give each prefix by itself, without a dash", text)
	}
	return digits, nil
}

func dropSpacing(r rune) rune {
	if strings.ContainsRune(" -()", r) {
		return -1
	}
	return r
}

// callingCode returns the one that a prefix begins with, or "".
func callingCode(digits string) string {
	if p, _ := plan.Of(digits); p != nil {
		return p.Code
	}
	return ""
}

// isWholeCountry reports whether a prefix is a calling code, or the part of one that another country has, as 1876 is.
func isWholeCountry(digits string) bool {
	p, national := plan.Of(digits)
	return p != nil && (national == "" || p.CountryOf(national) != p.Country)
}
