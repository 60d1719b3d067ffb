package routing

import (
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

func TestHoldStopsTheRoutesThatHaveNoOtherCarrierLeft(t *testing.T) {
	routes := route.New(&settings.Snapshot{Routes: []settings.Route{
		{Name: "alone", Carriers: []settings.Target{{Name: "a"}}},
		{Name: "shared", Carriers: []settings.Target{{Name: "a"}, {Name: "b"}}},
		{Name: "tiered", Carriers: []settings.Target{{Name: "a", Tier: 1}, {Name: "b", Tier: 2}}},
		{Name: "others", Carriers: []settings.Target{{Name: "b"}}},
	}})
	for _, c := range []struct {
		b    Standing
		hold shared.Hold
		want string
	}{
		{b: Standing{Health: "ready"}, hold: shared.Draining, want: "alone"},
		{b: Standing{Health: "busy"}, hold: shared.Paused, want: "alone tiered"},
		{b: Standing{Health: "down"}, hold: shared.Draining, want: "alone shared tiered"},
		{b: Standing{Health: "ready", Hold: shared.Paused}, hold: shared.Draining, want: "alone shared tiered"},
	} {
		live := map[string]Standing{"a": {Health: "ready"}, "b": c.b}
		if got := strings.Join(Stopped(routes, live, "a", c.hold), " "); got != c.want {
			t.Errorf("with a %s and b %+v: got %q, want %q", c.hold, c.b, got, c.want)
		}
	}
}
