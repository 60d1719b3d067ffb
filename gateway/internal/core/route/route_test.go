package route_test

import (
	"flag"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

// The same cases run each time; -rapid.seed=0 tries new ones.
func init() { _ = flag.Set("rapid.seed", "1") }

// Small alphabets make rules overlap.
func digits(most int) *rapid.Generator[string] {
	return rapid.StringOfN(rapid.RuneFrom([]rune("12")), 1, most, -1)
}

var names = rapid.SampledFrom([]string{"x", "y", "xy"})

var routes = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) config.Route {
	r := config.Route{Accounts: rapid.SliceOfN(names, 0, 2).Draw(t, "accounts"), Carriers: []config.Target{{Name: "a", Weight: 1}}}
	for _, prefix := range rapid.SliceOfN(digits(3), 0, 2).Draw(t, "prefixes") {
		r.Prefixes = append(r.Prefixes, config.Prefix{Digits: prefix})
	}
	for _, sender := range rapid.SliceOfN(names, 0, 2).Draw(t, "senders") {
		r.Senders = append(r.Senders, config.Pattern{Key: sender, Prefix: rapid.Bool().Draw(t, "prefix")})
	}
	return r
}), 1, 6)

func TestMatchAgreesWithReadingTheRulesInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		table := route.New(settings.New(&config.Config{Routes: routes.Draw(t, "routes")}))
		for range 20 {
			account, from, to := names.Draw(t, "account"), names.Draw(t, "from"), digits(4).Draw(t, "to")
			verdicts, want := table.Explain(account, from, to), ""
			if last := verdicts[len(verdicts)-1]; last.Matches {
				want = last.Route
			}
			if got := table.Match(account, from, to).Label(); got != want {
				t.Fatalf("it matches %q, but is explained as %+v", got, verdicts)
			}
		}
	})
}

func TestQueuedKeySurvivesAChangeOnlyIfItsRuleStillMatches(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		old := routes.Draw(t, "routes")
		kept := old[:rapid.IntRange(0, len(old)).Draw(t, "kept")]
		before, after := route.New(settings.New(&config.Config{Routes: old})), route.New(settings.New(&config.Config{Routes: slices.Concat(kept, routes.Draw(t, "new"))}))
		for range 20 {
			account, from, to := names.Draw(t, "account"), names.Draw(t, "from"), digits(4).Draw(t, "to")
			was := before.Match(account, from, to)
			position, err := strconv.Atoi(was.Label())
			switch rule, current := after.ByKey(was.Key); {
			case current && rule != after.Match(account, from, to):
				t.Fatalf("it stays under rule %q, which no longer takes it", rule.Label())
			case !current && err == nil && position <= len(kept):
				t.Fatalf("it must be matched again, though the rules up to %d are unchanged", position)
			}
		}
	})
}

func TestMessageForANamedCarrierNeverTakesAnother(t *testing.T) {
	key := route.New(settings.New(&config.Config{Carriers: []config.Carrier{{Name: "a"}}})).Named("a").Key
	rule, _ := route.New(settings.New(&config.Config{Carriers: []config.Carrier{{Name: "b"}}})).ByKey(key)
	rig.Equal(t, "its carrier", rule.Choose(func(string) route.Health { return route.Ready }, "", true), "")
}

func ruleOf(targets ...config.Target) *route.Rule {
	return route.New(settings.New(&config.Config{Routes: []config.Route{{Carriers: targets}}})).Match("", "", "1")
}

func TestChoiceFollowsTiersAndHealth(t *testing.T) {
	const ready, busy, slowed, failing, down = route.Ready, route.Busy, route.Slowed, route.Failing, route.Down
	rule := ruleOf(config.Target{Name: "c", Tier: 2, Weight: 1}, config.Target{Name: "a", Tier: 1, Weight: 1}, config.Target{Name: "b", Tier: 1, Weight: 1})
	for name, c := range map[string]struct {
		health      [3]route.Health
		avoid, want string
		hurry       bool
	}{
		"a busy carrier keeps its turn":     {health: [...]route.Health{busy, ready, ready}, want: "a"},
		"but not for a message in a hurry":  {health: [...]route.Health{busy, ready, ready}, hurry: true, want: "b"},
		"a slowed one loses it":             {health: [...]route.Health{slowed, ready, ready}, want: "b"},
		"a slowed tier is waited for":       {health: [...]route.Health{slowed, down, ready}, hurry: true},
		"a broken tier is left":             {health: [...]route.Health{failing, down, ready}, want: "c"},
		"failing is better than nothing":    {health: [...]route.Health{down, failing, down}, want: "b"},
		"those that failed it are avoided":  {avoid: "a\nb\n", want: "c"},
		"even if the others are down":       {health: [...]route.Health{ready, down, down}, avoid: "a\n"},
		"unless the rule has no other left": {avoid: "a\nb\nc\n", want: "a"},
	} {
		if got := rule.Choose(func(carrier string) route.Health { return c.health[carrier[0]-'a'] }, c.avoid, c.hurry); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWeightsHoldAndACarrierThatWasAwayDoesNotCatchUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := rapid.IntRange(1, 20).Draw(t, "a"), rapid.IntRange(1, 20).Draw(t, "b")
		rule := ruleOf(config.Target{Name: "a", Weight: a}, config.Target{Name: "b", Weight: b})
		toA := func(n int, health map[string]route.Health) (count int) {
			for range n {
				name := rule.Choose(func(carrier string) route.Health { return health[carrier] }, "", false)
				rule.Took(name)
				count += strings.Count(name, "a")
			}
			return count
		}
		toA(rapid.IntRange(0, 500).Draw(t, "outage"), map[string]route.Health{"a": route.Down})
		if got := toA(10*(a+b), nil); got < 10*a-2 || got > 10*a+2 {
			t.Fatalf("a got %d of %d", got, 10*(a+b))
		}
	})
}
