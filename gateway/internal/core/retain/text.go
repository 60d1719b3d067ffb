package retain

import (
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// DropText redacts a record that should lose its text and no longer needs it. It follows each event.
// Nobody knows whose text a stray receipt quotes, so it goes if any account's should.
func (k *Keeper) DropText(tx *db.Tx, r *db.Record) {
	drops := r.DropText || (r.Direction == timeline.Stray && k.Settings.Load().AnyDropsText)
	if drops && (r.Redactable() || (r.RedactableEarly() && !k.MayFailOver(tx, r))) {
		redact(tx, r)
	}
}

// TextExpired reports whether a message's timer is due because it has kept its text for a failover that can no longer come.
func TextExpired(r *db.Record, now timeline.Time) bool {
	return r.RedactableEarly() && r.Expires <= now
}

// OnTimer acts on a message for which [TextExpired] holds.
func OnTimer(tx *db.Tx, r *db.Record) { redact(tx, r) }

func redact(tx *db.Tx, r *db.Record) {
	if r.DropTextEarly && (r.Group == 0 || r.Group == r.ID) {
		leaveQuote(tx, r)
	}
	tx.Record(r, timeline.Event{Kind: timeline.KindRedacted})
}

// leaveQuote brings up to date the copy of a group's text that an open watch has for its follow-ups to quote.
// That copy is the text as it first came, which may since have been replaced, or have been only one segment.
func leaveQuote(tx *db.Tx, first *db.Record) {
	w := db.WatchOf(tx, first)
	if w == nil || w.State != timeline.Awaiting || len(w.Content.Data) == 0 {
		return
	}
	words, _ := first.Text(content.Decode)
	if copied, _ := w.Text(content.Decode); words != copied {
		tx.Record(w, timeline.Event{Kind: timeline.KindReplaced, Envelope: &timeline.Envelope{Content: content.Encode(words)}})
	}
}
