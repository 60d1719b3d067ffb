package engine

import (
	"context"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
)

// dropText redacts a record that should lose its text and no longer needs it.
// Nobody knows whose text a stray receipt quotes, so it goes if any account's should.
func (e *Engine) dropText(r *db.Record, now timeline.Time) {
	drops := func(a config.Account) bool { return a.DropText }
	if r.Redactable() && (r.DropText || (r.Direction == timeline.Stray && slices.ContainsFunc(e.config.Accounts, drops))) {
		e.record(r, now, &timeline.Event{Kind: timeline.KindRedacted})
	}
}

// Erase removes those of the messages whose exchange is complete or, with force, all
// of them. It returns how many that was, and the ones that are left, once the store has none of them.
func (e *Engine) Erase(ctx context.Context, ids []timeline.ID, force bool) (erased int, left []timeline.ID, err error) {
	erased, err = e.each(ctx, ids, func(r *db.Record, now timeline.Time) bool {
		w := e.book.WatchOf(r)
		if !force && (!e.book.Complete(r) || (w != nil && !e.book.Complete(w))) {
			left = append(left, r.ID)
			return false
		}
		if w != nil { // it names who answered
			e.endWatch(w, now)
		}
		e.book.Erase(r)
		e.changed(r.ID)
		return true
	})
	if err == nil {
		err = e.book.Settle(ctx, nil)
	}
	return erased, left, err
}

// endWatch leaves of a watch only its outcome. One that is still open is called off, and its webhook is not told.
func (e *Engine) endWatch(w *db.Record, now timeline.Time) {
	if w.State == timeline.Awaiting {
		e.record(w, now, &timeline.Event{Kind: timeline.KindConcluded, Outcome: timeline.CalledOff})
	}
	for w.Notified < len(w.Notices) {
		e.record(w, now, &timeline.Event{Kind: timeline.KindGivenUp, Reason: "a recipient's data was erased"})
	}
	if w.Redactable() {
		e.record(w, now, &timeline.Event{Kind: timeline.KindRedacted})
	}
}

func (e *Engine) scrubRegularly(ctx context.Context) {
	for last := time.Now(); ctx.Err() == nil; {
		e.book.Lock()
		every := e.config.Retention.ScrubEvery.Duration
		e.book.Unlock()
		if time.Since(last) >= every && e.room() == disk.Ample { // it writes before it frees
			last = time.Now()
			if err := e.book.Scrub(ctx); err != nil && ctx.Err() == nil {
				e.log.Warn("dropped and erased text stays in the files until the next try", "error", err)
			}
		}
		sleep.For(ctx, min(every, time.Second))
	}
}
