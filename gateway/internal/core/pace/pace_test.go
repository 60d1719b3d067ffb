package pace_test

import (
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/core/pace"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/db/dbtest"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func TestFastAccountWithABacklogGetsOneAnswerForEachPartThatLeaves(t *testing.T) {
	d, p := dbtest.New(t), new(pace.Pacer)
	answered := 0
	submit := func(n int) {
		for range n {
			d.Do(func(tx *db.Tx) { p.Answer(tx, "app", func(error) { answered++ }) })
		}
	}
	tick := func(sent int, blocked bool) {
		d.OnTick = func(tick *db.Tick) {
			p.Sent("app", sent, tick.Clock())
			if blocked {
				p.Blocked("app", tick.Clock())
			}
			p.Release(tick)
		}
		d.Pass(time.Millisecond)
	}

	submit(10)
	tick(1000, true)
	rig.Equal(t, "answers while it was slow", answered, 10)
	submit(10)
	tick(3, true)
	rig.Equal(t, "answers after three more parts", answered, 13)
	tick(0, false)
	rig.Equal(t, "answers once nothing waits", answered, 20)
}
