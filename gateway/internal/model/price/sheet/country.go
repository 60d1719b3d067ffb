package sheet

import (
	_ "embed" // for the names of countries
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/language"

	"github.com/smsgw/smsgw/gateway/internal/model/price"
)

//go:embed countries.txt
var countryNames string

// countries lead from the [nameKey] of each name, and from each code in lower case, to that code.
var countries = sync.OnceValue(func() map[string]string {
	codes := map[string]string{"el": "GR"} // as the European Union writes it
	for line := range strings.Lines(countryNames) {
		if line[0] == '#' {
			continue
		}
		for name := range strings.SplitSeq(line, "|") {
			codes[nameKey(name)] = line[:2]
		}
	}
	return codes
})

// nameKey is the same for "Korea, Rep. of" and "The Republic of Korea".
func nameKey(name string) string {
	w := wordsOf(strings.ToLower(name))
	var key []string
	for i := 0; i < len(w); i++ {
		word := w[i]
		for initials := len(word) == 1; initials && i+1 < len(w) && len(w[i+1]) == 1; i++ { // as in "U.S."
			word += w[i+1]
		}
		if len(w) > 1 {
			word = spelledOut(word)
		}
		if word != "" {
			key = append(key, word)
		}
	}
	slices.Sort(key)
	return strings.Join(key, " ")
}

func spelledOut(word string) string {
	switch word {
	case "the", "of", "and":
		return ""
	case "st":
		return "saint"
	case "rep":
		return "republic"
	case "dem":
		return "democratic"
	case "fed":
		return "federation"
	case "is", "isl", "island":
		return "islands"
	default:
		return word
	}
}

// A place is a country, or [price.Elsewhere], as a cell names it.
type place struct {
	country string
	byCode  bool   // which is surer than a name
	network string // what follows the country in "Albania - Vodafone"
}

// placeOf returns the zero value for a text that names no country.
func placeOf(text string) place {
	if len(text) > maxName || hasStrayByte(text) {
		return place{}
	}
	if text == "*" || wordsOf(text).are("default row restofworld restoftheworld other others allother allothers allothercountries othercountries worldwide") {
		return place{country: string(price.Elsewhere), byCode: true}
	}
	if code := countries()[nameKey(text)]; code != "" {
		return place{country: code, byCode: len(text) <= 3}
	}
	if len(text) == 3 && !isDigits(text) {
		return place{country: countryOfCode(text), byCode: true}
	}
	return placeWithNetwork(text)
}

// countryOfCode reads three letters or digits of ISO 3166.
func countryOfCode(code string) string {
	region, err := language.ParseRegion(code)
	if err != nil {
		return ""
	}
	return countries()[strings.ToLower(region.String())]
}

// placeWithNetwork reads a country's name that something follows, unless that could make it another country, as in "Congo (Zaire)".
func placeWithNetwork(text string) place {
	for _, separator := range [...]string{" - ", "(", ":"} {
		name, rest, found := strings.Cut(text, separator)
		country := countries()[nameKey(name)]
		other := countries()[nameKey(rest)]
		switch {
		case !found || country == "":
		case other == country:
			return place{country: country}
		case other == "" && !wordsOf(name).are("congo korea samoa guinea"):
			return place{country: country, network: rest}
		}
	}
	return place{}
}
