package timeline

import (
	"strings"
	"unicode/utf8"
)

// tonAlphanumeric marks a name, even one such as 24-7 (SMPP 3.4 §5.2.5).
const tonAlphanumeric = 5

// Address is a sender or a recipient, with SMPP's type of number and numbering plan.
type Address struct {
	TON, NPI byte
	Addr     string
}

// Key is the form in which addresses are compared and searched.
func (a Address) Key() string { return AddressKey(a.Addr) }

// String returns the digits of a number, or a name as UTF-8.
func (a Address) String() string {
	if digits, ok := Number(a.Addr); ok && a.TON != tonAlphanumeric {
		return digits
	}
	return Readable(a.Addr)
}

// Readable returns octets from the wire as UTF-8, reading them as Latin-1 if they are not that already.
func Readable(octets string) string {
	if utf8.ValidString(octets) {
		return octets
	}
	var s strings.Builder
	for i := range len(octets) {
		s.WriteRune(rune(octets[i]))
	}
	return s.String()
}

// AddressKey returns the digits of a number, or a name in lower case.
func AddressKey(typed string) string {
	if digits, ok := Number(typed); ok {
		return digits
	}
	return strings.ToLower(strings.TrimSpace(Readable(typed)))
}

// Number reads a telephone number as people type or paste it: with "+" or "00"
// in front, with spaces, dashes, dots or brackets, and with a "(0)" after the
// country code. It reports false for anything else.
func Number(typed string) (digits string, ok bool) {
	if !allDigits(typed) {
		if strings.ContainsRune(typed, '+') || strings.HasPrefix(typed, "00") {
			typed = strings.Replace(typed, "(0)", "", 1)
		}
		typed = strings.TrimPrefix(strings.Map(dropSeparator, typed), "+")
		if !allDigits(typed) {
			return "", false
		}
	}
	if len(typed) > 8 { // a short code may begin with zeros of its own
		typed = strings.TrimPrefix(typed, "00")
	}
	return typed, true
}

// Dialable is [Number] for a number that a message can go to: one of up to 15 digits (E.164).
func Dialable(typed string) (digits string, ok bool) {
	digits, ok = Number(typed)
	return digits, ok && len(digits) <= 15
}

func allDigits(s string) bool {
	for i := range len(s) {
		if s[i] < '0' || s[i] > '9' {
			return false
		}
	}
	return s != ""
}

func dropSeparator(r rune) rune {
	switch {
	case strings.ContainsRune(" \t-./()\u00a0\u202f\u2212", r), r >= '\u2009' && r <= '\u2015', r >= '\u202a' && r <= '\u202e':
		return -1 // phones paste numbers with typographic dashes and direction marks
	default:
		return r
	}
}
