package number

import (
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/smpp"
)

// Reader reads the addresses that one application gives. The zero value is [ReadAddress].
type Reader struct {
	Rewrites []config.Rewrite // for recipients
	KeepTON  bool             // a number is international only if it says so
}

// ReaderFor returns the reader of an account.
func ReaderFor(a *config.Account) Reader { return Reader{Rewrites: a.Rewrites, KeepTON: a.KeepTON} }

// Recipient reads a handset's number.
func (r Reader) Recipient(a timeline.Address) timeline.Address {
	return r.Sender(Rewrite(r.Rewrites, a))
}

// Sender reads the application's own number or name.
func (r Reader) Sender(a timeline.Address) timeline.Address {
	read := ReadAddress(a)
	if !r.KeepTON || read.TON != smpp.TONInternational {
		return read
	}
	if typed, _ := dialled(a); typed == read.Addr { // it has neither + nor 00
		read.TON = a.TON
	}
	return read
}

// InboundSender reads the number of a handset whose message a carrier delivers.
func InboundSender(c *config.Carrier, a timeline.Address) timeline.Address {
	return ReadAddress(Rewrite(c.GatewayRewrites, Rewrite(c.Rewrites, a)))
}
