package number

import (
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/smpp"
)

// shortCode is the most digits that a number can have and not be taken for an international one.
const shortCode = 8

// MaxSender is the most octets that a sender may have (SMPP 3.4 §4.4.1).
const MaxSender = 20

// ReadAddress gives a number as bare digits and a name as it is. Where the
// sender did not say what kind of address it is, the kind is inferred.
func ReadAddress(a timeline.Address) timeline.Address {
	digits, isNumber := timeline.Number(a.Addr)
	switch {
	case a.Addr == "" || (a.TON == smpp.TONAlphanumeric && !strings.HasPrefix(a.Addr, "+")):
		return a
	case !isNumber && a.TON <= smpp.TONNational:
		return timeline.Address{TON: smpp.TONAlphanumeric, NPI: smpp.NPIUnknown, Addr: a.Addr}
	case !isNumber:
		return a
	case strings.HasPrefix(a.Addr, "+"), a.TON == smpp.TONUnknown && len(digits) > shortCode && digits[0] != '0':
		return timeline.Address{TON: smpp.TONInternational, NPI: smpp.NPIISDN, Addr: digits}
	default:
		return timeline.Address{TON: a.TON, NPI: a.NPI, Addr: digits}
	}
}
