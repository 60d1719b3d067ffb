package number

import (
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/smpp"
)

// Rewrite changes the beginning of a number by the first rule that fits. It takes the address as the peer gave it, and
// gives one that has yet to be read. A name stays as it is, and so does a number that the rule would leave no digits of.
func Rewrite(rules []config.Rewrite, a timeline.Address) timeline.Address {
	if len(rules) == 0 {
		return a
	}
	before, isNumber := dialled(a)
	if !isNumber {
		return a
	}
	for _, rule := range rules {
		rest, fits := strings.CutPrefix(before, rule.From)
		if !fits {
			continue
		}
		after := rule.To + rest
		if _, ok := timeline.Number(after); !ok || after == before {
			return a
		}
		return timeline.Address{TON: smpp.TONUnknown, NPI: smpp.NPIISDN, Addr: after}
	}
	return a
}

// dialled returns a number without separators, but with its 00, or with + if it says that it is international.
func dialled(a timeline.Address) (text string, isNumber bool) {
	digits, isNumber := timeline.Number(a.Addr)
	switch {
	case !isNumber || a.TON == smpp.TONAlphanumeric:
		return "", false
	case a.TON == smpp.TONInternational || strings.Contains(a.Addr, "+"):
		return "+" + digits, true
	case strings.HasPrefix(strings.TrimLeft(a.Addr, " ("), "00") && !strings.HasPrefix(digits, "00"):
		return "00" + digits, true
	default:
		return digits, true
	}
}
