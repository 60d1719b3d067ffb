package price

import "strings"

// Destination is what a price is for: a country as "GB", a network as its MCC and MNC in "234-10", or a prefix as "+447700".
type Destination string

// Elsewhere is the destination of every number that has no other.
const Elsewhere Destination = "*"

// MaxPrefix is the most digits that a prefix has, which is a whole number's (ITU-T E.164).
const MaxPrefix = 15

// Prefix returns the digits of a destination that is a prefix.
func (d Destination) Prefix() (digits string, ok bool) { return strings.CutPrefix(string(d), "+") }

// Network returns the codes of a destination that is a network.
func (d Destination) Network() (mcc, mnc string, ok bool) { return strings.Cut(string(d), "-") }

// Quote is the price of one part to a number.
type Quote struct {
	Price Amount
	// Destination is the entry of the list that gave the price.
	Destination Destination
	// Highest is set if the list prices the country by network and the number's network is not known, or not in the list.
	// The price is then the highest in the country.
	Highest bool
}

// Basis tells a person where the price came from.
func (q Quote) Basis() string {
	switch {
	case q.Highest:
		return "the country's highest price, that of " + string(q.Destination) + ", because the network is not known"
	case q.Destination == Elsewhere:
		return "the price for all other destinations"
	default:
		return "the price for " + string(q.Destination)
	}
}
