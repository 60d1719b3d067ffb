package number

import (
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/number/plan"
	"github.com/smsgw/smsgw/smpp"
)

// minDigits is the length of the shortest international numbers.
const minDigits = 7

// Of returns the ISO 3166 code for a number in international form without "+". It returns "" for a name, for a
// short code, and for a satellite or other worldwide number; [plan.Of] tells that one from an unknown code.
func Of(digits string) string {
	p, national := plan.Of(digits)
	if p == nil || len(digits) < minDigits || !isDigits(national) {
		return ""
	}
	return p.CountryOf(national)
}

// Country returns a handset's country, or "" if its number is not in international form.
// sentAs is the number that its carrier was given instead, if any.
func Country(handset timeline.Address, sentAs string) string {
	return Of(International(handset, sentAs))
}

// International returns the digits that tell a handset's country, given the same as [Country], or "" if it has none.
// Of two international forms, the longer has the calling code.
func International(handset timeline.Address, sentAs string) string {
	digits, _ := timeline.Number(handset.Addr)
	sentAs = strings.TrimPrefix(strings.TrimPrefix(sentAs, "+"), "00")
	possible := plan.IsPossible(digits)
	switch {
	case plan.IsPossible(sentAs) && (!possible || len(sentAs) >= len(digits)):
		return sentAs
	case handset.TON == smpp.TONInternational && len(digits) >= minDigits:
		return digits
	case possible && (handset.TON != smpp.TONNational || plan.IsMobile(digits)): // Kannel calls every number without a + national
		return digits
	default:
		return ""
	}
}

// SentAs returns the number that a message's latest carrier was given in place of its recipient, or "".
func SentAs(m *timeline.Message) string {
	if len(m.Attempts) == 0 {
		return ""
	}
	return m.Attempts[len(m.Attempts)-1].To
}

func isDigits(s string) bool {
	for i := range len(s) {
		if s[i]-'0' > 9 {
			return false
		}
	}
	return true
}
