package notify

import (
	"cmp"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// removalGrace is how long an account must have been missing before anything of its is given up. A slip in a file is undone by then.
const removalGrace = time.Hour

// removed ends the notices of accounts that are no longer configured.
type removed struct {
	underWay underWay
	since    map[string]timeline.Time // when each was first found to be missing, in this run
}

// serve gives up the notices that have been owed for longer than keep.
func (rm removed) serve(tx *db.Tx, q *db.Queue, keep time.Duration) {
	since := cmp.Or(rm.since[q.Account], tx.Now())
	rm.since[q.Account] = since
	if tx.Now() < since.Add(min(keep, removalGrace)) {
		return
	}
	for range db.Chunk {
		r := q.Peek(tx.Now())
		if r == nil || tx.Now() < r.Notices[r.Notified].At.Add(keep) {
			return
		}
		q.Skip()
		if _, busy := rm.underWay[r.ID]; !busy {
			giveUp(tx, r, "its account has been removed")
		}
	}
}
