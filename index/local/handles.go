package local

import (
	"encoding/binary"
	"iter"

	"github.com/cockroachdb/pebble/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index"
)

// WithHandle returns the stored records that have one of [timeline.Message.Handles], oldest first.
func WithHandle(db pebble.Reader, handle string) (ids []timeline.ID, err error) {
	it, err := db.NewIter(nil)
	if err != nil {
		return nil, err
	}
	prefix := appendTerm(nil, byHandle, handle)
	for ok := it.SeekPrefixGE(prefix); ok; ok = it.Next() {
		ids = append(ids, timeline.ID(binary.BigEndian.Uint64(it.Key()[len(prefix):])))
	}
	return ids, it.Close()
}

// WithRecipient yields the stored messages to an address, newest first.
func WithRecipient(db pebble.Reader, to string) iter.Seq2[timeline.ID, error] {
	return stored(db, &index.Query{To: to})
}
