package plan

import (
	"regexp"
	"strings"
	"sync"
)

// International reads digits as someone in the plan's country means them. It reports false for a
// short code, and for whatever else has no possible length. Digits that can be a mobile number both here and abroad are one here.
func (p *Plan) International(digits string) (international string, ok bool) {
	if abroad, ok := p.AfterExit(digits); ok {
		return abroad, true
	}
	if national, ok := strings.CutPrefix(digits, p.trunk); ok && p.trunk != "" && p.isNational(national) {
		return p.Code + national, true
	}
	mobile := p.isNational(digits) && p.mobileLengths.has(digits)
	switch {
	case strings.HasPrefix(digits, p.Code) && IsMobile(digits):
		return digits, true
	case mobile && strings.Contains(p.mobileStarts, digits[:1]), mobile && p.trunk == "" && len(digits) == MaxShortCode:
		return p.Code + digits, true
	case len(digits) <= MaxShortCode:
		return "", false
	case IsMobile(digits):
		return digits, true
	}
	if national, ok := p.afterUnusual(digits); ok {
		return p.Code + national, true
	}
	return p.landline(digits)
}

// landline reads digits that have neither a prefix nor a mobile number's length.
func (p *Plan) landline(digits string) (international string, ok bool) {
	// Where national numbers have a trunk prefix, one without it is less likely than a foreign one.
	foreignFirst := strings.HasPrefix(digits, p.Code) || (p.trunk == "0" && !p.mobileLengths.has(digits))
	switch {
	case IsPossible(digits) && (foreignFirst || !p.isNational(digits)):
		return digits, true
	case p.isNational(digits):
		return p.Code + digits, true
	default:
		return "", false
	}
}

// AfterExit returns the international number that follows the country's own prefix for calls abroad, such as 011.
func (p *Plan) AfterExit(digits string) (international string, ok bool) {
	international, ok = strings.CutPrefix(digits, p.exit)
	return international, ok && p.exit != "" && IsPossible(international)
}

// isNational reports whether digits can follow the calling code. A zero can do so only where there is no trunk prefix, as in Italy.
func (p *Plan) isNational(digits string) bool {
	return len(digits) >= minNational && p.lengths.has(digits) && (p.trunk == "" || digits[0] != '0')
}

func (p *Plan) afterUnusual(digits string) (national string, ok bool) {
	if p.unusual == nil {
		return "", false
	}
	match := p.unusual().FindStringSubmatchIndex(digits)
	if match == nil || match[1] == 0 {
		return "", false
	}
	national = digits[match[1]:]
	if hasLastGroup := match[len(match)-1] >= 0; hasLastGroup {
		national = string(p.unusual().ExpandString(nil, p.replacement, digits, match)) + national
	}
	return national, p.isNational(national)
}

func beginning(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^(?:" + pattern + ")") })
}

// WithoutTrunk drops a trunk prefix that was left after the calling code, as in +44 07700 900123.
func WithoutTrunk(international string) string {
	p, rest := Of(international)
	if p == nil || p.trunk != "0" {
		return international
	}
	if national, ok := strings.CutPrefix(rest, p.trunk); ok && p.isNational(national) {
		return p.Code + national
	}
	return international
}

// Forms yields the usual other ways in which the plan's country writes an international number.
func (p *Plan) Forms(international string, yield func(form string)) {
	if p.exit != "" {
		yield(strings.TrimPrefix(p.exit, "00") + international) // an address is kept without its 00
	}
	national, ok := strings.CutPrefix(international, p.Code)
	if !ok || !p.isNational(national) {
		return
	}
	if p.trunk != "" {
		yield(p.trunk + national)
	}
	if p.trunk == "0" {
		yield(p.Code + p.trunk + national)
	}
	if len(national) >= MaxShortCode || p.mobileLengths.has(national) {
		yield(national)
	}
}

// InternationalStart returns how the numbers begin that begin so nationally. It needs the trunk prefix 0 to tell.
func (p *Plan) InternationalStart(start string) (international string, ok bool) {
	rest, ok := strings.CutPrefix(start, p.trunk)
	return p.Code + rest, ok && strings.HasPrefix(p.trunk, "0")
}
