package config_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/config"
)

const secondAccount = "[[account]]\nname = 'other'\npassword = 'secret'\n"

func routes(conditions ...string) string {
	var b strings.Builder
	for _, each := range conditions {
		fmt.Fprintf(&b, "[[route]]\ncarriers = ['acme']\n%s\n", each)
	}
	return b.String()
}

func TestRouteBelowAWiderOneIsWarnedOf(t *testing.T) {
	got := parse(t, sample+routes("prefixes = ['44']", "name = 'mobile'\nprefixes = ['+44 77']", "")).Warnings
	want := `smsgw.toml:12: route "mobile": it can never match, because earlier routes such as route 1 take all its messages; move it above them, or remove it`
	if len(got) != 1 || !strings.HasSuffix(got[0], want) {
		t.Errorf("got %q", got)
	}
}

func TestUnreachableRoutesPastTwentyAreCounted(t *testing.T) {
	got := parse(t, sample+routes(make([]string, 26)...)).Warnings
	if len(got) != 21 || !strings.HasSuffix(got[20], ": 5 more routes can never match") {
		t.Errorf("got %q", got)
	}
}

func TestRouteWithTooManyCombinationsIsStillSeenBelowOneForAll(t *testing.T) {
	var values []string
	for i := range 2000 {
		values = append(values, fmt.Sprintf("'%d'", 1000+i))
	}
	huge := fmt.Sprintf("prefixes = [%s]\nsenders = [%[1]s]", strings.Join(values, ","))
	if got := parse(t, sample+routes(huge, "", huge)).Warnings; len(got) != 1 || !strings.Contains(got[0], "route 3: it can never match") {
		t.Errorf("got %q", got)
	}
}

// The routes that are warned of are those that no message reaches, among messages that include one for each corner.
func TestWarningsAgreeWithTryingEveryMessage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func(key string, values ...string) string {
		random.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
		return fmt.Sprintf("%s = [%s]\n", key, strings.Join(values[:random.IntN(3)], ","))
	}
	for range 300 {
		var conditions []string
		for range 6 {
			conditions = append(conditions, some("prefixes", "'4'", "'44'", "'447'", "'33'")+
				some("accounts", "'app'", "'other'")+some("senders", "'*'", "'a*'", "'ab*'", "'ab'", "'c'"))
		}
		source := sample + secondAccount + routes(conditions...)
		c := parse(t, source)
		reached := reachedRoutes(c.Routes)
		for i := range c.Routes {
			if warned := strings.Contains(fmt.Sprint(c.Warnings), fmt.Sprintf("route %d: it", i+1)); warned == reached[i] {
				t.Fatalf("route %d: reached is %v, and the warnings are %q, in\n%s", i+1, reached[i], c.Warnings, source)
			}
		}
	}
}

func reachedRoutes(all []config.Route) map[int]bool {
	reached := make(map[int]bool)
	for _, to := range []string{"49", "449", "4479", "339", "9"} {
		for _, account := range []string{"app", "other", "a later one"} {
			for _, from := range []string{"az", "abz", "ab", "c", "z"} {
				reached[slices.IndexFunc(all, func(r config.Route) bool {
					hasPrefix := slices.ContainsFunc(r.Prefixes, func(p config.Prefix) bool { return strings.HasPrefix(to, p.Digits) })
					return (len(r.Prefixes) == 0 || hasPrefix) && (len(r.Accounts) == 0 || slices.Contains(r.Accounts, account)) && r.Senders.Allow(from)
				})] = true
			}
		}
	}
	return reached
}
