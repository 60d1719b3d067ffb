package route

import (
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/model/settings"
)

func TestMessagesWaitForTheTierInUseOrElseForAll(t *testing.T) {
	rule := Rule{Route: &settings.Route{Carriers: []settings.Target{{Name: "backup", Tier: 2}, {Name: "a", Tier: 1}, {Name: "b", Tier: 1}}}}
	for _, c := range []struct {
		health      map[string]Health
		avoid, want string
	}{
		{want: "a b"},
		{health: map[string]Health{"a": Slowed, "b": Down}, want: "a b"},
		{health: map[string]Health{"a": Failing, "b": Down}, want: "backup"},
		{health: map[string]Health{"a": Down, "b": Down, "backup": Down}, want: "backup a b"},
		{health: map[string]Health{"b": Down}, avoid: "a\n", want: "backup"},
		{avoid: "a\nb\nbackup\n", want: "a b"},
	} {
		if got := strings.Join(rule.Awaited(func(name string) Health { return c.health[name] }, c.avoid), " "); got != c.want {
			t.Errorf("with %v, avoiding %q: got %q, want %q", c.health, c.avoid, got, c.want)
		}
	}
}
