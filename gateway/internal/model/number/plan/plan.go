// Package plan knows the world's numbering plans: which country a number belongs to, and how a country writes its own.
//
// It judges a number by its length and not by its range, so new ranges and test numbers pass. It knows nothing of
// porting or roaming. Every function takes bare digits.
//
// The facts come from the metadata of nyaruka/phonenumbers. That library unpacks megabytes as a program starts,
// and runs regular expressions for each number, so only the tests link it: "make numbers" derives table.go from it.
package plan

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// MaxShortCode is the most digits that a short code has.
	MaxShortCode = 8
	// minNational is the fewest digits that are read as a national number, without its trunk prefix.
	minNational = 6
)

// Plan is the numbering plan of one calling code of ITU-T E.164, which several countries may share.
type Plan struct {
	Code string
	// Country is the largest that has the code. It is empty for satellite and other worldwide services.
	Country string

	trunk string // dialled before a national number
	exit  string // dialled before an international one, if that is not 00

	lengths, mobileLengths lengths // of a number without code and trunk prefix
	mobileStarts           string  // the digits that a mobile number can begin with

	// unusual fits other ways to begin a national number, such as Argentina's 15 or Brazil's choice of carrier.
	unusual     func() *regexp.Regexp
	replacement string // for a match that has the last group

	ranges []numberRange // of the other countries, in order
}

// lengths has a bit for each.
type lengths uint32

func (l lengths) has(digits string) bool { return l>>len(digits)&1 != 0 }

// A numberRange is the national numbers that begin alike. No range holds another.
type numberRange struct{ start, country string }

// For returns the plan of a country, given its ISO 3166 code in upper case, or nil.
func For(country string) *Plan { return plans[callingCodes[country]] }

// Of returns the plan that an international number begins with, or nil, and the rest of the number.
func Of(digits string) (p *Plan, national string) {
	code := 0
	for i := 0; i < min(len(digits), 3) && digits[0] != '0' && digits[i]-'0' <= 9; i++ {
		code = code*10 + int(digits[i]-'0')
		if p := plans[code]; p != nil { // no code begins another
			return p, digits[i+1:]
		}
	}
	return nil, ""
}

// CountryOf tells apart the countries that share the plan.
func (p *Plan) CountryOf(national string) string {
	i, found := slices.BinarySearchFunc(p.ranges, national, func(r numberRange, national string) int {
		return strings.Compare(r.start, national[:min(len(national), len(r.start))])
	})
	if found {
		return p.ranges[i].country
	}
	return p.Country
}

// IsPossible reports whether digits are too many for a short code, and as many as some international number has that begins so.
func IsPossible(digits string) bool {
	p, national := Of(digits)
	return p != nil && len(digits) > MaxShortCode && p.lengths.has(national)
}

// IsMobile is [IsPossible] for the lengths of mobile numbers alone.
func IsMobile(digits string) bool {
	p, national := Of(digits)
	return p != nil && len(digits) > MaxShortCode && p.mobileLengths.has(national)
}

// BeginsAsMobile is [IsMobile] for numbers whose first digit after the code is one that mobile numbers have. It only breaks ties.
func BeginsAsMobile(digits string) bool {
	p, national := Of(digits)
	return IsMobile(digits) && strings.Contains(p.mobileStarts, national[:1])
}
