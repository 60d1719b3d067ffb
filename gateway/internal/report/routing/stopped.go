package routing

import (
	"maps"
	"slices"

	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

// Stopped returns the routes of a carrier whose messages would all wait if it were put under a hold.
func Stopped(routes *route.Table, live map[string]Standing, carrier string, hold shared.Hold) []string {
	after := maps.Clone(live)
	after[carrier] = Standing{Health: live[carrier].Health, Hold: hold}
	health := func(name string) route.Health { return after[name].health() }
	sends := func(name string) bool { return after[name].Hold == shared.NoHold && health(name) < route.Failing }
	labels := []string{}
	for _, rule := range routes.Rules() {
		has := slices.ContainsFunc(rule.Carriers, func(t settings.Target) bool { return t.Name == carrier })
		if has && !slices.ContainsFunc(rule.Awaited(health, ""), sends) {
			labels = append(labels, rule.Label())
		}
	}
	return labels
}
