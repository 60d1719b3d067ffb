// Package number reads telephone numbers, and tells when two are one handset.
//
// An edge reads each address once, with the [Reader] of the party that gave it, and the message is stored with the result.
// Without a country a national number stays national, so one handset may be stored in several forms. Whatever
// looks a handset up therefore asks [Handsets] for its forms. Nothing stored depends on the settings, which may change.
package number

import (
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/number/plan"
	"github.com/smsgw/smsgw/smpp"
)

// MaxSender is the most octets that a sender may have (SMPP 3.4 §4.4.1).
const MaxSender = 20

// Typed writes an address so that it is read as the same one in any country: an international number gets a "+".
func Typed(a timeline.Address) string {
	if _, isNumber := timeline.Number(a.Addr); isNumber && a.TON == smpp.TONInternational {
		return "+" + a.String()
	}
	return a.String()
}

// Rewritten gives a type to the number that a route has put in place of a recipient.
func Rewritten(a timeline.Address, with string) timeline.Address {
	lostItsStart := with[0] == '0' || (len(with) < len(a.Addr) && a.Addr[len(a.Addr)-len(with):] == with)
	switch {
	case with[0] == '+', !lostItsStart && a.TON <= smpp.TONNational && plan.IsPossible(with):
		return international(with)
	case lostItsStart && a.TON <= smpp.TONInternational:
		return timeline.Address{TON: smpp.TONUnknown, NPI: smpp.NPIISDN, Addr: with}
	default:
		return timeline.Address{TON: a.TON, NPI: a.NPI, Addr: with}
	}
}

func international(digits string) timeline.Address {
	return timeline.Address{TON: smpp.TONInternational, NPI: smpp.NPIISDN, Addr: digits}
}

// KeepType undoes the reading of an address that had been read already, unless the account's country has completed it.
func KeepType(read *timeline.Address, original timeline.Address) {
	if read.Addr == original.Addr || original.TON > smpp.TONNational || original.TON == smpp.TONInternational {
		read.TON = original.TON
		read.Addr = original.Addr
	}
}
