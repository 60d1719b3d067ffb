// Package retain removes what is no longer to be kept: old messages, an erased handset's, and text that an account wants dropped.
//
// A removal is an entry in the journal, so a replay does not bring it back. The files that still hold
// what was erased or dropped are rewritten later, by a scrub.
package retain

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Keeper applies the retention of one journal.
type Keeper struct {
	DB       *db.DB
	Settings *settings.Current
	// RoomToScrub reports whether the disk has room for a scrub, which writes before it frees.
	RoomToScrub func() bool
	// Erased is told of each message that is erased, in that transaction.
	Erased func(timeline.ID)
	// MayFailOver reports whether a receipt could yet send a message to another carrier. It does not once the validity has ended.
	MayFailOver func(*db.Tx, *db.Record) bool

	purged atomic.Uint64
}

// Purged returns how many messages have been purged since the start.
func (k *Keeper) Purged() uint64 { return k.purged.Load() }

// ScrubRegularly works until ctx ends.
func (k *Keeper) ScrubRegularly(ctx context.Context) {
	for last := k.DB.Clock(); ctx.Err() == nil; {
		every := k.Settings.Load().Retention.ScrubEvery
		if now := k.DB.Clock(); now.Sub(last) >= every && k.RoomToScrub() {
			last = now
			if err := k.DB.Scrub(ctx); err != nil && ctx.Err() == nil {
				k.DB.Logger.Warn("dropped and erased text stays in the files until the next try", "error", err)
			}
		}
		sleep.For(ctx, min(every, time.Second))
	}
}
