package retain

import (
	"context"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Erase removes those of the messages whose exchange is complete or, with force, all
// of them. It returns how many that was, and the ones that are left, once the store has none of them.
func (k *Keeper) Erase(ctx context.Context, ids []timeline.ID, force bool) (erased int, left []timeline.ID, err error) {
	erased, err = k.DB.CommitEach(ctx, ids, func(tx *db.Tx, r *db.Record) bool {
		w := db.WatchOf(tx, r)
		complete := db.Complete(tx, r) && (w == nil || db.Complete(tx, w))
		var announcements []*db.Record // they name the handset too
		for _, id := range r.Announcements {
			if a := tx.Message(id); a != nil {
				announcements = append(announcements, a)
				complete = complete && db.Complete(tx, a)
			}
		}
		if !complete && !force {
			left = append(left, r.ID)
			return false
		}
		if w != nil { // it names who answered
			endWatch(tx, w)
		}
		for _, a := range announcements {
			tx.Erase(a)
		}
		if r.Charge > 0 && r.Amendable() { // so that the account is refunded
			tx.Record(r, timeline.Event{Kind: timeline.KindClosed, State: timeline.Cancelled})
		}
		tx.Erase(r)
		k.Erased(r.ID)
		return true
	})
	if err == nil {
		err = k.DB.WaitStored(ctx, nil)
	}
	return erased, left, err
}

// endWatch leaves of a watch only its outcome. One that is still open is called off, and its webhook is not told.
func endWatch(tx *db.Tx, w *db.Record) {
	if w.State == timeline.Awaiting {
		tx.Record(w, timeline.Event{Kind: timeline.KindConcluded, Outcome: timeline.CalledOff})
	}
	for w.Notified < len(w.Notices) {
		tx.Record(w, timeline.Event{Kind: timeline.KindGivenUp, Reason: "a recipient's data was erased"})
	}
	if w.Redactable() {
		tx.Record(w, timeline.Event{Kind: timeline.KindRedacted})
	}
}
