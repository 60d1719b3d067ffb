package sheet

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/smsgw/smsgw/gateway/internal/model/price"
)

// maxAmountText is the longest cell that may be a price.
const maxAmountText = 64

// A writtenAmount is a cell cut into its number and what stands around that.
type writtenAmount struct {
	digits   string // with the marks between them
	exponent int
	around   string
	negative bool
}

var errNoAmount = errors.New("is not a price; correct it, or remove the row")

// splitAmount checks only the shape: one number, and at most a few words or signs around it.
func splitAmount(text string) (a writtenAmount, err error) {
	start := strings.IndexFunc(text, isDigit)
	if start < 0 || len(text) > maxAmountText {
		return a, errNoAmount
	}
	end := strings.LastIndexFunc(text, isDigit) + 1
	if start > 0 && strings.Contains(".,", text[start-1:start]) && (start == 1 || !unicode.IsLetter(rune(text[start-2]))) {
		start--
	}
	a.digits = text[start:end]
	if e := strings.IndexAny(a.digits, "eE"); e >= 0 {
		a.exponent, err = strconv.Atoi(a.digits[e+1:])
		a.digits = a.digits[:e]
	}
	if err != nil || a.exponent < -99 || a.exponent > 99 || strings.Trim(a.digits, "0123456789.,' ") != "" {
		return a, errNoAmount
	}
	before, after := text[:start], text[end:]
	a.negative = strings.ContainsAny(before, "-(") || strings.HasPrefix(strings.TrimSpace(after), "-")
	a.around = strings.Trim(strings.Trim(before, "+-( ")+" "+after, "- ")
	if a.around == "" {
		return a, nil
	}
	if _, ok := denominationOf(a.around); !ok {
		return a, errNoAmount
	}
	return a, nil
}

// A decimalMark is '.' or ','.
type decimalMark byte

// mark returns the decimal mark that the digits show, or zero if they have none. With doubt, it may as well separate thousands.
func (a writtenAmount) mark() (mark decimalMark, doubt bool) {
	last := strings.LastIndexAny(a.digits, ".,")
	if last < 0 || strings.Count(a.digits, a.digits[last:last+1]) > 1 {
		return 0, false
	}
	whole, fraction := a.digits[:last], a.digits[last+1:]
	doubt = len(fraction) == 3 && isDigits(whole) && len(whole) <= 3 && whole[0] != '0' && a.exponent == 0
	return decimalMark(a.digits[last]), doubt
}

// value returns the amount divided by a power of ten, and whether it had to be rounded to the nearest millionth.
// mark is the decimal mark, or zero if all marks separate thousands.
func (a writtenAmount) value(mark decimalMark, shift int) (amount price.Amount, rounded bool, err error) {
	whole, fraction := a.digits, ""
	if i := strings.LastIndexByte(a.digits, byte(mark)); i >= 0 {
		whole, fraction = a.digits[:i], a.digits[i+1:]
	}
	whole, ok := withoutGrouping(whole)
	if !ok || !isDigits(whole+fraction) {
		return 0, false, errNoAmount
	}
	digits := strings.TrimLeft(whole+fraction, "0")
	if digits == "" {
		return 0, false, nil
	}
	kept, dropped := cutAt(digits, a.exponent+price.Decimals-shift-len(fraction))
	millionths, err := strconv.ParseInt(kept, 10, 64)
	if dropped >= "5" && millionths <= int64(price.MaxPrice) {
		millionths++
	}
	// What a binary fraction leaves in the sixteenth digit is no decimal of the supplier's.
	rounded = strings.Trim(dropped, "0") != "" && !strings.HasPrefix(dropped, "000000") && !strings.HasPrefix(dropped, "999999")
	switch {
	case err != nil || price.Amount(millionths) > price.MaxPrice:
		return 0, false, fmt.Errorf("is more than %d for one part; is this the right column?", price.MaxPrice/price.Unit)
	case a.negative:
		return 0, false, errors.New("is negative; a price is zero or more")
	case millionths == 0:
		return 0, false, errors.New("is less than a millionth; write 0 if it is free")
	}
	return price.Amount(millionths), rounded, nil
}

// cutAt multiplies digits by a power of ten, and returns those before the point and those after it.
func cutAt(digits string, power int) (whole, fraction string) {
	if power >= 0 {
		return digits + strings.Repeat("0", power), ""
	}
	digits = strings.Repeat("0", max(0, 1-power-len(digits))) + digits
	return digits[:len(digits)+power], digits[len(digits)+power:]
}

// withoutGrouping drops the marks between thousands, and reports false if they stand anywhere else.
func withoutGrouping(whole string) (string, bool) {
	i := strings.IndexAny(whole, ".,' ")
	if i < 0 {
		return whole, true
	}
	groups := strings.Split(whole, whole[i:i+1])
	for _, group := range groups[1:] {
		if len(group) != 3 {
			return "", false
		}
	}
	return strings.Join(groups, ""), i >= 1 && i <= 3 && whole[0] != '0'
}
