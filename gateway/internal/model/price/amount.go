// Package price holds exact amounts of money, and lists of what one part of a message costs by its destination.
//
// There is one currency, and an amount is a whole number of its millionths. A [List] never changes, so any
// goroutine may read it. Package sheet reads the files that lists come from.
package price

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// Amount is a sum of money in millionths. In JSON and TOML it is a decimal string.
type Amount int64

const (
	// Decimals is how many an amount has.
	Decimals = 6
	// Unit is one euro, dollar or whatever the currency is.
	Unit Amount = 1_000_000
	// Max is the largest amount, above or below zero. The sum of two is far from overflowing.
	Max = 1_000_000_000_000 * Unit
	// MaxPrice is the highest price of one part. It leaves room for currencies with a small unit.
	MaxPrice = 100_000 * Unit
)

// Parse reads a decimal number such as "10" or "-0.035". It never rounds.
func Parse(text string) (Amount, error) {
	unsigned, negative := strings.CutPrefix(text, "-")
	if !negative {
		unsigned = strings.TrimPrefix(text, "+")
	}
	whole, fraction, _ := strings.Cut(unsigned, ".")
	if !isDigits(whole + fraction) {
		return 0, fmt.Errorf("%.40q is not an amount; write digits with a decimal point, as in \"10.50\"", text)
	}
	fraction = strings.TrimRight(fraction, "0")
	if len(fraction) > Decimals {
		return 0, fmt.Errorf("%.40q has more than six decimals; round it to a millionth", text)
	}
	millionths, err := strconv.ParseInt(whole+fraction+strings.Repeat("0", Decimals-len(fraction)), 10, 64)
	if err != nil || Amount(millionths) > Max {
		return 0, fmt.Errorf("%.40q is too large; an amount is at most %d", text, Max/Unit)
	}
	if negative {
		millionths = -millionths
	}
	return Amount(millionths), nil
}

// String writes the amount exactly, with at least two decimals.
func (a Amount) String() string { return timeline.Decimal(int64(a)) }

// MarshalText is [Amount.String].
func (a Amount) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText is [Parse], but allows spaces around the number.
func (a *Amount) UnmarshalText(text []byte) (err error) {
	*a, err = Parse(strings.TrimSpace(string(text)))
	return err
}

// Add returns the sum, or false if that or either amount is beyond [Max].
func (a Amount) Add(b Amount) (Amount, bool) {
	if !a.fits() || !b.fits() || !(a + b).fits() {
		return 0, false
	}
	return a + b, true
}

// Times returns the product with a count, or false if it is beyond [Max] or the count is negative.
func (a Amount) Times(count int) (Amount, bool) {
	if count < 0 || !a.fits() || (count > 0 && max(a, -a) > Max/Amount(count)) {
		return 0, false
	}
	return a * Amount(count), true
}

func (a Amount) fits() bool { return -Max <= a && a <= Max }

// isDigits reports whether text is one or more digits.
func isDigits(text string) bool {
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return false
		}
	}
	return text != ""
}
