package correlate

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"

	"github.com/smsgw/smsgw/correlate/timeline"
)

const (
	bucket        = "correlation"
	bucketStream  = "KV_" + bucket
	bucketSubject = "$KV." + bucket + "."
	valueVersion  = 1
)

// Table is the key-value bucket from a carrier's id to the messages that have a
// part with that id. It is bounded by age and by count, sheds its oldest keys,
// and is not synced, so a miss proves nothing: the caller must have a fallback.
type Table struct{ js jetstream.JetStream }

// Row is one entry of a [Table].
type Row struct {
	Carrier, Key string // Key is a [timeline.CarrierKey]
	Messages     []timeline.ID
}

// OpenTable creates the bucket, or applies new bounds to it.
func OpenTable(ctx context.Context, js jetstream.JetStream, maxAge time.Duration, maxKeys int) (*Table, error) {
	// The bucket's stream is made by hand. The key-value API can neither bound
	// it by count nor exempt it from the server's sync of every write.
	_, err := js.CreateOrUpdateStream(ctx, jetstream.StreamConfig{
		Name:              bucketStream,
		Subjects:          []string{bucketSubject + ">"},
		MaxMsgsPerSubject: 1,
		MaxMsgs:           int64(maxKeys),
		MaxAge:            maxAge,
		Discard:           jetstream.DiscardOld,
		Storage:           jetstream.FileStorage,
		PersistMode:       jetstream.AsyncPersistMode,
		AllowDirect:       true,
		AllowRollup:       true,
		DenyDelete:        true,
	})
	if err != nil {
		return nil, fmt.Errorf("creating the correlation bucket: %w", err)
	}
	return &Table{js}, nil
}

// appendKey encodes both names, because a bucket's keys allow few characters.
func appendKey(b []byte, carrier, key string) []byte {
	b = append(base64.RawURLEncoding.AppendEncode(b, []byte(carrier)), '.')
	return base64.RawURLEncoding.AppendEncode(b, []byte(key))
}

// Put writes rows. Only the last is acknowledged, which costs half as much and
// still keeps the writer from outrunning the server.
func (t *Table) Put(ctx context.Context, rows []Row) error {
	subject, value := []byte(bucketSubject), []byte{valueVersion}
	for i, row := range rows {
		subject, value = appendKey(subject[:len(bucketSubject)], row.Carrier, row.Key), value[:1]
		for _, id := range row.Messages {
			value = binary.BigEndian.AppendUint64(value, uint64(id))
		}
		var err error
		if i < len(rows)-1 {
			err = t.js.Conn().Publish(string(subject), value)
		} else {
			_, err = t.js.Publish(ctx, string(subject), value)
		}
		if err != nil {
			return fmt.Errorf("writing to the correlation bucket: %w", err)
		}
	}
	return nil
}

// MaxGet is the most rows that one [Table.Get] takes. The limit is the server's.
const MaxGet = 1024

// Get sets the messages of each row whose key the bucket still has. It asks for
// them all at once, which costs a fraction of asking for each.
func (t *Table) Get(ctx context.Context, rows []*Row) error {
	if len(rows) == 0 {
		return nil
	}
	bySubject := make(map[string][]*Row, len(rows))
	for _, row := range rows {
		subject := string(appendKey([]byte(bucketSubject), row.Carrier, row.Key))
		bySubject[subject] = append(bySubject[subject], row)
	}
	entries, err := jetstreamext.GetLastMsgsFor(ctx, t.js, bucketStream, slices.Collect(maps.Keys(bySubject)))
	if err != nil {
		return fmt.Errorf("reading the correlation bucket: %w", err)
	}
	for entry, err := range entries {
		switch {
		case errors.Is(err, jetstreamext.ErrNoMessages):
			return nil
		case err != nil:
			return fmt.Errorf("reading the correlation bucket: %w", err)
		case len(entry.Data)%8 != 1 || entry.Data[0] != valueVersion:
			return fmt.Errorf("the correlation bucket holds a value of an unknown format under %s", entry.Subject)
		}
		for _, row := range bySubject[entry.Subject] {
			for id := range slices.Chunk(entry.Data[1:], 8) {
				row.Messages = append(row.Messages, timeline.ID(binary.BigEndian.Uint64(id)))
			}
		}
	}
	return ctx.Err()
}
