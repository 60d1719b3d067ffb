package admit

import (
	"fmt"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// routing gives each message its rule, and refuses one that the account cannot send between those addresses.
type routing struct {
	free
	routes *route.Current
}

func (p routing) Check(_ *db.Tx, r *Request) *refusal.Refusal {
	if r.Replaces != nil {
		return nil
	}
	for i, m := range r.Open {
		refused := p.route(r.Account, m)
		if refused != nil && refused.Field == "to" {
			refused = refused.In(fmt.Sprintf("to[%d]", i))
		}
		r.Refuse(m, refused)
	}
	return nil
}

func (p routing) route(a *settings.Account, m *Message) *refusal.Refusal {
	var rule *route.Rule
	switch {
	case m.Carrier == "":
		rule = p.routes.Load().Match(a.Name, m.From.Key(), m.To.Key())
	case !a.ChooseCarrier:
		return refusal.New(refusal.CarrierNotAllowed, "the account may not name a carrier").In("carrier")
	default:
		rule = p.routes.Load().Named(m.Carrier)
	}
	if rule == nil {
		return refusal.New(refusal.UnknownCarrier, "there is no carrier of that name").In("carrier")
	}
	m.Route = rule.Key
	m.Priority = min(m.Priority, a.MaxPriority)
	return CheckAddresses(a, m.From, m.To, rule)
}

// CheckAddresses refuses a message that the account cannot send between these addresses, or whose rule has no carrier.
func CheckAddresses(a *settings.Account, from, to timeline.Address, rule *route.Rule) *refusal.Refusal {
	switch _, dialable := timeline.Dialable(to.Addr); {
	case !dialable:
		return refusal.New(refusal.InvalidRecipient, "the recipient is not a number of up to 15 digits").In("to")
	case !a.Senders.Allow(from.Key()):
		return refusal.New(refusal.SenderNotAllowed, "the account may not use this sender").In("from")
	case len(rule.Carriers) == 0:
		return refusal.New(refusal.NoRoute, "no route takes this message").In("to")
	}
	return nil
}
