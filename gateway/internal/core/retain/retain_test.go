package retain_test

import (
	"slices"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/retain"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/db/dbtest"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

const handset = "447700900123"

var expired = timeline.Event{Kind: timeline.KindClosed, State: timeline.Expired}

func newKeeper(t *testing.T, account string) (*dbtest.DB, *retain.Keeper) {
	d := dbtest.New(t)
	k := &retain.Keeper{DB: d.DB, Settings: settings.NewCurrent(settingstest.New(t, settingstest.Tables{Account: account})), Erased: func(timeline.ID) {}}
	d.Listen(func(tx *db.Tx, r *db.Record, _ *timeline.Event, _ db.Change) { k.DropText(tx, r) })
	return d, k
}

func wantsReceipt(m *timeline.Envelope) { m.Wishes = timeline.WantFailure }

func TestPurgeTakesTheOldestOfWhatIsCompleteAndOld(t *testing.T) {
	d, k := newKeeper(t, "")
	open, owed := d.Add(d.Accepted(handset)), d.Add(d.Accepted(handset, wantsReceipt), expired)
	endedLate := d.Add(d.Accepted(handset))
	oldest, old := d.Add(d.Accepted(handset), expired), d.Add(d.Accepted(handset), expired)
	d.Pass(time.Hour)
	cutoff := timeline.At(d.Now)
	d.Record(endedLate, expired)
	d.Evict()

	for _, round := range []struct {
		limit int
		gone  []timeline.ID
	}{{1, []timeline.ID{oldest}}, {0, []timeline.ID{oldest, old}}} {
		d.WithoutLockedReads(func() {
			d.While(func() {
				if _, _, err := k.Purge(t.Context(), cutoff, 0, round.limit); err != nil {
					t.Error(err)
				}
			})
		})
		for _, id := range []timeline.ID{open, owed, endedLate, oldest, old} {
			rig.Equal(t, "whether it is gone", d.Message(id) == nil, slices.Contains(round.gone, id))
		}
	}
	rig.Equal(t, "the count", k.Purged(), 2)
}

func TestErasureLeavesWhatIsOpenUnlessItIsForced(t *testing.T) {
	d, k := newKeeper(t, "")
	open, closed := d.Add(d.Accepted(handset)), d.Add(d.Accepted(handset), expired)
	d.Evict()
	erase := func(force bool) (left []timeline.ID) {
		var erased int
		var err error
		d.While(func() { erased, left, err = k.Erase(t.Context(), []timeline.ID{open, closed}, force) })
		rig.Must(t, err)
		rig.Equal(t, "erased", erased, 1)
		return left
	}
	rig.Equal(t, "left", erase(false), []timeline.ID{open})
	rig.Equal(t, "left with force", erase(true), nil)
	rig.Equal(t, "the open one", d.Message(open), nil)
}

func TestTextIsDroppedOnceItIsNotNeeded(t *testing.T) {
	d, _ := newKeeper(t, "drop_text = true")
	id := d.Add(d.Accepted(handset, func(m *timeline.Envelope) { m.DropText = true }))
	rig.Equal(t, "the text while it is queued", string(d.Message(id).Content.Data), "Hello")
	d.Record(id, expired)
	rig.Equal(t, "the text after that", string(d.Message(id).Content.Data), "")

	stray := d.Add(timeline.Event{Kind: timeline.KindParked, Envelope: new(timeline.Envelope), Raw: []byte("id:1 text:Hello")},
		timeline.Event{Kind: timeline.KindClosed, State: timeline.Unmatched})
	rig.Equal(t, "a stray receipt's text", string(d.Message(stray).Origin.Raw), "id:1 text:")
}
