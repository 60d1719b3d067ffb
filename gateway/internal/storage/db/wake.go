package db

import (
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// rideFor is the longest that an event which nobody waits for stays unwritten. A frame
// costs a sync, which is far more than its events do, so such an event rides with the next.
const rideFor = 5 * time.Millisecond

// Wake makes the writer come round, as when a carrier has room again.
func (d *DB) Wake() {
	select {
	case d.wake <- struct{}{}:
	default:
	}
}

// Wake is [DB.Wake].
func (tx *Tx) Wake() { tx.db.Wake() }

// MayWait says that nobody waits for what the rest of the transaction records.
func (tx *Tx) MayWait() { tx.writeBy = tx.clock.Add(rideFor) }

// BringsWork says that the transaction takes an application's submit, which may share a frame with the next few. See [gathering].
func (tx *Tx) BringsWork() { tx.writeBy = tx.db.gathering.arrive(tx.clock) }

// MayGather says that the rest of the transaction may wait a moment for the frame of a submit, if one is likely.
func (tx *Tx) MayGather() {
	if tx.db.gathering.busy(tx.clock) {
		tx.writeBy = tx.clock.Add(gatherFor)
	}
}

// askForFrame has the open frame written as soon as the transaction needs.
func (tx *Tx) askForFrame() {
	switch d := tx.db; {
	case tx.sealing: // it is about to be
	case !tx.writeBy.After(tx.clock):
		d.Wake()
	case tx.writeBy.Before(d.alarmAt):
		d.setAlarm(tx.writeBy, tx.clock)
	}
}

// askForTick does that for an event, from which more work may follow. In a tick, only the sending of a part is known to bring none.
func (tx *Tx) askForTick(kind timeline.Kind) {
	if tx.sealing && kind != timeline.KindAssigned && kind != timeline.KindDispatched {
		tx.db.Wake()
	}
	tx.askForFrame()
}

func (d *DB) setAlarm(at, now time.Time) {
	d.alarmAt = at
	d.alarm.Reset(at.Sub(now))
}

// flushSeen writes the open frame now, because a reader may show what is in it.
func (d *DB) flushSeen() {
	if d.open.frame.Size() > 0 {
		d.Wake()
	}
}
