package route

import (
	"slices"
	"strings"
	"unicode"

	"github.com/smsgw/smsgw/gateway/config"
)

// keywordOf returns the first word of a text in upper case, without punctuation around it.
func keywordOf(text string) string {
	for word := range strings.FieldsSeq(text) {
		return strings.ToUpper(strings.TrimFunc(word, unicode.IsPunct))
	}
	return ""
}

// Inbound returns the account that gets a message to a number, or "". The
// closest number wins, and on one number a keyword wins over none.
func Inbound(accounts []config.Account, to, text string) string {
	keyword := keywordOf(text)
	best, bestScore := "", 0
	for i := range accounts {
		a := &accounts[i]
		score := 2 * a.Numbers.Match(to)
		if score == 0 && len(a.Numbers) > 0 {
			continue
		}
		if len(a.Keywords) > 0 {
			if !slices.ContainsFunc(a.Keywords, func(k string) bool { return keywordOf(k) == keyword }) {
				continue
			}
			// A keyword without a number beats only the catch-all "*".
			score = max(score, 2) + 1
		}
		if score > bestScore {
			best, bestScore = a.Name, score
		}
	}
	return best
}
