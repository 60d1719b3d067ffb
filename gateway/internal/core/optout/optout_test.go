package optout_test

import (
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/optout"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/db/dbtest"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func TestOptOutHoldsForOneAccountBeforeAndAfterTheListIsLoaded(t *testing.T) {
	d := dbtest.New(t)
	out, other := timeline.Address{Addr: "447700900123"}, timeline.Address{Addr: "447700900124"}
	app := &settings.Account{Name: "app", OptOut: true}
	change := shared.Change{Subject: shared.Account("app"), Handset: out.Addr, Out: true}
	d.Do(func(tx *db.Tx) { optout.New().Apply(tx, change) })
	d.Evict()

	list := optout.New() // as after a restart
	blocks := func(a *settings.Account, to timeline.Address) (blocked bool) {
		d.Do(func(tx *db.Tx) { blocked = list.Blocks(tx, a, to) })
		return blocked
	}
	rig.Equal(t, "before the list is loaded", blocks(app, out), true)
	rig.Must(t, list.Load(t.Context(), d.DB))
	rig.Equal(t, "after that", blocks(app, out), true)
	d.WithoutLockedReads(func() {
		rig.Equal(t, "for another handset", blocks(app, other), false)
		rig.Equal(t, "for another account", blocks(&settings.Account{Name: "other", OptOut: true}, out), false)
		rig.Equal(t, "without opt_out", blocks(&settings.Account{Name: "app"}, out), false)
	})
	change.Out = false
	d.Do(func(tx *db.Tx) { list.Apply(tx, change) })
	rig.Equal(t, "once it is lifted", blocks(app, out), false)
}
