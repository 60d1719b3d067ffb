package number

import (
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/number/plan"
	"github.com/smsgw/smsgw/smpp"
)

// Reader reads the addresses that one party gives. A number becomes bare digits, and a name stays as it is.
// The zero value is for a party without settings.
type Reader struct {
	Home     *plan.Plan       // of its country, or nil
	Rewrites []config.Rewrite // for recipients
	KeepTON  bool             // without a country, a number is international only if it says so
}

// ReaderFor returns the reader of an account.
func ReaderFor(a *config.Account) Reader {
	return Reader{Home: plan.For(a.Country), Rewrites: a.Rewrites, KeepTON: a.KeepTON}
}

// ReadInbound reads the addresses of a handset's message that a carrier delivers.
func ReadInbound(c *config.Carrier, source, dest timeline.Address) (from, to timeline.Address) {
	r := Reader{Home: plan.For(c.Country)}
	return r.Sender(Rewrite(c.GatewayRewrites, Rewrite(c.Rewrites, source))), r.Recipient(dest)
}

// Recipient reads the number that a message goes to.
func (r Reader) Recipient(a timeline.Address) timeline.Address {
	return r.read(Rewrite(r.Rewrites, a))
}

// Sender reads the number or the name that a message comes from. A few digits with marks between them, such as 24-7, are a name.
func (r Reader) Sender(a timeline.Address) timeline.Address {
	read := r.read(a)
	isShort := len(read.Addr) <= plan.MaxShortCode && a.TON <= smpp.TONNational
	if isShort && read.Addr != a.Addr && !isDigits(strings.TrimSpace(a.Addr)) && !saysInternational(a.Addr, read.Addr) {
		return name(a.Addr)
	}
	return read
}

func (r Reader) read(a timeline.Address) timeline.Address {
	digits, isNumber := timeline.Number(a.Addr)
	switch {
	case a.Addr == "" || (a.TON == smpp.TONAlphanumeric && !strings.HasPrefix(a.Addr, "+")):
		return a
	case !isNumber && a.TON <= smpp.TONNational:
		return name(a.Addr)
	case !isNumber:
		return a
	case strings.HasPrefix(a.Addr, "+"), a.TON <= smpp.TONNational && saysInternational(a.Addr, digits):
		return international(r.afterPrefix(a.Addr, digits))
	}
	a.Addr = digits
	if r.Home != nil {
		return r.atHome(a)
	}
	if a.TON == smpp.TONUnknown && !r.KeepTON && plan.IsMobile(digits) {
		return international(digits)
	}
	return a
}

// afterPrefix returns the international number in digits that followed a + or 00.
func (r Reader) afterPrefix(typed, digits string) string {
	if r.Home == nil {
		return digits
	}
	// Some countries dial more than 00, as Australia does with 0011.
	if abroad, ok := r.Home.AfterExit("00" + digits); ok && !plan.IsPossible(digits) && !strings.Contains(typed, "+") {
		return abroad
	}
	return plan.WithoutTrunk(digits)
}

// atHome reads digits by the party's country.
func (r Reader) atHome(a timeline.Address) timeline.Address {
	switch {
	case a.TON > smpp.TONNational:
		return a
	case a.TON == smpp.TONInternational && a.Addr[0] != '0': // no calling code begins with 0, whatever the type says
		a.Addr = plan.WithoutTrunk(a.Addr)
		return a
	}
	digits, ok := r.Home.International(a.Addr)
	isForeign := digits == a.Addr && !strings.HasPrefix(digits, r.Home.Code)
	if !ok || (isForeign && (a.TON == smpp.TONNational || !plan.IsMobile(digits))) {
		return a // the country says nothing of it, so its type is the peer's
	}
	return international(digits)
}

// saysInternational reports whether the digits of a number came after a + or 00.
func saysInternational(typed, digits string) bool {
	if len(typed) == len(digits) {
		return false
	}
	return strings.Contains(typed, "+") || (strings.HasPrefix(strings.TrimLeft(typed, " ("), "00") && !strings.HasPrefix(digits, "0"))
}

func name(typed string) timeline.Address {
	return timeline.Address{TON: smpp.TONAlphanumeric, NPI: smpp.NPIUnknown, Addr: typed}
}
