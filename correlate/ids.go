package correlate

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"unicode"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// Form is how the id in a receipt relates to the one in the response.
type Form byte

// The forms. Case and leading zeros never matter.
const (
	AnyForm      Form = iota // not known
	Same                     // the same digits
	HexToDecimal             // hexadecimal in the response, decimal in the receipt
	DecimalToHex
)

var formNames = [...]string{"auto", "same", "hex-to-decimal", "decimal-to-hex"}

func (f Form) String() string {
	if int(f) >= len(formNames) {
		return fmt.Sprint(byte(f))
	}
	return formNames[f]
}

// UnmarshalText reads the name that String gives.
func (f *Form) UnmarshalText(name []byte) error {
	for i, n := range formNames {
		if strings.EqualFold(n, strings.TrimSpace(string(name))) {
			*f = Form(i)
			return nil
		}
	}
	return fmt.Errorf("%q is not one of %s", name, strings.Join(formNames[:], ", "))
}

// maxNumericID is twice the longest id that SMPP allows, so one that grew as a decimal still fits.
const maxNumericID = 128

// responseKey returns the [timeline.CarrierKey] that the response had if a
// receipt names id in this form, or "" if it cannot be in this form.
func (f Form) responseKey(id string) string {
	key := timeline.CarrierKey(id)
	from, to := 10, 16
	switch f {
	case HexToDecimal:
		if strings.ContainsFunc(id, unicode.IsLetter) { // even a "0x" says that it is not decimal
			return ""
		}
	case DecimalToHex:
		from, to = 16, 10
	default:
		return key
	}
	if key == "" || len(key) > maxNumericID || key[0] == '-' || key[0] == '+' {
		return ""
	}
	if n, err := strconv.ParseUint(key, from, 64); err == nil { // most fit, and big.Int is slow
		return strconv.FormatUint(n, to)
	}
	n, ok := new(big.Int).SetString(key, from)
	if !ok {
		return ""
	}
	return n.Text(to)
}

// sameSuffix is how many digits two numbers must share to be the same handset
// written with another prefix, such as 07700900123 and 447700900123.
const sameSuffix = 7

type agreement int8

const (
	disagrees agreement = iota - 1
	silent              // the receipt names no handset
	agrees
)

// agreement compares a receipt's addresses with those of a message. Some
// gateways leave them unswapped, so the handset may be in either.
func (r *Receipt) agreement(from, to string) agreement {
	if sameNumber(r.From, to) {
		return agrees
	}
	named := r.From
	if sameNumber(r.From, from) {
		named = r.To
	}
	if sameNumber(named, to) || (!sameNumber(r.To, from) && sameNumber(r.To, to)) {
		return agrees
	}
	if digits, ok := timeline.Number(named); ok && len(strings.TrimLeft(digits, "0")) >= sameSuffix {
		return disagrees
	}
	return silent
}

func sameNumber(a, b string) bool {
	if a == b {
		return a != ""
	}
	a = strings.TrimLeft(timeline.AddressKey(a), "0")
	b = strings.TrimLeft(timeline.AddressKey(b), "0")
	if len(a) > len(b) {
		a, b = b, a
	}
	return a != "" && (a == b || (len(a) >= sameSuffix && strings.HasSuffix(b, a)))
}

// MayConcern reports whether the receipt could be about a message between these addresses.
func (r *Receipt) MayConcern(from, to string) bool { return r.agreement(from, to) != disagrees }
