package settings

import (
	"slices"
	"strings"
	"unicode"

	"github.com/smsgw/smsgw/gateway/config"
)

// numbers lead from a number and a keyword to the position of the first account that has both. The keyword "" is none.
type numbers map[claim]int

type claim struct {
	number  config.Pattern
	keyword string
}

// An account with keywords and no numbers is listed under this pattern, which no address has.
var noNumber = config.Pattern{Key: "\x00"}

func indexNumbers(accounts []config.Account) numbers {
	index := make(numbers)
	for i := range slices.Backward(accounts) {
		a := &accounts[i]
		patterns := a.Numbers
		if len(patterns) == 0 && len(a.Keywords) > 0 {
			patterns = Patterns{noNumber}
		}
		for _, p := range patterns {
			if len(a.Keywords) == 0 {
				index[claim{number: p}] = i
			}
			for _, word := range a.Keywords {
				index[claim{number: p, keyword: keywordOf(word)}] = i
			}
		}
	}
	return index
}

// keywordOf returns the first word of a text in upper case, without punctuation around it. It is never empty.
func keywordOf(text string) string {
	for word := range strings.FieldsSeq(text) {
		return " " + strings.ToUpper(strings.TrimFunc(word, unicode.IsPunct))
	}
	return " "
}

// AccountFor returns the account that has the number and the keyword of a handset's message, or nil.
// The closest number wins, and on one number a keyword wins over none.
func (s *Snapshot) AccountFor(to, text string) *Account {
	keyword := keywordOf(text)
	find := func(own config.Pattern) *Account {
		for _, c := range [...]claim{{number: own, keyword: keyword}, {number: own}} {
			if i, ok := s.numbers[c]; ok {
				return s.Accounts[i]
			}
		}
		return nil
	}
	if a := find(config.Pattern{Key: to}); a != nil {
		return a
	}
	for n := len(to); n > 0; n-- {
		if a := find(config.Pattern{Key: to[:n], Prefix: true}); a != nil {
			return a
		}
	}
	// A keyword without a number beats only the catch-all "*", and ties with a keyword on that.
	catchAll := config.Pattern{Prefix: true}
	if i, ok := s.numbers[claim{number: noNumber, keyword: keyword}]; ok {
		if other, tie := s.numbers[claim{number: catchAll, keyword: keyword}]; tie {
			i = min(i, other)
		}
		return s.Accounts[i]
	}
	return find(catchAll)
}
