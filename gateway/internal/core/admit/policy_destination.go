package admit

import (
	"cmp"

	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/pumping"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// destinations refuses the messages to where the account, or the whole gateway, does not send.
type destinations struct{ free }

func (destinations) Check(_ *db.Tx, r *Request) *refusal.Refusal {
	if !r.Account.ListsDestinations() || !r.bringsMessages() {
		return nil
	}
	for _, m := range r.Open {
		r.Refuse(m, checkDestination(&r.Account.Protection, r.destination(m)))
	}
	return nil
}

func checkDestination(p *settings.Protection, d number.Destination) *refusal.Refusal {
	// A carrier may well read digits of an odd length as international, so a deny list does too.
	likely := number.Destination{Digits: d.Digits, Country: cmp.Or(d.Country, number.Of(d.Digits))}
	if place := p.DeniedToAll.Find(likely); place != "" {
		return refusal.New(refusal.DestinationBlocked, "the gateway does not send to "+place)
	}
	if place := p.Denied.Find(likely); place != "" {
		return refusal.New(refusal.DestinationBlocked, "the account may not send to "+place)
	}
	if rule := p.Ranges.Decide(likely); rule.Action == pumping.Block {
		return refusal.New(refusal.DestinationBlocked, "an operator has blocked "+string(rule.Range)+" for the account")
	}
	switch {
	case p.Allowed.Empty() || p.Allowed.Find(d) != "":
		return nil
	case d.Country == "":
		return refusal.New(refusal.DestinationBlocked, "the number is in no country, or is not international, and the account may send only to its countries and prefixes")
	default:
		return refusal.New(refusal.DestinationBlocked, d.Country+" is not among the account's countries")
	}
}

// destination returns where one of the request's messages goes. It is worked out once for all the policies.
func (r *Request) destination(m *Message) number.Destination {
	if m.destination.Digits == "" {
		m.destination = r.Account.Destination(m.To)
	}
	return m.destination
}

// bringsMessages reports whether the request has new messages, and not a further segment or another text for one that was accepted.
func (r *Request) bringsMessages() bool { return !r.Joins && r.Replaces == nil }
