package admit_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/admit"
	"github.com/smsgw/smsgw/gateway/internal/core/guard"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/db/dbtest"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

const (
	guarded       = "pumping = \"block\"\npumping_learning = \"1h\"\n"
	pumpedNumbers = 33639980000
)

// startGuards gives the gate the guards of a new start.
func (b *bench) startGuards() *guard.Guards {
	o := b.gate.Options
	guards := guard.New(guard.Options{DB: o.DB, Settings: o.Settings, Routes: o.Routes})
	rig.Must(b.T, guards.Recall(b.T.Context()))
	o.Guards = guards
	b.gate = admit.New(o)
	return guards
}

// submitRun returns how many of n consecutive numbers are refused as pumping.
func (b *bench) submitRun(first, n int) (refused int) {
	for i := range n {
		messages := []admit.Message{{Envelope: b.Accepted(fmt.Sprint(first + i)).Envelope}}
		b.gate.Submit("app", messages, func(error) {})
		if codeOf(messages[0].Refusal) == refusal.Pumping {
			refused++
		}
	}
	b.Sync()
	return refused
}

func (b *bench) blocked(guards *guard.Guards) (messages int) {
	b.Do(func(*db.Tx) {
		for _, incident := range guards.Incidents("app") {
			messages += incident.Blocked
		}
	})
	return messages
}

func (b *bench) guardRecords() (n int) {
	b.Do(func(tx *db.Tx) {
		for range tx.WithHandle(timeline.GuardHandle) {
			n++
		}
	})
	return n
}

func TestGuardGoesOnFromItsRecordWithTheMessagesThatCameLater(t *testing.T) {
	b := newBench(t, settingstest.Tables{Account: guarded})
	b.startGuards()
	b.submitRun(447700900000, 400)
	b.Pass(2 * time.Hour)

	guards := b.startGuards() // it was never saved
	refused := b.submitRun(pumpedNumbers, 80)
	rig.Equal(t, "whether it blocks", refused > 10, true)
	rig.Must(t, guards.Tidy(t.Context()))
	refused += b.submitRun(pumpedNumbers+80, 10)
	b.Evict()

	guards = b.startGuards()
	rig.Equal(t, "the incident's count", b.blocked(guards), refused)
	rig.Equal(t, "refused after the start", b.submitRun(pumpedNumbers+90, 10), 10)
	rig.Must(t, guards.SaveAll(t.Context()))
	rig.Equal(t, "the records", b.guardRecords(), 1)

	b.gate.Settings.Store(settingstest.New(t, settingstest.Tables{}))
	for _, records := range []int{1, 0} {
		b.Pass(20 * 24 * time.Hour)
		rig.Must(t, guards.Tidy(t.Context()))
		rig.Equal(t, "the records while the guard is off", b.guardRecords(), records)
	}
}

func TestNothingNewIsRecordedWhileAnOlderNodeMayTakeOver(t *testing.T) {
	b := newBench(t, settingstest.Tables{Account: guarded + "repeat_period = \"1m\""})
	b.DB = dbtest.NewInFormat(t, 1)
	b.gate.DB = b.DB.DB
	guards := b.startGuards()
	accepted := b.submit()
	b.submitRun(447700900200, 400)
	b.Pass(2 * time.Hour)
	b.submitRun(pumpedNumbers, 80)
	refused := b.submit(func(m *timeline.Envelope) { m.To.Addr = fmt.Sprint(pumpedNumbers + 80) })
	rig.Must(t, guards.SaveAll(t.Context()))
	rig.Equal(t, "the refusal", codeOf(refused.Refusal), refusal.Pumping)
	rig.Equal(t, "what is new", fmt.Sprint(accepted.TextSum, refused.Suspicion, b.guardRecords()), "0 <nil> 0")
}
