package settings

import (
	"time"

	"github.com/smsgw/smsgw/gateway/config"
)

// The values of a route, as they were read.
type (
	Prefix  = config.Prefix
	Target  = config.Target
	Trigger = config.Trigger
	TLV     = config.TLV
)

// Route is a rule that chooses carriers. docs/configuration.md describes the fields.
type Route struct {
	Name     string // empty if it was given none
	Implicit bool   // it stands in for a file without routes

	Prefixes []Prefix
	Accounts []string
	Senders  Patterns

	Carriers      []Target
	FailoverOn    []Trigger
	FailoverAfter time.Duration

	Cheapest, WatchDelivery, RefuseLoss bool

	Sender, StripPrefix, AddPrefix string
	TLVs                           []TLV
}

func newRoutes(c *config.Config) []Route {
	routes := make([]Route, len(c.Routes), len(c.Routes)+1)
	for i, r := range c.Routes {
		routes[i] = Route{
			Name: r.Name, Prefixes: r.Prefixes, Accounts: r.Accounts, Senders: r.Senders,
			Carriers: r.Carriers, FailoverOn: r.FailoverOn, FailoverAfter: r.FailoverAfter.Duration,
			Sender: r.Sender, StripPrefix: r.StripPrefix.Digits, AddPrefix: r.AddPrefix, TLVs: r.TLVs,
			Cheapest: r.Choose == "cheapest", WatchDelivery: r.Choose == "cheapest", RefuseLoss: r.RefuseLoss,
		}
		if r.WatchDelivery != nil {
			routes[i].WatchDelivery = *r.WatchDelivery
		}
	}
	if (len(c.Routes) == 0 || c.DefaultRoute) && len(c.Carriers) > 0 {
		all := Route{Implicit: true}
		for _, carrier := range c.Carriers {
			all.Carriers = append(all.Carriers, Target{Name: carrier.Name, Tier: 1, Weight: 1})
		}
		routes = append(routes, all)
	}
	return routes
}
