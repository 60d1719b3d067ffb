package local

import (
	"encoding/binary"
	"iter"
	"math"

	"github.com/cockroachdb/pebble/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index"
)

// WithHandle returns the stored records that have one of [timeline.Message.Handles], oldest first.
func WithHandle(db pebble.Reader, handle string) ([]timeline.ID, error) {
	return oldest(db, byHandle, handle, math.MaxInt)
}

// oldest returns up to limit ids under a key, oldest first. Only such a forward scan can use the bloom filters.
func oldest(db pebble.Reader, field byte, value string, limit int) (ids []timeline.ID, err error) {
	it, err := db.NewIter(nil)
	if err != nil {
		return nil, err
	}
	prefix := appendTerm(nil, field, value)
	for ok := it.SeekPrefixGE(prefix); ok && len(ids) < limit; ok = it.Next() {
		ids = append(ids, timeline.ID(binary.BigEndian.Uint64(it.Key()[len(prefix):])))
	}
	return ids, it.Close()
}

// WithRecipient yields the stored messages to an address, newest first.
func WithRecipient(db pebble.Reader, to string) iter.Seq2[timeline.ID, error] {
	return stored(db, &index.Query{To: to})
}
