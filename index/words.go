package index

import (
	"slices"
	"strings"
	"unicode"
)

// maxWord is as many bytes of a word as are compared.
const maxWord = 64

// Words returns the different words of a text as a search compares them: in lower case,
// and without punctuation. In scripts that are written without spaces, each character is a word.
func Words(text string) (words []string) {
	text = strings.ToLower(strings.ToUpper(text)) // so that a final sigma is a sigma
	start := 0
	cut := func(end int) {
		if end > start {
			words = append(words, strings.ToValidUTF8(text[start:min(end, start+maxWord)], ""))
		}
		start = end
	}
	for i, r := range text {
		switch end := i + len(string(r)); {
		case r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.So):
			cut(i)
			cut(end)
		case !unicode.IsLetter(r) && !unicode.IsDigit(r) && (!unicode.IsMark(r) || unicode.Is(unicode.Variation_Selector, r)):
			cut(i)
			start = end
		}
	}
	cut(len(text))
	slices.Sort(words)
	return slices.Compact(words)
}

// Says reports whether a text has all of the query's words.
func (q *Query) Says(text string) bool {
	has := Words(text)
	return !slices.ContainsFunc(q.Words, func(word string) bool { _, found := slices.BinarySearch(has, word); return !found })
}
