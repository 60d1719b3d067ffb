// Package join finds the message that a segment of a long one belongs to.
// origin is the account or the carrier that sent the segment.
package join

import (
	"bytes"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// recutsFrom is the first format in which a message may wait for its segments, and be cut anew.
const recutsFrom = 2

// MayRecut reports whether every node can read a message that is joined and cut anew.
func MayRecut(tx *db.Tx) bool { return tx.Format() >= recutsFrom }

// Find returns the newest message that lacks this segment and belongs to no group, or nil.
func Find(from db.Reader, segment *timeline.Envelope, d timeline.Direction, origin string) *db.Record {
	return find(from, segment, d, origin, func(group timeline.ID) bool { return group == 0 })
}

// FindInGroup is [Find] for one recipient of an application's submit to several. A zero group stands for any.
func FindInGroup(from db.Reader, segment *timeline.Envelope, account string, group timeline.ID) *db.Record {
	return find(from, segment, timeline.Outbound, account, func(found timeline.ID) bool { return found != 0 && (group == 0 || found == group) })
}

func find(from db.Reader, segment *timeline.Envelope, d timeline.Direction, origin string, inGroup func(timeline.ID) bool) *db.Record {
	for r := range from.WithHandle(segment.JoinKey(d, origin)) {
		if r.Lacks(segment.Seq) && !r.TimelineFull() && inGroup(r.Group) {
			return r
		}
	}
	return nil
}

// Repeated returns a message that is still being joined and has this very
// segment, which a carrier sends again if our answer was lost; or nil.
func Repeated(from db.Reader, segment *timeline.Envelope, d timeline.Direction, origin string) *db.Record {
	for r := range from.WithHandle(segment.JoinKey(d, origin)) {
		if s := r.Segments[segment.Seq-1]; s.Present && bytes.Equal(s.Content.Data, segment.Content.Data) {
			return r
		}
	}
	return nil
}
