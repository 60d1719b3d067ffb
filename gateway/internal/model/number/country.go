// Package number tells which country a telephone number belongs to.
//
// It goes by the number's beginning alone, so it knows nothing of porting or
// roaming, and takes a national number for an international one.
package number

// minDigits is the length of the shortest international numbers. A shorter one is a short code.
const minDigits = 7

// Of returns the ISO 3166 code for a number in international form without "+", or "" if it has none.
func Of(digits string) string {
	if len(digits) < minDigits {
		return ""
	}
	for i := range len(digits) {
		if digits[i]-'0' > 9 {
			return ""
		}
	}
	// No calling code begins another, so the first that fits is the one.
	for n, code := 1, 0; n <= 3 && digits[0] != '0'; n++ {
		if code = code*10 + int(digits[n-1]-'0'); callingCodes[code] != "" {
			return within(code, digits)
		}
	}
	return ""
}

// within tells apart the countries that share a calling code.
func within(code int, digits string) string {
	switch code {
	case 1:
		if area := areaCodes[int(digits[1]-'0')*100+int(digits[2]-'0')*10+int(digits[3]-'0')]; area != "" {
			return area
		}
	case 7, 44, 262, 358, 599:
		for n := 2; n <= minDigits; n++ {
			if smaller := shared(digits[:n]); smaller != "" {
				return smaller
			}
		}
	}
	return callingCodes[code]
}
