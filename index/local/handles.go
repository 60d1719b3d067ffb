package local

import (
	"errors"
	"iter"

	"github.com/cockroachdb/pebble/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index"
)

// WithHandle is [TermLookup.WithHandle] for a single read.
func WithHandle(db pebble.Reader, handle string) ([]timeline.ID, error) {
	l := TermLookup{DB: db}
	ids, err := l.WithHandle(handle)
	return ids, errors.Join(err, l.Reset())
}

// WithCarrierKey is [TermLookup.WithCarrierKey] for a single read.
func WithCarrierKey(db pebble.Reader, key string, limit int) ([]timeline.ID, error) {
	l := TermLookup{DB: db}
	ids, err := l.WithCarrierKey(key, limit)
	return ids, errors.Join(err, l.Reset())
}

// WithRecipient yields the stored messages to an address, newest first.
func WithRecipient(db pebble.Reader, to string) iter.Seq2[timeline.ID, error] {
	return stored(db, &index.Query{To: to})
}
