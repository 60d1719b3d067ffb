package route_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/db/dbtest"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func tableOf(t testing.TB, routes string) *route.Table {
	return route.New(settingstest.New(t, settingstest.Tables{Rest: settingstest.Carrier("b", "") + routes}))
}

func TestChangeOfRoutesTouchesOnlyTheMessagesThatItMoves(t *testing.T) {
	const (
		uk    = "[[route]]\nprefixes = [\"44\"]\ncarriers = [\"b\"]\n"
		rest  = "[[route]]\ncarriers = [\"a\"]\n"
		named = "[[route]]\nname = \"europe\"\ncarriers = [\"a\"]\n"
	)
	recipients := []string{"447700900123", "33612345678", "4915112345678"}
	for name, c := range map[string]struct {
		before, after string
		moved         []string
	}{
		"a route is added in front":     {rest, uk + rest, recipients[:1]},
		"the first routes are written":  {"", uk + rest, recipients[:1]},
		"the default gets a name":       {"", uk + named, recipients[:1]},
		"a route is removed":            {uk + rest, rest, recipients[:1]},
		"its carriers change":           {rest, "[[route]]\ncarriers = [\"b\"]\n", nil},
		"a named route loses a prefix":  {named + `prefixes = ["44", "33", "49"]`, named + `prefixes = ["44", "33"]`, recipients[2:]},
		"messages without one find one": {uk, uk + "[[route]]\nprefixes = [\"33\"]\ncarriers = [\"a\"]\n", recipients[1:2]},
	} {
		t.Run(name, func(t *testing.T) {
			d, routes := dbtest.New(t), new(route.Current)
			before, after := tableOf(t, c.before), tableOf(t, c.after)
			ids := make(map[timeline.ID]string)
			add := func() {
				for _, to := range recipients {
					ids[d.Add(d.Accepted(to, func(m *timeline.Envelope) { m.Route = before.Match("app", "", to).Key }))] = to
				}
			}
			add()
			d.Evict()
			add() // these are still in memory

			routes.Store(after)
			m := route.NewRematcher(d.DB, routes)
			d.Do(func(tx *db.Tx) {
				for q := range tx.Queues() {
					if q.Task == timeline.Send {
						m.Check(q)
					}
				}
			})
			d.WithoutLockedReads(func() { d.While(func() { m.RematchPending(t.Context()) }) })

			for id, to := range ids {
				want := "accepted"
				if slices.Contains(c.moved, to) {
					want = "accepted routed"
				}
				rig.Equal(t, "the timeline of "+to, d.Timeline(id), want)
				queued, _ := after.ByKey(d.Message(id).Route)
				rig.Equal(t, "whether it waits under the rule that takes it", queued == after.Match("app", "", to), true)
			}
		})
	}
}

// These keys were stored by the first release.
func TestKeyOfTheFirstReleaseIsCurrentWhileTheRoutesAreUnchanged(t *testing.T) {
	table := tableOf(t, "[[route]]\nprefixes = [\"44\"]\nsenders = [\"Bank*\"]\ncarriers = [\"b\"]\n[[route]]\naccounts = [\"app\"]\ncarriers = [\"a\"]\n")
	for key, want := range map[string]string{"l8OoRlKz": "1", "FSHSKjv2": "2"} {
		rule, current := table.ByKey(key)
		rig.Equal(t, "whether "+key+" is current", current, true)
		rig.Equal(t, "its route", rule.Label(), want)
	}
}

func BenchmarkMatch(b *testing.B) {
	for _, n := range []int{1, 100_000} {
		s := new(settings.Snapshot)
		for i := range n { // each account has a route of its own for each of ten prefixes
			s.Routes = append(s.Routes, settings.Route{Accounts: []string{fmt.Sprint("account", i/10)}, Prefixes: []settings.Prefix{{Digits: fmt.Sprint(440 + i%10)}}})
		}
		table, account := route.New(s), s.Routes[n-1].Accounts[0]
		b.Run(fmt.Sprint(n, "routes"), func(b *testing.B) {
			for b.Loop() {
				table.Match(account, "Bank", "440700900123")
			}
		})
	}
}
