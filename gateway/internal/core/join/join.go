// Package join finds the message that a segment of a long one belongs to.
// origin is the account or the carrier that sent the segment.
package join

import (
	"bytes"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Find returns the newest message that lacks this segment, or nil.
func Find(from db.Reader, segment *timeline.Envelope, d timeline.Direction, origin string) *db.Record {
	for r := range from.WithHandle(segment.JoinKey(d, origin)) {
		if r.Lacks(segment.Seq) && !r.TimelineFull() && r.Group == 0 {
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
